import type { MaybePromise } from '../../values/maybe-promise.ts';

interface Waiter {
  readonly admit: () => void;
  next?: Waiter;
}

/** Lets so many pieces of work run at once, in the order that they asked. */
export class Semaphore {
  private free: number;
  private first: Waiter | undefined = undefined;
  private last: Waiter | undefined = undefined;

  constructor(permits: number) {
    this.free = permits;
  }

  get isFull(): boolean {
    return this.free === 0;
  }

  acquire(): MaybePromise<void> {
    if (this.free > 0) {
      this.free--;
      return undefined;
    }
    return new Promise((admit) => {
      const waiter = { admit };
      if (this.last) this.last.next = waiter;
      else this.first = waiter;
      this.last = waiter;
    });
  }

  release(): void {
    const waiter = this.first;
    if (!waiter) {
      this.free++;
      return;
    }
    this.first = waiter.next;
    if (!this.first) this.last = undefined;
    waiter.admit();
  }

  /** As `run`, but it stays synchronous if a permit is free and the work does not wait. */
  runEagerly<T>(work: () => MaybePromise<T>): MaybePromise<T> {
    if (this.free === 0) return this.run(work);
    this.free--;
    let result: MaybePromise<T> | undefined;
    try {
      result = work();
      return result instanceof Promise ? result.finally(() => this.release()) : result;
    } finally {
      if (!(result instanceof Promise)) this.release();
    }
  }

  async run<T>(work: () => MaybePromise<T>): Promise<T> {
    await this.acquire();
    try {
      return await work();
    } finally {
      this.release();
    }
  }
}
