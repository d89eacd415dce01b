import { isFault } from './errors.ts';
import type { FileEntry, ListOptions } from './file-system.ts';
import { isPartName } from './part-files.ts';
import type { Volume } from './volume.ts';

export interface WalkOptions extends Pick<ListOptions, 'report'> {
  /** Whether to look inside a subfolder. */
  enters(folder: FileEntry): boolean;
}

/** Visits what is in a folder, each subfolder before its contents. An unreadable subfolder is reported. */
export async function walk(
  volume: Volume,
  root: string,
  options: WalkOptions,
  visit: (entry: FileEntry) => void,
): Promise<void> {
  const { report } = options;

  async function visitAll(folder: FileEntry, ancestors: readonly FileEntry[]): Promise<void> {
    const lineage = [...ancestors, folder];
    for (const entry of await volume.fs.list(folder.path, { report })) {
      if (isPartName(entry.name)) continue;
      visit(entry);
      if (entry.kind !== 'directory' || !options.enters(entry) || leadsAstray(entry, lineage)) continue;
      try {
        await visitAll(entry, lineage);
      } catch (error) {
        if (isFault(error, 'connection', 'credentials')) throw error;
        if (!isFault(error, 'missing')) report(error, entry.path);
      }
    }
  }

  await visitAll(await volume.existingFolder(root), []);
}

/** A local link may lead round in a circle. A server's link is not followed out of its folder at all. */
function leadsAstray({ isLink, local }: FileEntry, lineage: readonly FileEntry[]): boolean {
  return isLink && (!local || lineage.some((folder) => folder.local?.inode === local.inode));
}
