import { type Binary, BinaryBuilder } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import { SpillFailure } from '../../values/open-file.ts';

export const fflate: () => typeof import('fflate') = onDemand('fflate');

/** A workbook may unpack to this many times its size, or to the allowance if that is more. */
const MAX_EXPANSION = 200;
const EXPANSION_ALLOWANCE = 64 << 20;
/** Small, since a piece may unpack to a thousand times as much, all at once. */
const PIECE_BYTES = 1 << 13;

/** The files of a workbook, by their paths in lower case. They share one spill file. */
export function unpack(
  packed: Binary,
  checksExpansion: boolean,
  errorOf: (problem: string) => DataError,
): Map<string, Binary> {
  const maxBytes = checksExpansion ? Math.max(packed.length * MAX_EXPANSION, EXPANSION_ALLOWANCE) : Infinity;
  const unpacked = new BinaryBuilder();
  const files: { path: string; start: number; end: number }[] = [];
  const unzip = new (fflate().Unzip)((file) => {
    let size = 0;
    file.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      if (unpacked.length + chunk.length > maxBytes) {
        throw errorOf(
          `it unpacks to over ${MAX_EXPANSION} times its size. Set zipBombCheck=false if you trust it`,
        );
      }
      unpacked.append(chunk);
      size += chunk.length;
      if (isLast)
        files.push({ path: file.name.toLowerCase(), start: unpacked.length - size, end: unpacked.length });
    };
    file.start();
  });
  unzip.register(fflate().UnzipInflate);
  try {
    for (const piece of packed.chunks(PIECE_BYTES)) unzip.push(piece);
    unzip.push(new Uint8Array(0), true);
  } catch (error) {
    if (error instanceof DataError || error instanceof SpillFailure) throw error;
    throw errorOf('the file is damaged or cut short');
  }
  const bytes = unpacked.build();
  return new Map(files.map(({ path, start, end }) => [path, bytes.slice(start, end)]));
}
