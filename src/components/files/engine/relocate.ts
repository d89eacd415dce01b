// Copy, move, rename and delete, for files and whole folders.
import { isFault } from './errors.ts';
import type { FileEntry } from './file-system.ts';
import { isPartName } from './part-files.ts';
import type { Volume } from './volume.ts';
import { writeOutOfTurn } from './write.ts';

export interface TransferOptions {
  readonly overwrite: boolean;
  readonly createParents: boolean;
  /** Called once nothing is known to stand in the way. */
  readonly beforeMoving?: () => Promise<void>;
}

export function copy(volume: Volume, from: string, to: string, options: TransferOptions): Promise<void> {
  return volume.inTurn([from, to], async () => {
    const source = await volume.existing(from);
    await prepareTarget(volume, source, to, options);
    if (from !== to) await copyTree(volume, source, to);
  });
}

export function move(volume: Volume, from: string, to: string, options: TransferOptions): Promise<void> {
  return volume.inTurn([from, to], async () => moveEntry(volume, await volume.existing(from), to, options));
}

export function rename(volume: Volume, path: string, name: string, overwrite: boolean): Promise<void> {
  if (/[/\\]/.test(name)) {
    throw volume.error('bad-path', path, `cannot be renamed to "${name}", which is a path`);
  }
  const target = volume.inside(volume.fs.paths.dirname(path), name);
  return move(volume, path, target, { overwrite, createParents: false });
}

export function remove(volume: Volume, path: string): Promise<void> {
  return volume.inTurn([path], async () => removeTree(volume, await volume.existing(path)));
}

export async function createDirectory(volume: Volume, path: string): Promise<void> {
  if (await volume.fs.stat(path)) throw volume.error('exists', path, 'already exists');
  await volume.ensureFolder(path);
}

/** For a caller that already has both turns. A folder that is moved onto another is merged into it. */
export async function moveEntry(
  volume: Volume,
  source: FileEntry,
  to: string,
  options: TransferOptions,
): Promise<void> {
  const existing = await prepareTarget(volume, source, to, options);
  if (source.path === to) return;
  await options.beforeMoving?.();
  if (existing?.kind === 'directory' && !source.isLink) {
    for (const child of await childrenOf(volume, source)) {
      await moveEntry(volume, child, volume.fs.paths.join(to, child.name), options);
    }
    return volume.fs.removeDirectory(source.path);
  }
  try {
    await volume.fs.rename(source.path, to, options.overwrite);
  } catch (error) {
    if (!isFault(error, 'other-device', 'refused')) throw error;
    await copyTree(volume, source, to);
    await removeTree(volume, source);
  }
}

/** Returns what is at the target now. */
async function prepareTarget(
  volume: Volume,
  source: FileEntry,
  to: string,
  options: TransferOptions,
): Promise<FileEntry | undefined> {
  if (volume.contains(source.path, to)) {
    throw volume.error('bad-path', source.path, 'cannot be put inside itself');
  }
  const existing = await volume.fs.stat(to);
  if (!existing) {
    const folder = volume.fs.paths.dirname(to);
    await (options.createParents ? volume.ensureFolder(folder) : volume.existingFolder(folder));
  } else if (!options.overwrite) {
    throw volume.error('exists', to, 'already exists. Set overwrite="true" to replace it');
  } else if ((existing.kind === 'directory') !== (source.kind === 'directory')) {
    throw volume.error('bad-path', to, `is a ${existing.kind}, so a ${source.kind} cannot replace it`);
  }
  return existing;
}

async function copyTree(volume: Volume, source: FileEntry, to: string): Promise<void> {
  if (source.kind !== 'directory') {
    const content = await volume.fs.read(source.path);
    return writeOutOfTurn(volume, to, content, { mode: 'OVERWRITE', createParents: false });
  }
  await volume.ensureFolder(to);
  for (const child of await childrenOf(volume, source)) {
    if (child.isLink && child.kind === 'directory') {
      throw volume.error('bad-path', child.path, 'is a link to a directory, which cannot be copied');
    }
    if (!isPartName(child.name)) await copyTree(volume, child, volume.fs.paths.join(to, child.name));
  }
}

/** A link is removed, and never followed. */
async function removeTree(volume: Volume, entry: FileEntry): Promise<void> {
  if (entry.kind !== 'directory' || entry.isLink) return volume.fs.removeFile(entry.path);
  for (const child of await childrenOf(volume, entry)) await removeTree(volume, child);
  await volume.fs.removeDirectory(entry.path);
}

/** All of them, or an error: a folder must not be half copied without a word. */
function childrenOf(volume: Volume, folder: FileEntry): Promise<FileEntry[]> {
  return volume.fs.list(folder.path, {
    report(error) {
      throw error;
    },
  });
}
