import { EventEmitter } from 'node:events';
import { messageOf } from '../engine/mule-error.ts';
import type { App } from './app.ts';

/** Keeps one version of an app running, and swaps it for the next. */
export class Supervisor extends EventEmitter<{ loaded: [App] }> {
  app: App;
  private readonly load: () => Promise<App>;
  private changes: Promise<unknown> = Promise.resolve();
  private stopped = false;

  constructor(first: App, load: () => Promise<App>) {
    super();
    this.app = first;
    this.load = load;
  }

  /** Calls the listener with the current version, and with each later one before it starts. */
  follow(listener: (app: App) => void): void {
    listener(this.app);
    this.on('loaded', listener);
  }

  /** A version that does not load leaves the old one running. Reloads happen one at a time. */
  reload(): Promise<void> {
    const reloaded = this.changes.then(() => (this.stopped ? undefined : this.replace()));
    this.changes = reloaded;
    return reloaded;
  }

  async stop(): Promise<boolean> {
    this.stopped = true;
    await this.changes;
    return this.app.stop();
  }

  private async replace(): Promise<void> {
    const next = await this.load().catch((error) => {
      this.app.runtime.log.error(`The change has errors, so the running version stays:\n${messageOf(error)}`);
    });
    if (!next) return;
    await this.app.stop();
    this.app = next;
    this.emit('loaded', next);
    await next.start().then(
      () => next.runtime.log.info(`Reloaded ${next.name}`),
      (error) =>
        next.runtime.log.error(
          `The new version did not start, and waits for the next change: ${messageOf(error)}`,
        ),
    );
  }
}
