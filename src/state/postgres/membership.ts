import { setTimeout as sleep } from 'node:timers/promises';
import { StateUnavailable } from '../store.ts';
import { unusable } from './connections.ts';
import { Session, type SessionSettings } from './session.ts';

const REJOIN_MS = 500;

/** Keeps a node in the cluster: when its session ends it begins another, which holds nothing of the old one's. */
export class Membership {
  private readonly settings: SessionSettings;
  private readonly warn: (message: string) => void;
  private readonly closing = new AbortController();
  private session: Session;
  private joining: Session | undefined = undefined;

  constructor(settings: SessionSettings, warn: (message: string) => void) {
    this.settings = settings;
    this.warn = warn;
    this.session = new Session(settings);
  }

  get isJoined(): boolean {
    return !this.session.ended.aborted;
  }

  /** Throws while there is none. */
  get current(): Session {
    if (this.isJoined) return this.session;
    throw unusable(this.settings.address, this.session.ended.reason);
  }

  async join(): Promise<void> {
    await this.session.begin(true);
    this.rejoinAtEnd();
  }

  async leave(): Promise<void> {
    const closed = new StateUnavailable(`The state in ${this.settings.address.label} has been closed`);
    this.closing.abort();
    this.joining?.end(closed);
    await this.session.leave();
    this.session.end(closed);
  }

  /** Work that needs the app stopped does not go on, since a node may have started in the meantime. */
  private rejoinAtEnd(): void {
    if (this.settings.purpose !== 'alone') this.session.ended.addEventListener('abort', () => this.rejoin());
  }

  private async rejoin(): Promise<void> {
    const { signal } = this.closing;
    if (signal.aborted) return;
    const { message } = unusable(this.settings.address, this.session.ended.reason);
    this.warn(`${message}. This node takes no work until it is back.`);
    while (!signal.aborted) {
      this.joining = new Session(this.settings);
      await this.joining.begin(false).catch(() => {});
      if (!this.joining.ended.aborted) {
        this.session = this.joining;
        this.joining = undefined;
        this.rejoinAtEnd();
        return this.warn('The state database is back');
      }
      await sleep(REJOIN_MS, undefined, { signal }).catch(() => {});
    }
  }
}
