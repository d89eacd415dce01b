/**
 * The stored form of data: a version byte, then the MessagePack array `[shapes, items]`.
 * Null, booleans, doubles and text stand for themselves. Anything else is an array whose last element says
 * what the others are: the index of an object's shape, or one of the negative `Tag`s.
 * Stored data must open in every later release, so a tag's meaning never changes.
 */
import type { Packr } from 'msgpackr';
import { Binary } from './binary.ts';
import { Content } from './content.ts';
import { DataError } from './data-error.ts';
import { type ContentReader, DataObject } from './data-object.ts';
import { Decimal } from './decimal.ts';
import { Key, Namespace } from './key.ts';
import { MediaType } from './media-type.ts';
import { DwObject } from './object.ts';
import { onDemand } from './on-demand.ts';
import { cursorOf, isArray } from './sequence.ts';
import { Shape } from './shape.ts';
import { Tagged } from './tagged.ts';
import { temporalFields, temporalOfFields } from './temporal-fields.ts';
import { isTemporal } from './time.ts';
import type { Data, Value } from './value.ts';

const VERSION = 1;

const Tag = {
  array: -1,
  decimal: -2,
  temporal: -3,
  binary: -4,
  key: -5,
  namespace: -6,
  tagged: -7,
  keyedObject: -8,
  dataObject: -9,
  content: -10,
  /** Text with half of a surrogate pair, which UTF-8 cannot hold. */
  utf16Text: -11,
  /** Never stored: the position of something that travels beside the bytes, in a `Parcel`. */
  aside: -12,
} as const;

type Packed = null | boolean | number | string | Uint8Array | Packed[];
type PackedShape = [names: Packed[], caseless: boolean];

const msgpackr = onDemand<typeof import('msgpackr')>('msgpackr');
let sharedPackr: Packr | undefined;

function packr(): Packr {
  sharedPackr ??= new (msgpackr().Packr)({ useRecords: false, copyBuffers: true });
  return sharedPackr;
}

/** Self-contained, and exact for all but an `Opaque`, which becomes its text. A function is refused. */
export function encodeData(items: readonly Data[]): Uint8Array {
  return new Encoder().encode(items);
}

/** `read` parses the fields of a `DataObject` on demand. Most callers want `decodeData`, in formats/. */
export function decodeWith(bytes: Uint8Array, read: ContentReader, asides: readonly Data[] = []): Data[] {
  if (bytes[0] !== VERSION) {
    throw new DataError(`Stored data is in format ${bytes[0]}, which this release of Hinny cannot read`);
  }
  const [shapes, items] = packr().unpack(bytes.subarray(1)) as [PackedShape[], Packed[]];
  return new Decoder(shapes, read, asides).all(items);
}

/** Good for one encoding. */
export class Encoder {
  /** The reader of the last `DataObject` met. */
  read: ContentReader | undefined = undefined;
  private readonly shapeIndexes = new Map<Shape, number>();
  private readonly shapes: PackedShape[] = [];
  private readonly setAside: ((data: Data) => number | undefined) | undefined;

  /** `setAside` may take any part out of the encoding, by giving its position among the `asides`. */
  constructor(setAside?: (data: Data) => number | undefined) {
    this.setAside = setAside;
  }

  encode(items: readonly Data[]): Uint8Array {
    const packedItems = items.map((item) => this.pack(item));
    const packed = packr().pack([this.shapes, packedItems]);
    const bytes = Buffer.allocUnsafe(packed.length + 1);
    bytes[0] = VERSION;
    bytes.set(packed, 1);
    return bytes;
  }

  private pack(data: Data | undefined): Packed {
    if (typeof data === 'string') {
      return data.isWellFormed() ? data : [Buffer.from(data, 'utf16le'), Tag.utf16Text];
    }
    if (typeof data === 'number' || typeof data === 'boolean') return data;
    if (data === null || data === undefined) return null;
    const aside = this.setAside?.(data);
    if (aside !== undefined) return [aside, Tag.aside];
    return data instanceof DwObject ? this.packObject(data) : this.packOther(data);
  }

  private packAll(items: readonly (Data | undefined)[], last: number): Packed[] {
    const packed = new Array<Packed>(items.length + 1);
    for (let index = 0; index < items.length; index++) packed[index] = this.pack(items[index]);
    packed[items.length] = last;
    return packed;
  }

