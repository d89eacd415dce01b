import fs from 'node:fs';
import { messageOf } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';

const APPEND_SYNC_DELAY_MS = 1000;
const MOST_UNSYNCED_FILES = 64;

/** What pipes, devices and some network disks say when asked to sync. */
const CANNOT_SYNC = ['EINVAL', 'ENOTSUP', 'EPERM', 'EISDIR', 'EROFS'];

function isFailedSync(error: unknown): boolean {
  return !CANNOT_SYNC.includes((error as NodeJS.ErrnoException).code!);
}

export function sync(descriptor: number): Promise<void> {
  return new Promise((resolve, reject) => {
    fs.fsync(descriptor, (error) => (error && isFailedSync(error) ? reject(error) : resolve()));
  });
}

/** Gets changes onto the disk with few syncs. */
export class Syncing {
  private readonly runtime: Runtime;
  private readonly runningFolderSyncs = new Map<string, Promise<void>>();
  private readonly nextFolderSyncs = new Map<string, Promise<void>>();
  private readonly appended = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined = undefined;

  constructor(runtime: Runtime) {
    this.runtime = runtime;
    runtime.onStop(() => this.flushAppends());
    runtime.commitHooks.push(() => this.flushAppends());
  }

  /** Makes the folder's names durable. Callers that arrive during one sync share the next. */
  folder(path: string): Promise<void> {
    let next = this.nextFolderSyncs.get(path);
    if (!next) {
      next = this.syncFolderAfter(this.runningFolderSyncs.get(path), path);
      this.nextFolderSyncs.set(path, next);
    }
    return next;
  }

  /**
   * Takes over the descriptor of a file that has been appended to. A sync for each row would be a hundred
   * times slower, so one sync follows shortly, and in any case before the state records the work as done.
   */
  afterAppend(path: string, descriptor: number): void {
    const earlier = this.appended.get(path);
    if (earlier !== undefined) fs.closeSync(earlier);
    this.appended.set(path, descriptor);
    if (this.appended.size >= MOST_UNSYNCED_FILES) this.flushAppends();
    else this.timer ??= setTimeout(() => this.flushAppends(), APPEND_SYNC_DELAY_MS).unref();
  }

  /** Like a commit to SQLite, it does not let other work go on meanwhile. */
  flushAppends(): void {
    if (this.appended.size === 0) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const [path, descriptor] of this.appended) {
      try {
        fs.fsyncSync(descriptor);
      } catch (error) {
        if (isFailedSync(error)) {
          this.runtime.log.error(`Lines added to ${path} may be lost: ${messageOf(error)}`);
        }
      }
      fs.close(descriptor, () => {});
    }
    this.appended.clear();
  }

  private async syncFolderAfter(running: Promise<void> | undefined, path: string): Promise<void> {
    await running?.catch(() => {});
    this.runningFolderSyncs.set(path, this.nextFolderSyncs.get(path)!);
    this.nextFolderSyncs.delete(path);
    try {
      await syncFolder(path);
    } finally {
      this.runningFolderSyncs.delete(path);
    }
  }
}

async function syncFolder(path: string): Promise<void> {
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, 'r');
  } catch {
    // A drop folder may be writable and not readable, and Windows opens no folder.
    return;
  }
  try {
    await sync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
