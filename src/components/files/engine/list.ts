import { messageValue } from '../../../engine/message.ts';
import { messageOf } from '../../../engine/mule-error.ts';
import type { Data, Value } from '../../../values/value.ts';
import { attributesOf } from './attributes.ts';
import type { FileEntry } from './file-system.ts';
import { listedContents } from './listed-content.ts';
import type { Matcher } from './matcher.ts';
import type { Volume } from './volume.ts';
import { walk } from './walk.ts';

export interface ListSettings {
  readonly recursive: boolean;
  readonly matcher: Matcher | undefined;
  /** Files whose size changes within this many milliseconds are left out. */
  readonly sizeCheck: number | undefined;
  /** Sorts and cuts the listing. */
  readonly subset: ((entries: FileEntry[]) => FileEntry[]) | undefined;
  readonly payload: 'content' | 'path';
}

/** An array of messages, in the order of their paths. */
export async function listFolder(volume: Volume, folder: string, settings: ListSettings): Promise<Value[]> {
  let entries = await matching(volume, folder, settings);
  if (settings.sizeCheck && entries.length > 0) {
    const sizes = new Map(entries.map(({ path, size }) => [path, size]));
    await volume.runtime.clock.sleep(settings.sizeCheck);
    entries = await matching(volume, folder, settings);
    entries = entries.filter(({ path, kind, size }) => kind === 'directory' || sizes.get(path) === size);
  }
  entries.sort(byPath);
  entries = settings.subset?.(entries) ?? entries;
  const payloads: Data[] =
    settings.payload === 'path' ? entries.map(({ path }) => path) : await listedContents(volume, entries);
  return entries.map((entry, index) =>
    messageValue({ payload: payloads[index] ?? null, attributes: attributesOf(entry) }),
  );
}

export function byPath(a: FileEntry, b: FileEntry): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

async function matching(volume: Volume, folder: string, settings: ListSettings): Promise<FileEntry[]> {
  const entries: FileEntry[] = [];
  const report = (error: unknown): void =>
    volume.runtime.log.warn(`Left out of a listing: ${messageOf(error)}`);
  await walk(volume, folder, { enters: () => settings.recursive, report }, (entry) => {
    if (settings.matcher?.(entry) ?? true) entries.push(entry);
  });
  return entries;
}
