// ZIP, streamed, so that large content goes from one spill file to another.
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import yazl from 'yazl';
import { Binary, BinaryBuilder } from '../../values/binary.ts';
import { checkExpansion, streamOf } from '../../values/gzip.ts';

export type Entry = readonly [name: string, bytes: Binary];

export function zip(entries: readonly Entry[], forceZip64Format: boolean): Promise<Binary> {
  const archive = new yazl.ZipFile();
  const output = archive.outputStream as Readable;
  archive.on('error', (error) => output.destroy(error));
  for (const [name, bytes] of entries) {
    if (name.endsWith('/')) archive.addEmptyDirectory(name);
    else archive.addReadStream(streamOf(bytes), name, { size: bytes.length, forceZip64Format });
  }
  archive.end({ forceZip64Format, comment: '' });
  return Binary.from(output);
}

class BinaryReader extends yauzl.RandomAccessReader {
  private readonly bytes: Binary;

  constructor(bytes: Binary) {
    super();
    this.bytes = bytes;
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return streamOf(this.bytes.slice(start, end));
  }
}

/** The files, without the directories. A name that leads out of the archive, or a wrong checksum, is an error. */
export async function unzip(packed: Binary): Promise<Entry[]> {
  const open = promisify<yauzl.RandomAccessReader, number, yauzl.Options, yauzl.ZipFile>(
    yauzl.fromRandomAccessReader,
  );
  const archive = await open(new BinaryReader(packed), packed.length, {
    lazyEntries: true,
    autoClose: false,
  });
  const files = (await listOf(archive)).filter(({ fileName }) => !fileName.endsWith('/'));
  checkExpansion(
    files.reduce((total, { uncompressedSize }) => total + uncompressedSize, 0),
    packed,
  );
  const read = promisify<yauzl.Entry, Readable>(archive.openReadStream.bind(archive));
  // One spill file for all, so that neither memory nor open files grow with their number.
  const unpacked = new BinaryBuilder();
  const offsets = [0];
  for (const file of files) {
    let checksum = 0;
    for await (const chunk of await read(file)) {
      checksum = crc32(chunk, checksum);
      unpacked.append(chunk);
    }
    if (checksum !== file.crc32) throw new Error(`the checksum of ${file.fileName} is wrong`);
    offsets.push(unpacked.length);
  }
  const bytes = unpacked.build();
  return files.map(({ fileName }, index) => [fileName, bytes.slice(offsets[index]!, offsets[index + 1]!)]);
}

function listOf(archive: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  const entries: yauzl.Entry[] = [];
  return new Promise((resolve, reject) => {
    archive.on('error', reject).on('end', () => resolve(entries));
    archive.on('entry', (entry) => {
      entries.push(entry);
      archive.readEntry();
    });
    archive.readEntry();
  });
}
