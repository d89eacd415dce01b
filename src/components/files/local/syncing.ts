import fs from 'node:fs';
import { messageOf } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';

const APPEND_SYNC_DELAY_MS = 200;
const MOST_UNSYNCED_FILES = 64;

/** What pipes, devices and some network disks say when asked to sync. */
const CANNOT_SYNC = ['EINVAL', 'ENOTSUP', 'EPERM', 'EISDIR', 'EROFS'];

export function sync(descriptor: number): Promise<void> {
  return new Promise((resolve, reject) => {
    fs.fsync(descriptor, (error) =>
      error && !CANNOT_SYNC.includes(error.code!) ? reject(error) : resolve(),
    );
  });
}

/** Gets changes onto the disk with few syncs. */
export class Syncing {
  private readonly runtime: Runtime;
  private readonly runningFolderSyncs = new Map<string, Promise<void>>();
  private readonly nextFolderSyncs = new Map<string, Promise<void>>();
  private appended = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined = undefined;
  private flushed: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime) {
    this.runtime = runtime;
    runtime.onStop(() => this.flushAppends());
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
   * times slower, so it follows shortly. The result, if any, has to be awaited.
   */
  afterAppend(path: string, descriptor: number): Promise<void> | undefined {
    const earlier = this.appended.get(path);
    if (earlier !== undefined) fs.closeSync(earlier);
    this.appended.set(path, descriptor);
    if (this.appended.size >= MOST_UNSYNCED_FILES) return this.flushAppends();
    this.timer ??= setTimeout(() => this.flushAppends(), APPEND_SYNC_DELAY_MS).unref();
    return undefined;
  }

  private async flushAppends(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const syncs = [...this.appended].map(([path, descriptor]) =>
      sync(descriptor)
        .finally(() => fs.closeSync(descriptor))
        .catch((error) => this.runtime.log.error(`Lines added to ${path} may be lost: ${messageOf(error)}`)),
    );
    this.appended = new Map();
    this.flushed = Promise.all([this.flushed, ...syncs]).then(() => {});
    await this.flushed;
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
