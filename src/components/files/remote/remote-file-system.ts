import { posix } from 'node:path';
import { type Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import { type FileErrors, isFault } from '../engine/errors.ts';
import { type FileEntry, type FileSystem, isUnchanged, type ListOptions } from '../engine/file-system.ts';
import { newPartPath } from '../engine/part-files.ts';
import type { Pool, Pooled } from './pool.ts';

type Primitive =
  | 'stat'
  | 'list'
  | 'read'
  | 'write'
  | 'append'
  | 'rename'
  | 'removeFile'
  | 'removeDirectory'
  | 'makeDirectory'
  | 'realPath';

/** One login to a server. */
export interface Session extends Pooled, Pick<FileSystem, Primitive> {
  /** The folder that the server starts it in. */
  readonly home: string;
}

/** A name with a separator could lead out of its folder: here, or wherever a flow writes a file of that name. */
export function unsafeName(errors: FileErrors, folderLabel: string, name: string): Error | undefined {
  if (!/[/\\\0\r\n]|^\.{0,2}$/.test(name)) return undefined;
  return errors.of('bad-path', `${folderLabel} holds ${JSON.stringify(name)}, which is not a safe file name`);
}

/** A server, reached through a pool of sessions. */
export class RemoteFileSystem implements FileSystem {
  readonly address: string;
  readonly paths = posix;
  readonly errors: FileErrors;
  private readonly pool: Pool<Session>;

  constructor(address: string, errors: FileErrors, pool: Pool<Session>) {
    this.address = address;
    this.errors = errors;
    this.pool = pool;
  }

  home(): Promise<string> {
    return this.pool.use(true, async (session) => session.home);
  }

  stat(path: string): Promise<FileEntry | undefined> {
    return this.pool.use(true, async (session) => session.stat(path));
  }

  list(folder: string, options: ListOptions): Promise<FileEntry[]> {
    return this.pool.use(true, (session) => session.list(folder, options));
  }

  read(path: string): Promise<Binary> {
    return this.pool.use(true, async (session) => session.read(path));
  }

  readUnchanged(listed: FileEntry): Promise<Binary | undefined> {
    return this.pool.use(true, async (session) => {
      const holdsStill = async (): Promise<boolean> => isUnchanged(listed, await session.stat(listed.path));
      // An extra look costs less than a long download in vain.
      if (listed.size > IN_MEMORY_BYTES && !(await holdsStill())) return undefined;
      const content = await session.read(listed.path);
      return (await holdsStill()) ? content : undefined;
    });
  }

  write(path: string, content: Binary, like?: FileEntry): Promise<void> {
    return this.pool.use(true, (session) => session.write(path, content, like));
  }

  append(path: string, content: Binary): Promise<void> {
    return this.pool.use(false, (session) => session.append(path, content));
  }

  rename(from: string, to: string, replace: boolean): Promise<void> {
    return this.pool.use(false, async (session) => {
      try {
        await session.rename(from, to, replace);
      } catch (error) {
        if (!isFault(error, 'refused', 'exists') || (await session.stat(to))?.kind !== 'file') throw error;
        if (!replace) throw this.errors.of('exists', `${this.address}${to} already exists`);
        await replaceInSteps(session, from, to);
      }
    });
  }

  removeFile(path: string): Promise<void> {
    return this.pool.use(false, (session) => session.removeFile(path));
  }

  removeDirectory(path: string): Promise<void> {
    return this.pool.use(false, (session) => session.removeDirectory(path));
  }

  makeDirectory(path: string): Promise<void> {
    return this.pool.use(false, (session) => session.makeDirectory(path));
  }

  realPath(path: string): Promise<string> {
    return this.pool.use(true, (session) => session.realPath(path));
  }
}

/** For a server that will not rename onto a file. The old file is kept until the new one is in place. */
async function replaceInSteps(session: Session, from: string, to: string): Promise<void> {
  const aside = newPartPath({ paths: posix }, posix.dirname(to));
  await session.rename(to, aside, false);
  try {
    await session.rename(from, to, false);
  } catch (error) {
    await session.rename(aside, to, false);
    throw error;
  }
  await session.removeFile(aside);
}
