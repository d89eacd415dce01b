// Data on its way from one thread to another. Files travel as descriptors, and long arrays and objects in
// blocks, so that unpacking can pause.
import { readContent } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { decodeWith, Encoder } from '../../values/codec.ts';
import { DataObject } from '../../values/data-object.ts';
import { type Key, Namespace } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import type { OpenFile } from '../../values/open-file.ts';
import { PagedObject } from '../../values/paged-object.ts';
import { itemsOf, Sequence } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { Spool } from '../../values/spool.ts';
import type { Steps } from '../../values/steps.ts';
import { type Data, Opaque, type Value } from '../../values/value.ts';

const BLOCK_ITEMS = 64;
/** Records, even wide ones, share their shapes. A larger object is keyed by data. */
const MAX_WHOLE_FIELDS = 512;

export interface FileHandle {
  readonly descriptor: number;
  readonly label: string;
}

type Part =
  | { readonly kind: 'bytes'; readonly bytes: Uint8Array }
  | { readonly kind: 'file'; readonly handle: FileHandle; readonly start: number; readonly length: number }
  | { readonly kind: 'array'; readonly blocks: readonly Uint8Array[] }
  | { readonly kind: 'object'; readonly columns: Uint8Array; readonly caseless: boolean }
  | {
      readonly kind: 'spool';
      readonly bytes: number;
      readonly offsets: readonly number[];
      readonly length: number;
    };

/** A part may refer to those before it. The last is the array of what was packed. */
export type Parcel = readonly Part[];

/** For what the codec would change or have to compute: functions, types, Java objects and lazy values. */
export class NotPortable extends Error {}

/** `lend` gives the same bytes in a file that the other thread may use. */
export function pack(items: readonly Data[], lend: (bytes: Binary) => Binary): Parcel {
  const parts: Part[] = [];
  const encode = (some: readonly Data[]): Uint8Array => new Encoder(setAside).encode(some);

  function setAside(data: Data): number | undefined {
    const part = partFor(data);
    return part && parts.push(part) - 1;
  }

  function partFor(data: Data): Part | undefined {
    if (data instanceof DwObject) return objectPart(data);
    if (Array.isArray(data)) return data.length > BLOCK_ITEMS ? arrayPart(data) : undefined;
    if (data instanceof Binary) return binaryPart(data);
    if (data instanceof Spool && !data.isHeld) {
      return { kind: 'spool', bytes: setAside(data.bytes)!, offsets: data.offsets, length: data.knownLength };
    }
    if (data instanceof Sequence && data.knownLength !== undefined) return partFor(itemsOf(data));
    const isOpaque = data instanceof Opaque && !(data instanceof Namespace);
    if (isOpaque || data instanceof Sequence || typeof data === 'function') throw new NotPortable();
    return undefined;
  }

  function objectPart(object: DwObject): Part | undefined {
    if (object instanceof PagedObject) throw new NotPortable();
    if (object.size <= MAX_WHOLE_FIELDS || object instanceof DataObject) return undefined;
    const { shape, values, keys } = object;
    const columns = encode([shape.names, values, keys ? Array.from(keys, (key) => key ?? null) : null]);
    return { kind: 'object', columns, caseless: shape.caseless };
  }

  function arrayPart(array: readonly Data[]): Part {
    const blocks: Uint8Array[] = [];
    for (let start = 0; start < array.length; start += BLOCK_ITEMS) {
      blocks.push(encode(array.slice(start, start + BLOCK_ITEMS)));
    }
    return { kind: 'array', blocks };
  }

  function binaryPart(binary: Binary): Part {
    const { source, length } = Buffer.isBuffer(binary.source) ? binary : lend(binary);
    if (Buffer.isBuffer(source)) return { kind: 'bytes', bytes: source };
    const { descriptor, label } = source.file;
    return { kind: 'file', handle: { descriptor, label }, start: source.start, length };
  }

  parts.push(arrayPart(items));
  return parts;
}

export function* unpack(parcel: Parcel, fileOf: (handle: FileHandle) => OpenFile): Steps<Data[]> {
  const made: Data[] = [];
  const decode = (bytes: Uint8Array): Value[] => decodeWith(bytes, readContent, made) as Value[];
  for (const part of parcel) {
    if (part.kind === 'bytes') {
      made.push(Binary.of(part.bytes));
    } else if (part.kind === 'file') {
      made.push(Binary.inFile(fileOf(part.handle), part.length, part.start));
    } else if (part.kind === 'spool') {
      made.push(new Spool(made[part.bytes] as Binary, part.offsets, part.length, readContent));
    } else if (part.kind === 'object') {
      const [names, values, keys] = decode(part.columns) as [string[], Value[], (Key | null)[] | null];
      made.push(
        new DwObject(
          Shape.of(names, part.caseless),
          values,
          keys?.map((key) => key ?? undefined),
        ),
      );
    } else {
      const items: Value[] = [];
      for (const block of part.blocks) {
        items.push(...decode(block));
        yield;
      }
      made.push(items);
    }
  }
  return made.at(-1) as Data[];
}
