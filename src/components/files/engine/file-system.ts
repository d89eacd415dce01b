import type { PlatformPath } from 'node:path';
import type { Binary } from '../../../values/binary.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import type { FileErrors } from './errors.ts';

/** A file or folder. For a link it describes the target. Times are in milliseconds since the epoch. */
export interface FileEntry {
  readonly path: string;
  readonly name: string;
  readonly kind: 'file' | 'directory' | 'other';
  readonly isLink: boolean;
  readonly size: number;
  readonly modified: number;
  /** The permission bits, where they are known. */
  readonly mode?: number | undefined;
  readonly local?: LocalDetails | undefined;
}

export interface LocalDetails {
  readonly created: number;
  readonly accessed: number;
  /** When anything about it last changed. Unlike `modified`, no program can set it. */
  readonly changed: number;
  readonly inode: number;
  readonly owner: number;
  readonly group: number;
}

export interface ListOptions {
  /** Entries with other names may be left out, which saves looking at them. */
  readonly wanted?: ((name: string) => boolean) | undefined;
  /** Hears of each entry that cannot be looked at. The listing goes on without it. */
  report(error: unknown, path: string): void;
}

/** All that the engine asks of a disk or a server. Paths are absolute, and failures are `FileError`s. */
export interface FileSystem {
  /** Goes before a path in messages and lock names: `sftp://host:22`, or nothing for the local disk. */
  readonly address: string;
  readonly paths: PlatformPath;
  readonly errors: FileErrors;
  /** `undefined` if there is nothing at the path. */
  stat(path: string): MaybePromise<FileEntry | undefined>;
  list(folder: string, options: ListOptions): Promise<FileEntry[]>;
  /** The content outlives the file: it can still be read after a move or a delete. */
  read(path: string): MaybePromise<Binary>;
  /** `undefined` if the file has changed since it was listed, or changes while it is read. */
  readUnchanged(listed: FileEntry): MaybePromise<Binary | undefined>;
  /** Writes in place, and syncs where it can. The file takes the permissions of `like`. */
  write(path: string, content: Binary, like?: FileEntry): Promise<void>;
  /** Creates the file if need be. After a failure it takes back what it wrote, where it can. */
  append(path: string, content: Binary): Promise<void>;
  /** The caller has looked at `to`. Without `replace`, a file that appears there meanwhile may be an error. */
  rename(from: string, to: string, replace: boolean): Promise<void>;
  removeFile(path: string): Promise<void>;
  /** The folder must be empty. */
  removeDirectory(path: string): Promise<void>;
  /** The parent must exist. */
  makeDirectory(path: string): Promise<void>;
  /** Where a link leads. */
  realPath(path: string): Promise<string>;
  /** As `read`, where that needs no waiting. */
  readNow?(path: string): Binary;
  /** Whether the folder's `changed` times come from this machine's clock. */
  sharesOurClock?(folder: string): boolean;
  isLockedByOthers?(file: FileEntry): boolean;
}

/** Differs whenever a file has been written to, as far as a listing can tell. */
export function versionOf({ size, modified }: FileEntry): string {
  return `${size}:${modified}`;
}

/** As `versionOf`, and also tells a local file from another that took its name, size and time. */
export function identityOf(entry: FileEntry): string {
  return entry.local ? `${versionOf(entry)}:${entry.local.inode}` : versionOf(entry);
}

export function isUnchanged(listed: FileEntry, now: FileEntry | undefined): boolean {
  return (
    now?.size === listed.size && now.modified === listed.modified && now.local?.inode === listed.local?.inode
  );
}

export function kindOf(stats: { isFile(): boolean; isDirectory(): boolean }): FileEntry['kind'] {
  if (stats.isFile()) return 'file';
  return stats.isDirectory() ? 'directory' : 'other';
}
