import { DataError } from '../values/data-error.ts';

/** How deeply arrays, objects and elements may nest, in what is read and what is written. */
export const MAX_DEPTH = 1000;
export const TOO_DEEP: string = `data is nested more than ${MAX_DEPTH} levels deep`;

/** The longest CSV row, NDJSON line or JSON string. */
export const MAX_RECORD_BYTES: number = 256 << 20;

/** Far above a spreadsheet's 16,384 columns. */
export const MAX_CSV_FIELDS = 1_000_000;

/** Input up to this size is parsed at once. In larger input, arrays are read on demand. */
export const EAGER_BYTES: number = 1 << 20;

/** How many items a writer writes between pauses. */
export const ITEMS_PER_STEP = 256;

/** For an array, object or element that lies inside `depth` others. */
export function checkWriteDepth(depth: number): void {
  if (depth >= MAX_DEPTH) throw new DataError(`The output cannot be written: ${TOO_DEEP}`);
}
