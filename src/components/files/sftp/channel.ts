import type { Client, SFTPWrapper } from 'ssh2';
import { LONGEST_TIMER_MS } from '../../../state/clock.ts';
import type { Fault } from '../engine/errors.ts';
import { SFTP_ERRORS } from './login.ts';

export type Done<T> = (error?: Error | null, result?: T) => void;

/** By the protocol's status codes. Any other status is a refusal with no reason given. */
const FAULTS: Readonly<Record<number, Fault>> = {
  2: 'missing',
  3: 'denied',
  5: 'bad-path',
  6: 'connection',
  7: 'connection',
  11: 'exists',
  14: 'full',
  15: 'full',
};

/** Closing or syncing a large file can take a server far longer than any other request. */
const PATIENCE_FACTOR = 30;

/** Sends requests, and fails them all if the server goes away or falls silent. */
export class Channel {
  readonly sftp: SFTPWrapper;
  readonly address: string;
  isOpen = true;
  private readonly client: Client;
  private readonly timeout: number;
  private readonly pending = new Set<Done<never>>();
  private silence: NodeJS.Timeout | undefined = undefined;

  constructor(client: Client, sftp: SFTPWrapper, address: string, timeout: number) {
    this.client = client;
    this.sftp = sftp;
    this.address = address;
    this.timeout = timeout;
    const lost = (): void => this.close('the connection was lost');
    client.on('error', lost).on('end', lost).on('close', lost);
    sftp.on('error', lost).on('close', lost);
  }

  /** `action` and `path` complete "Cannot …". */
  request<T = void>(action: string, path: string, send: (done: Done<T>) => void, slow = false): Promise<T> {
    return new Promise((resolve, reject) => {
      const done: Done<T> = (error, result) => {
        if (!this.pending.delete(done)) return;
        if (this.pending.size === 0) clearTimeout(this.silence);
        else this.silence?.refresh();
        if (error) reject(this.explain(error, action, path));
        else resolve(result as T);
      };
      this.pending.add(done);
      if (this.pending.size === 1) this.expectAnswer(slow ? this.timeout * PATIENCE_FACTOR : this.timeout);
      try {
        if (this.isOpen) send(done);
        else done(new Error('the connection was lost'));
      } catch (error) {
        // The driver throws for an extension that the server lacks.
        done(Object.assign(error as Error, { code: 8 }));
      }
    });
  }

  close(reason = 'the connection was closed'): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    for (const fail of [...this.pending]) fail(new Error(reason));
    this.client.end().destroy();
  }

  private expectAnswer(milliseconds: number): void {
    if (milliseconds <= 0) return;
    this.silence = setTimeout(
      () => this.close(`no answer in ${milliseconds} ms`),
      Math.min(milliseconds, LONGEST_TIMER_MS),
    );
  }

  private explain(error: Error, action: string, path: string): Error {
    const { code } = error as { code?: unknown };
    const fault = typeof code === 'number' ? (FAULTS[code] ?? 'refused') : 'connection';
    if (fault === 'connection') this.close(error.message);
    return SFTP_ERRORS.of(fault, `Cannot ${action} ${this.address}${path}: ${error.message}`, error);
  }
}