  private packObject(object: DwObject): Packed {
    const shape = this.indexOfShape(object.shape);
    if (object instanceof DataObject) {
      this.read = object.read;
      return [shape, this.packAll(object.data, Tag.array), Tag.dataObject];
    }
    const packed = this.packAll(object.values, shape);
    return object.keys ? [packed, this.packAll(object.keys, Tag.array), Tag.keyedObject] : packed;
  }

  private packOther(data: Data & object): Packed {
    if (data instanceof Decimal) return [data.unscaled.toString(), data.scale, Tag.decimal];
    if (isArray(data)) {
      const packed: Packed[] = [];
      const cursor = cursorOf(data);
      for (let item = cursor.next(); item !== undefined; item = cursor.next()) packed.push(this.pack(item));
      packed.push(Tag.array);
      return packed;
    }
    if (isTemporal(data)) return [...temporalFields(data), Tag.temporal];
    if (data instanceof Binary) return [data.bytes(), Tag.binary];
    if (data instanceof Content) {
      const { essence, parameters } = data.mediaType;
      return this.packAll([data.body, essence, [...parameters], data.origin], Tag.content);
    }
    if (data instanceof Tagged) return this.packAll([data.value, data.schema, data.key], Tag.tagged);
    if (data instanceof Key) return this.packAll([data.name, data.namespace, data.attributes], Tag.key);
    if (data instanceof Namespace) return this.packAll([data.prefix, data.uri], Tag.namespace);
    if (typeof data === 'function') throw new DataError('A function cannot be stored or queued');
    return data.toString();
  }

  private indexOfShape(shape: Shape): number {
    let index = this.shapeIndexes.get(shape);
    if (index === undefined) {
      index = this.shapes.push([shape.names.map((name) => this.pack(name)), shape.caseless]) - 1;
      this.shapeIndexes.set(shape, index);
    }
    return index;
  }
}

/** What `packAll` made of a list of optional parts. */
type Parts<T extends unknown[]> = { [K in keyof T]: T[K] | (K extends '0' ? never : null) };

class Decoder {
  private readonly shapes: readonly Shape[];
  private readonly read: ContentReader;
  private readonly asides: readonly Data[];

  constructor(shapes: readonly PackedShape[], read: ContentReader, asides: readonly Data[]) {
    this.read = read;
    this.asides = asides;
    this.shapes = shapes.map(([names, caseless]) => Shape.of(this.all(names) as string[], caseless));
  }

  /** Works in place. */
  all(items: Packed[]): Data[] {
    const data: (Packed | Data)[] = items;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      if (Array.isArray(item)) data[index] = this.unpack(item);
    }
    return data as Data[];
  }

  private unpack(packed: Packed[]): Data {
    const tag = packed.pop() as number;
    const parts = this.all(packed);
    return tag >= 0 ? new DwObject(this.shapes[tag]!, parts as Value[]) : this.assemble(tag, parts);
  }

  private assemble(tag: number, parts: unknown[]): Data {
    switch (tag) {
      case Tag.array:
        return parts as Value[];
      case Tag.aside:
        return this.asides[parts[0] as number]!;
      case Tag.decimal:
        return new Decimal(BigInt(parts[0] as string), parts[1] as number);
      case Tag.temporal:
        return temporalOfFields(parts as (number | string)[]);
      case Tag.binary:
        return Binary.of(parts[0] as Uint8Array);
      case Tag.utf16Text:
        return Buffer.from(parts[0] as Uint8Array).toString('utf16le');
      case Tag.namespace:
        return new Namespace(parts[0] as string, parts[1] as string);
      case Tag.key: {
        const [name, namespace, attributes] = parts as Parts<[string, Namespace, DwObject]>;
        return new Key(name, namespace ?? undefined, attributes ?? undefined);
      }
      case Tag.tagged: {
        const [value, schema, key] = parts as Parts<[Value, DwObject, Key]>;
        return new Tagged(value, schema ?? undefined, key ?? undefined);
      }
      case Tag.keyedObject: {
        const [{ shape, values }, keys] = parts as [DwObject, (Key | null)[]];
        return new DwObject(
          shape,
          values,
          keys.map((key) => key ?? undefined),
        );
      }
      case Tag.dataObject:
        return new DataObject(this.shapes[parts[0] as number]!, parts[1] as Data[], this.read);
      case Tag.content: {
        const [body, essence, parameters, origin] = parts as [
          Binary | string,
          string,
          [string, string][],
          string | null,
        ];
        return new Content(body, new MediaType(essence, new Map(parameters)), origin ?? undefined);
      }
      default:
        throw new DataError(
          `Stored data holds a kind of value (${tag}) that this release of Hinny cannot read`,
        );
    }
  }
}
