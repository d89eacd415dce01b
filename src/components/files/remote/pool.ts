import { Semaphore } from '../../../engine/concurrency/semaphore.ts';
import { isFault } from '../engine/errors.ts';

export interface Pooled {
  readonly isOpen: boolean;
  close(): void;
}

const IDLE_MS = 60_000;

/** Lends connections, one piece of work at a time each. Work waits when all are in use. */
export class Pool<C extends Pooled> {
  private readonly connect: () => Promise<C>;
  private readonly permits: Semaphore;
  private readonly keepsIdle: boolean;
  private idle: { connection: C; timer: NodeJS.Timeout }[] = [];
  private readonly busy = new Set<C>();
  private connecting: Promise<unknown> | undefined = undefined;
  private released: (() => void)[] = [];
  private isClosed = false;

  constructor(connect: () => Promise<C>, size: number, keepsIdle: boolean) {
    this.connect = connect;
    this.permits = new Semaphore(size);
    this.keepsIdle = keepsIdle;
  }

  /** Work that is `repeatable` gets a second try if a connection turns out to have died while it lay idle. */
  use<T>(repeatable: boolean, work: (connection: C) => Promise<T>): Promise<T> {
    return this.permits.run(async () => {
      const reused = this.takeIdle();
      try {
        return await this.lend(reused ?? (await this.obtain()), work);
      } catch (error) {
        if (!reused || !repeatable || !isFault(error, 'connection')) throw error;
        this.closeIdle();
        return this.lend(await this.obtain(), work);
      }
    });
  }

  close(): void {
    this.isClosed = true;
    this.closeIdle();
  }

  private async lend<T>(connection: C, work: (connection: C) => Promise<T>): Promise<T> {
    try {
      return await work(connection);
    } finally {
      this.busy.delete(connection);
      this.keep(connection);
      for (const wake of this.released.splice(0)) wake();
    }
  }

  /** One login at a time: a server that is down, or a wrong password, then costs one attempt for all who wait. */
  private async obtain(): Promise<C> {
    for (;;) {
      const connection = this.takeIdle();
      if (connection) return connection;
      if (this.connecting) await Promise.race([this.connecting, this.nextRelease()]);
      else {
        const attempt = this.connectOrWait();
        this.connecting = attempt;
        const fresh = await attempt.finally(() => {
          this.connecting = undefined;
        });
        if (fresh) return fresh;
      }
    }
  }

  /** A server may allow few connections. While some are open, a refusal only means waiting for one of them. */
  private async connectOrWait(): Promise<C | undefined> {
    try {
      const connection = await this.connect();
      this.busy.add(connection);
      return connection;
    } catch (error) {
      if (this.idle.some(({ connection }) => connection.isOpen)) return undefined;
      if (this.busy.size === 0) throw error;
      await this.nextRelease();
      return undefined;
    }
  }

  private nextRelease(): Promise<void> {
    return new Promise((wake) => this.released.push(wake));
  }

  private takeIdle(): C | undefined {
    for (let entry = this.idle.pop(); entry; entry = this.idle.pop()) {
      clearTimeout(entry.timer);
      if (entry.connection.isOpen) {
        this.busy.add(entry.connection);
        return entry.connection;
      }
      entry.connection.close();
    }
    return undefined;
  }

  private keep(connection: C): void {
    if (this.isClosed || !connection.isOpen) connection.close();
    else {
      const timer = setTimeout(() => connection.close(), this.keepsIdle ? IDLE_MS : 0).unref();
      this.idle.push({ connection, timer });
    }
  }

  private closeIdle(): void {
    for (const { connection, timer } of this.idle.splice(0)) {
      clearTimeout(timer);
      connection.close();
    }
  }
}
