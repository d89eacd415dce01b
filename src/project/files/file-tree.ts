import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';

const fflate = onDemand<typeof import('fflate')>('fflate');

const MAX_FILE_BYTES = 64 << 20;
const START_BYTES = 1 << 20;

/** A project's files, in a folder or an archive. Paths are relative, with forward slashes. */
export interface FileTree {
  read(path: string): Uint8Array | undefined;
  /** Enough of a listed file to tell what it is. A folder may also hold data, which has no limit. */
  readStart(path: string): Uint8Array;
  /** The paths of the files under a folder, in order. */
  list(folder: string, recursive: boolean): string[];
}

export function folderTree(root: string): FileTree {
  return {
    read(path) {
      const file = join(root, path);
      const size = sizeOfFile(file);
      if (size === undefined) return undefined;
      checkSize(path, size);
      return readFileSync(file);
    },
    readStart(path) {
      const start = Buffer.allocUnsafe(START_BYTES);
      const descriptor = openSync(join(root, path), 'r');
      try {
        return start.subarray(0, readSync(descriptor, start));
      } finally {
        closeSync(descriptor);
      }
    },
    list(folder, recursive) {
      if (!statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
      return readdirSync(join(root, folder), { recursive, encoding: 'utf8' })
        .map((name) => posix.join(folder, name.replaceAll('\\', '/')))
        .filter((path) => sizeOfFile(join(root, path)) !== undefined)
        .sort();
    },
  };
}

/** Entries are inflated only when read: most of a packaged app is Java libraries. */
export function archiveTree(archive: string): FileTree {
  const bytes = readFileSync(archive);
  const sizes = new Map<string, number>();
  unzip(archive, bytes, ({ name, originalSize }) => {
    if (!name.endsWith('/')) sizes.set(name, originalSize);
    return false;
  });
  function read(path: string): Uint8Array | undefined {
    const size = sizes.get(path);
    if (size === undefined) return undefined;
    checkSize(path, size);
    return unzip(archive, bytes, ({ name }) => name === path)[path];
  }
  return {
    read,
    readStart: (path) => read(path)!.subarray(0, START_BYTES),
    list(folder, recursive) {
      const prefix = folder === '.' ? '' : `${folder}/`;
      const inFolder = (path: string): boolean => recursive || !path.includes('/', prefix.length);
      return [...sizes.keys()].filter((path) => path.startsWith(prefix) && inFolder(path)).sort();
    },
  };
}

function unzip(
  archive: string,
  bytes: Uint8Array,
  filter: import('fflate').UnzipFileFilter,
): Record<string, Uint8Array> {
  try {
    return fflate().unzipSync(bytes, { filter });
  } catch (cause) {
    throw new DataError(`${archive} is not a whole .jar or .zip archive`, { cause });
  }
}

function sizeOfFile(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

function checkSize(path: string, size: number): void {
  if (size > MAX_FILE_BYTES) {
    throw new DataError(
      `${path} is larger than the ${MAX_FILE_BYTES >> 20} MiB limit for an app's own files`,
    );
  }
}
