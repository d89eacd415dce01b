import type { Message } from '../../../engine/message.ts';
import { mediaTypeForFile } from '../../../formats/index.ts';
import type { Binary } from '../../../values/binary.ts';
import { Content } from '../../../values/content.ts';
import { attributesOf } from './attributes.ts';
import type { FileEntry } from './file-system.ts';
import type { Volume } from './volume.ts';

export interface ReadOptions {
  readonly lock: boolean;
  /** Milliseconds between two looks at the size, which have to agree. */
  readonly sizeCheck: number | undefined;
}

const SIZE_CHECKS = 3;

export async function readFile(
  volume: Volume,
  path: string,
  { lock, sizeCheck }: ReadOptions,
): Promise<Message> {
  async function read(): Promise<Message> {
    const entry = await volume.existing(path);
    if (entry.kind === 'directory') {
      throw volume.error('bad-path', path, 'is a directory, so it cannot be read');
    }
    if (lock) volume.checkUnlocked(entry);
    return { payload: contentOf(volume, entry, await volume.fs.read(path)), attributes: attributesOf(entry) };
  }

  if (sizeCheck) await untilSizeHolds(volume, path, sizeCheck);
  if (lock) return volume.inTurn([path], read);
  await volume.afterTurns(path);
  return read();
}

export function contentOf(volume: Volume, entry: FileEntry, bytes: Binary): Content {
  return new Content(bytes, mediaTypeForFile(entry.name), volume.label(entry.path));
}

async function untilSizeHolds(volume: Volume, path: string, interval: number): Promise<void> {
  let { size } = await volume.existing(path);
  for (let check = 0; check < SIZE_CHECKS; check++) {
    await volume.runtime.clock.sleep(interval);
    const before = size;
    ({ size } = await volume.existing(path));
    if (size === before) return;
  }
  throw volume.error('locked', path, 'is still being written');
}
