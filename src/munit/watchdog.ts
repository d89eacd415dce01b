import { Worker } from 'node:worker_threads';
import { LONGEST_TIMER_MS } from '../state/clock.ts';

const STUCK = 'hinny:stuck';

/** The inspector is the only way for one thread to make another run code in the middle of a loop. */
const THREAD = `
  let timer;
  require('node:worker_threads').parentPort.on('message', (milliseconds) => {
    clearTimeout(timer);
    if (milliseconds === undefined) return;
    timer = setTimeout(() => {
      const session = new (require('node:inspector').Session)();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: "process.emit('${STUCK}')" });
    }, milliseconds);
  });`;

/** A timer that also fires while a script holds the event loop. Its callback has to end the process. */
export class Watchdog {
  private readonly thread = new Worker(THREAD, { eval: true });
  private onStuck: (() => void) | undefined = undefined;
  private readonly bark = (): void => this.onStuck?.();

  constructor() {
    process.on(STUCK, this.bark);
  }

  arm(milliseconds: number, onStuck: () => void): void {
    this.onStuck = onStuck;
    this.thread.postMessage(Math.min(milliseconds, LONGEST_TIMER_MS));
  }

  disarm(): void {
    this.onStuck = undefined;
    this.thread.postMessage(undefined);
  }

  async close(): Promise<void> {
    process.off(STUCK, this.bark);
    await this.thread.terminate();
  }
}
