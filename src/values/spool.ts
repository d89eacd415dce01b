import { type Binary, BinaryBuilder } from './binary.ts';
import { decodeWith, Encoder, encodeData } from './codec.ts';
import { type ContentReader, DataObject } from './data-object.ts';
import { DwObject } from './object.ts';
import { type Cursor, cursorOf, Sequence } from './sequence.ts';
import type { Steps } from './steps.ts';
import { StoredSequence } from './stored-sequence.ts';
import { Tagged } from './tagged.ts';
import type { DwArray, Value } from './value.ts';

export const BLOCK_ITEMS = 100;

/** An array of up to this many items, and about this many bytes, stays in memory. */
const IN_MEMORY_ITEMS = 20 * BLOCK_ITEMS;
const IN_MEMORY_SIZE = 8 << 20;

/** Items in the codec's form. */
export interface EncodedBlock {
  readonly bytes: Uint8Array;
  readonly count: number;
}

/** Builds a repeatable array of any length in bounded memory. */
export class SpoolBuilder {
  length = 0;
  private size = 0;
  private held: Value[] = [];
  private readonly blocks = new BinaryBuilder();
  private readonly offsets: number[] = [0];
  private read: ContentReader | undefined = undefined;

  /** `size` is the item's rough size in bytes, where that is known. */
  add(item: Value, size = 0): void {
    this.held.push(item);
    this.size += size;
    if (++this.length % BLOCK_ITEMS !== 0) return;
    if (this.length > IN_MEMORY_ITEMS || this.size > IN_MEMORY_SIZE) this.encodeHeld();
  }

  build(): DwArray {
    if (this.held.length === this.length) return this.held;
    this.encodeHeld();
    // Where no reader was met, there is no field that would call one.
    return new Spool(this.blocks.build(), this.offsets, this.length, (content) => this.read!(content));
  }

  private encodeHeld(): void {
    for (let start = 0; start < this.held.length; start += BLOCK_ITEMS) {
      const encoder = new Encoder();
      this.blocks.append(encoder.encode(this.held.slice(start, start + BLOCK_ITEMS)));
      this.offsets.push(this.blocks.length);
      this.read ??= encoder.read;
    }
    this.held = [];
  }
}

export class Spool extends StoredSequence {
  readonly bytes: Binary;
  readonly offsets: readonly number[];
  private readonly length: number;
  private readonly read: ContentReader;

  constructor(bytes: Binary, offsets: readonly number[], length: number, read: ContentReader) {
    super(bytes.length);
    this.bytes = bytes;
    this.offsets = offsets;
    this.length = length;
    this.read = read;
  }

  override get knownLength(): number {
    return this.length;
  }

  *blocks(): Generator<EncodedBlock, void> {
    for (let block = 0; block + 1 < this.offsets.length; block++) {
      const count = Math.min(BLOCK_ITEMS, this.length - block * BLOCK_ITEMS);
      yield { bytes: this.bytes.bytes(this.offsets[block], this.offsets[block + 1]), count };
    }
  }

  protected start(): Cursor {
    const blocks = this.blocks();
    let items: Value[] = [];
    let index = 0;
    return {
      next: () => {
        if (index === items.length) {
          const block = blocks.next();
          if (block.done) return undefined;
          items = decodeWith(block.value.bytes, this.read) as Value[];
          index = 0;
        }
        return items[index++];
      },
    };
  }
}

/** Any array as blocks of `size` items. A spool's own blocks are handed over without being decoded. */
export function* encodedBlocks(array: DwArray, size: number = BLOCK_ITEMS): Generator<EncodedBlock, void> {
  if (array instanceof Spool && !array.isHeld && size === BLOCK_ITEMS) return yield* array.blocks();
  const cursor = cursorOf(array);
  let items: Value[] = [];
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
    if (items.push(item) < size) continue;
    yield { bytes: encodeData(items), count: size };
    items = [];
  }
  if (items.length > 0) yield { bytes: encodeData(items), count: items.length };
}

/** The same value with every lazy array in it, however deep, worked out and spooled. */
export function* drain(value: Value): Steps<Value> {
  if (!holdsLazyArray(value)) return value;
  if (value instanceof Tagged) return new Tagged(yield* drain(value.value), value.schema, value.key);
  if (value instanceof Sequence) return yield* spoolAll(value);
  const drained: Value[] = [];
  const items = value instanceof DwObject ? value.values : (value as readonly Value[]);
  for (const item of items) drained.push(yield* drain(item));
  return value instanceof DwObject ? new DwObject(value.shape, drained, value.keys) : drained;
}

function* spoolAll(sequence: Sequence): Steps<DwArray> {
  const spool = new SpoolBuilder();
  const cursor = sequence.open();
  for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
    spool.add(holdsLazyArray(item) ? yield* drain(item) : item);
    if (spool.length % BLOCK_ITEMS === 0) yield;
  }
  return spool.build();
}

function holdsLazyArray(value: Value): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof DwObject) return !(value instanceof DataObject) && value.values.some(holdsLazyArray);
  if (Array.isArray(value)) return value.some(holdsLazyArray);
  if (value instanceof Tagged) return holdsLazyArray(value.value);
  return value instanceof Sequence && !(value instanceof Spool);
}
