import { Semaphore } from '../../../engine/concurrency/semaphore.ts';
import { Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import type { Content } from '../../../values/content.ts';
import { OpenFile } from '../../../values/open-file.ts';
import { isFault } from './errors.ts';
import type { FileEntry } from './file-system.ts';
import { contentOf } from './read.ts';
import type { Volume } from './volume.ts';

const DOWNLOADS_AT_ONCE = 4;
const MOST_PARSED_BYTES = 1 << 20;
const NO_BYTES = Binary.of(Buffer.alloc(0));

interface Listed {
  readonly shelf: Shelf;
  readonly path: string;
  read(path: string): Binary;
  body: Binary | undefined;
}

/** All contents share it, since a closure for each would be much of a large listing's memory. */
const LAZY_BODY: PropertyDescriptor = {
  get(this: Content & { listed: Listed }): Binary {
    const { listed } = this;
    listed.body ??= listed.read(listed.path);
    listed.shelf.noteUse(this, listed.body.length);
    return listed.body;
  },
};

/**
 * The payloads of a listing. A local file is read when a flow first looks inside it. A script cannot wait for
 * a server, so remote files are fetched now. Either way, an unreadable file fails only whoever reads it.
 */
export async function listedContents(
  volume: Volume,
  entries: readonly FileEntry[],
): Promise<(Content | null)[]> {
  const { fs } = volume;
  const shelf = new Shelf();
  const onDemand = (entry: FileEntry, read: Listed['read']): Content => {
    const listed: Listed = { shelf, path: entry.path, read, body: undefined };
    return Object.defineProperty(
      Object.assign(contentOf(volume, entry, NO_BYTES), { listed }),
      'body',
      LAZY_BODY,
    );
  };
  if (fs.readNow) {
    const read = (path: string): Binary => shelf.keep(fs.readNow!(path));
    return entries.map((entry) => (entry.kind === 'file' ? onDemand(entry, read) : null));
  }

  const downloads = new Semaphore(DOWNLOADS_AT_ONCE);
  let lostConnection: unknown;
  async function download(entry: FileEntry): Promise<Content | null> {
    if (entry.kind !== 'file' || lostConnection) return null;
    try {
      const body = shelf.keep(await fs.read(entry.path));
      return onDemand(entry, () => body);
    } catch (error) {
      if (!isFault(error, 'missing', 'denied', 'refused')) lostConnection = error;
      return onDemand(entry, () => {
        throw error;
      });
    }
  }
  const contents = await Promise.all(entries.map((entry) => downloads.run(() => download(entry))));
  if (lostConnection) throw lostConnection;
  return contents;
}

/** Holds any number of contents in a little memory and one spill file. */
class Shelf {
  private inMemory = 0;
  private spilled = 0;
  private readonly used = new Map<Content, number>();
  private usedBytes = 0;
  private file: OpenFile | undefined = undefined;

  /** Only the contents that were last used stay parsed. A document takes many times its size once it is. */
  noteUse(content: Content, size: number): void {
    if (this.used.has(content)) return;
    for (const [oldest, itsSize] of this.used) {
      if (this.usedBytes <= MOST_PARSED_BYTES) break;
      oldest.parsed = undefined;
      this.used.delete(oldest);
      this.usedBytes -= itsSize;
    }
    this.used.set(content, size);
    this.usedBytes += size;
  }

  keep(content: Binary): Binary {
    if (this.inMemory + content.length <= IN_MEMORY_BYTES) {
      this.inMemory += content.length;
      return content;
    }
    this.file ??= OpenFile.temporary();
    const { file, spilled: start } = this;
    for (const chunk of content.chunks()) {
      file.append(chunk);
      this.spilled += chunk.length;
    }
    return Binary.inFile(file, content.length, start);
  }
}
