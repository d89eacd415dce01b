import type { Binary } from '../../../values/binary.ts';
import { type FileError, isFault } from './errors.ts';
import type { FileEntry } from './file-system.ts';
import { discardPart, newPartPath, sweepParts } from './part-files.ts';
import type { Volume } from './volume.ts';

export const WRITE_MODES = ['OVERWRITE', 'APPEND', 'CREATE_NEW'] as const;

export interface WriteOptions {
  readonly mode: (typeof WRITE_MODES)[number];
  readonly createParents: boolean;
  /** Whether to heed the locks of other programs. */
  readonly lock?: boolean;
  /** Where the content waits until it is whole. By default, beside the file. */
  readonly partFolder?: string | undefined;
}

const WRITE_PERMISSIONS = 0o222;
const MOST_REMEMBERED_FOLDERS = 10_000;

/** The folders that an app has written to. */
class WrittenFolders {
  readonly swept = new Set<string>();
  readonly writtenInPlace = new Set<string>();
}

export function writeFile(
  volume: Volume,
  path: string,
  content: Binary,
  options: WriteOptions,
): Promise<void> {
  return volume.inTurn([path], () => writeOutOfTurn(volume, path, content, options));
}

/** For a caller that already has the file's turn. */
export function writeOutOfTurn(
  volume: Volume,
  path: string,
  content: Binary,
  options: WriteOptions,
): Promise<void> {
  const write = (): Promise<void> =>
    options.mode === 'APPEND' ? volume.fs.append(path, content) : writeWhole(volume, path, content, options);
  const firstTry = options.lock ? checkUnlocked(volume, path).then(write) : write();
  // Looking for the folder only after a failure saves a round trip on every other write.
  return firstTry.catch((error) => provideFolder(volume, path, options, error).then(write));
}

async function checkUnlocked(volume: Volume, path: string): Promise<void> {
  volume.checkUnlocked(await volume.fs.stat(path));
}

/** Makes the file's folder, if that may be what a write failed for. */
async function provideFolder(
  volume: Volume,
  path: string,
  options: WriteOptions,
  error: unknown,
): Promise<void> {
  const { fs } = volume;
  if (!isFault(error, 'missing', 'refused')) throw error;
  if ((await fs.stat(path))?.kind === 'directory') throw notAFile(volume, path);
  const folder = fs.paths.dirname(path);
  if (options.createParents) await volume.ensureFolder(folder);
  else if (await fs.stat(folder)) throw error;
  else throw volume.error('missing', folder, "doesn't exist, and createParentDirectories is false");
}

async function writeWhole(
  volume: Volume,
  path: string,
  content: Binary,
  options: WriteOptions,
): Promise<void> {
  const { fs } = volume;
  // The other events in flight make their content first. System calls in between would slow that by a fifth.
  await Promise.resolve();
  const existing = await fs.stat(path);
  if (existing) checkReplaceable(volume, existing, options);
  // A pipe or a device must stay what it is.
  if (existing?.kind === 'other') return fs.write(path, content);

  const target = existing?.isLink ? await fs.realPath(path) : path;
  const folder = options.partFolder ?? fs.paths.dirname(target);
  const label = volume.label(folder);
  const { swept, writtenInPlace } = volume.runtime.service(WrittenFolders);
  if (writtenInPlace.has(label)) return fs.write(target, content);
  const part = newPartPath(fs, folder);
  try {
    if (isFirstTime(swept, label)) await sweepParts(fs, folder);
    await fs.write(part, content, existing);
    await fs.rename(part, target, options.mode === 'OVERWRITE');
  } catch (error) {
    if (!(await discardPart(fs, part))) swept.delete(label);
    // An unexplained refusal may be a full disk, which is no time to give up the old content.
    const mayWriteInPlace = isFault(error, 'denied') || (isFault(error, 'refused') && !existing);
    if (mayWriteInPlace) return writeInPlace(volume, target, content);
    // The user knows the file by its own name.
    if (error instanceof Error) error.message = error.message.replace(part, target);
    throw error;
  }
}

function checkReplaceable(volume: Volume, { path, kind, mode }: FileEntry, options: WriteOptions): void {
  if (kind === 'directory') throw notAFile(volume, path);
  if (options.mode === 'CREATE_NEW') throw volume.error('exists', path, 'already exists');
  // A rename would get round the file's own protection.
  if (mode && (mode & WRITE_PERMISSIONS) === 0) throw volume.error('denied', path, 'is read-only');
}

function notAFile(volume: Volume, path: string): FileError {
  return volume.error('bad-path', path, 'is a directory, so it cannot be written to');
}

/** Some accounts may upload but not rename, or change a file but not its folder. */
async function writeInPlace(volume: Volume, path: string, content: Binary): Promise<void> {
  await volume.fs.write(path, content);
  const folder = volume.label(volume.fs.paths.dirname(path));
  if (isFirstTime(volume.runtime.service(WrittenFolders).writtenInPlace, folder)) {
    volume.runtime.log.warn(
      `${folder} allows no temporary file to be made and renamed, so files there are written in place`,
    );
  }
}

function isFirstTime(seen: Set<string>, folder: string): boolean {
  if (seen.has(folder)) return false;
  if (seen.size >= MOST_REMEMBERED_FOLDERS) seen.clear();
  seen.add(folder);
  return true;
}
