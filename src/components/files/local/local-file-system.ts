import fs from 'node:fs';
import paths from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Runtime } from '../../../engine/runtime.ts';
import { type Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import { andThen, attempt } from '../../../values/maybe-promise.ts';
import { type FileEntry, type FileSystem, kindOf, type ListOptions } from '../engine/file-system.ts';
import { isPartName } from '../engine/part-files.ts';
import { readContent, readUnchangedContent, writeContent } from './content.ts';
import { FILE_ERRORS, localError } from './faults.ts';
import { Syncing, sync } from './syncing.ts';

const ENTRIES_BETWEEN_PAUSES = 2000;
const PERMISSION_BITS = 0o7777;
const UNLESS_MISSING = { throwIfNoEntry: false } as const;

/** Linux's numbers for ext4, XFS, Btrfs, ZFS, F2FS, overlayfs and tmpfs. */
const DISKS_OF_THIS_MACHINE = [
  0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x794c7630, 0x01021994,
];

export class LocalFileSystem implements FileSystem {
  readonly address = '';
  readonly paths = paths;
  readonly errors = FILE_ERRORS;
  readonly readNow: (path: string) => Binary = this.read;
  private readonly syncing: Syncing;

  constructor(runtime: Runtime) {
    this.syncing = new Syncing(runtime);
  }

  stat(path: string): FileEntry | undefined {
    return entryAt(path);
  }

  async list(folder: string, { wanted, report }: ListOptions): Promise<FileEntry[]> {
    const names = await explained(`list ${folder}`, () => fs.promises.readdir(folder));
    const prefix = paths.join(folder, paths.sep);
    const entries: FileEntry[] = [];
    let count = 0;
    for (const name of wanted ? names.filter(wanted) : names) {
      if (++count % ENTRIES_BETWEEN_PAUSES === 0) await setImmediate();
      const path = prefix + name;
      try {
        const entry = entryAt(path, name);
        if (entry) entries.push(entry);
        else if (name.includes('\uFFFD'))
          throw FILE_ERRORS.of('bad-path', `The name of ${path} is not UTF-8`);
      } catch (error) {
        report(error, path);
      }
    }
    return entries;
  }

  read(path: string): Binary {
    try {
      return readContent(path);
    } catch (error) {
      throw localError(error, `read ${path}`);
    }
  }

  readUnchanged(listed: FileEntry): Binary | undefined {
    try {
      return readUnchangedContent(listed);
    } catch (error) {
      throw localError(error, `read ${listed.path}`);
    }
  }

  async write(path: string, content: Binary, like?: FileEntry): Promise<void> {
    try {
      // Renaming over a file must not get round its permissions.
      if (like) fs.accessSync(like.path, fs.constants.W_OK);
      const descriptor = fs.openSync(path, 'w', like?.mode);
      try {
        if (like) copyPermissions(descriptor, like);
        await andThen(writeContent(descriptor, content), () => sync(descriptor));
      } finally {
        fs.closeSync(descriptor);
      }
    } catch (error) {
      throw localError(error, `write ${path}`);
    }
  }

  append(path: string, content: Binary): Promise<void> {
    return explained(`append to ${path}`, async () => {
      const descriptor = fs.openSync(path, 'a');
      const progress = { written: 0 };
      try {
        await writeContent(descriptor, content, progress);
        // Left for later, so much would hold up all other work.
        if (content.length > IN_MEMORY_BYTES) await sync(descriptor);
      } catch (error) {
        takeBack(descriptor, progress.written);
        throw error;
      }
      this.syncing.afterAppend(path, descriptor);
    });
  }

  rename(from: string, to: string, replace: boolean): Promise<void> {
    const isPart = (): boolean => isPartName(paths.basename(from));
    const fail = (error: unknown): Promise<never> =>
      Promise.reject(localError(error, isPart() ? `write ${to}` : `move ${from} to ${to}`));
    try {
      if (!replace && isPart()) claimName(from, to);
      else fs.renameSync(from, to);
    } catch (error) {
      return fail(error);
    }
    return this.syncing.folder(paths.dirname(to)).catch(fail);
  }

  removeFile(path: string): Promise<void> {
    // The file may be the source of lines that are not yet on the disk.
    this.syncing.flushAppends();
    return explained(`delete ${path}`, () => fs.unlinkSync(path));
  }

  removeDirectory(path: string): Promise<void> {
    return explained(`delete ${path}`, () => fs.rmdirSync(path));
  }

  makeDirectory(path: string): Promise<void> {
    return explained(`create the directory ${path}`, () => {
      fs.mkdirSync(path);
      return this.syncing.folder(paths.dirname(path));
    });
  }

  realPath(path: string): Promise<string> {
    return explained(`follow the link ${path}`, () => fs.realpathSync(path));
  }

  sharesOurClock(folder: string): boolean {
    return process.platform === 'linux' && DISKS_OF_THIS_MACHINE.includes(fs.statfsSync(folder).type);
  }

  /** Node can neither take nor test a lock, but Linux lists them all, each with `major:minor:inode`. */
  isLockedByOthers({ local }: FileEntry): boolean {
    return (
      fs.existsSync('/proc/locks') && fs.readFileSync('/proc/locks', 'latin1').includes(`:${local?.inode} `)
    );
  }
}

function explained<T>(action: string, work: () => T | Promise<T>): Promise<T> {
  const explain = (error: unknown): Promise<never> => Promise.reject(localError(error, action));
  return Promise.resolve(attempt(work, explain));
}

function entryAt(path: string, name?: string): FileEntry | undefined {
  let own: fs.Stats | undefined;
  try {
    own = fs.lstatSync(path, UNLESS_MISSING);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOTDIR') throw localError(error, `look at ${path}`);
  }
  if (!own) return undefined;
  const isLink = own.isSymbolicLink();
  const stats = isLink && fs.existsSync(path) ? (fs.statSync(path, UNLESS_MISSING) ?? own) : own;
  return {
    path,
    name: name ?? paths.basename(path),
    kind: kindOf(stats),
    isLink,
    size: stats.size,
    modified: stats.mtimeMs,
    mode: stats.mode & PERMISSION_BITS,
    local: {
      created: stats.birthtimeMs || stats.mtimeMs,
      accessed: stats.atimeMs,
      changed: stats.ctimeMs,
      inode: stats.ino,
      owner: stats.uid,
      group: stats.gid,
    },
  };
}

function copyPermissions(descriptor: number, { mode, local }: FileEntry): void {
  try {
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    if (local) fs.fchownSync(descriptor, process.getuid?.() === 0 ? local.owner : -1, local.group);
  } catch {
    // Not every disk has owners, and only a member can give a file to a group.
  }
}

/** Cuts off half an append, and closes the file. */
function takeBack(descriptor: number, written: number): void {
  try {
    if (written > 0) fs.ftruncateSync(descriptor, fs.fstatSync(descriptor).size - written);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Unlike a rename, a link fails if another process has just made the file. */
function claimName(part: string, path: string): void {
  try {
    fs.linkSync(part, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') throw error;
    // The disk has no links.
    fs.renameSync(part, path);
    return;
  }
  fs.unlinkSync(part);
}
