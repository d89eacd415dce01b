/** Counts the work in flight, so that `--once` and a graceful stop know when there is none left. */
export class Work {
  private count = 0;
  private waiters: (() => void)[] = [];
  private readonly pauses = new Set<Promise<unknown>>();

  get inFlight(): number {
    return this.count;
  }

  /** Work that leads to more work must begin the new piece before it ends itself. */
  begin(): void {
    this.count++;
  }

  end(): void {
    if (--this.count > 0 || this.waiters.length === 0) return;
    for (const wake of this.waiters.splice(0)) wake();
  }

  async track<T>(work: () => Promise<T>): Promise<T> {
    this.begin();
    try {
      return await work();
    } finally {
      this.end();
    }
  }

  /** For work that waits out an outage. It is not in flight, and not finished either. */
  async pause(wait: Promise<void>): Promise<void> {
    this.pauses.add(wait);
    await wait;
    this.pauses.delete(wait);
  }

  /** Resolves when nothing is in flight or paused. */
  async finished(): Promise<void> {
    do {
      await Promise.all(this.pauses);
      await this.idle();
    } while (this.pauses.size > 0);
  }

  /** Resolves when nothing is in flight, even after pending callbacks have had their turn. */
  async idle(): Promise<void> {
    do {
      if (this.count > 0) await new Promise<void>((wake) => this.waiters.push(wake));
      await new Promise(setImmediate);
    } while (this.count > 0);
  }
}
