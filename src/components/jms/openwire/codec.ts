// OpenWire's loose encoding, driven in both directions by the one table of layouts.
import { DataError } from '../../../values/data-error.ts';
import { Reader, type Writer } from './bytes.ts';
import { type FieldValues, type Kind, LAYOUTS, type Structure } from './commands.ts';

const MAX_NESTING = 16;
const MAGIC_BYTES = 8;
const SIZE_BYTES = 4;
/** The broker adds to a message, and one that fitted on its way there has to fit on its way back. */
const ENVELOPE_BYTES = 256 << 10;

interface FieldCodec<T> {
  read(reader: Reader, depth: number): T;
  write(writer: Writer, value: T | undefined): void;
}

/** A field that starts with a byte to say whether it is there. */
function nullable<T>(
  read: (reader: Reader, depth: number) => T,
  write: (writer: Writer, value: T) => void,
): FieldCodec<T | undefined> {
  return {
    read: (reader, depth) => (reader.flag() ? read(reader, depth) : undefined),
    write(writer, value) {
      writer.flag(value !== undefined);
      if (value !== undefined) write(writer, value);
    },
  };
}

const text = nullable<string>(
  (reader) => reader.text(),
  (writer, value) => writer.text(value),
);
const nested = nullable<Structure>((reader, depth) => readStructure(reader, depth + 1), writeStructure);

const FIELDS: { [Type in keyof FieldValues]: FieldCodec<FieldValues[Type]> } = {
  flag: { read: (reader) => reader.flag(), write: (writer, value = false) => writer.flag(value) },
  byte: { read: (reader) => reader.byte(), write: (writer, value = 0) => writer.byte(value) },
  int: { read: (reader) => reader.int(), write: (writer, value = 0) => writer.int(value) },
  long: { read: (reader) => reader.long(), write: (writer, value = 0) => writer.long(value) },
  magic: {
    read: (reader) => reader.text(MAGIC_BYTES),
    write: (writer, value = '') => writer.bytes(Buffer.from(value)),
  },
  text,
  nested,
  bytes: nullable<Buffer>(
    (reader) => reader.bytes(reader.int()),
    (writer, value) => {
      writer.int(value.length);
      writer.bytes(value);
    },
  ),
  list: nullable<readonly Structure[]>(
    (reader, depth) =>
      Array.from({ length: reader.short() }, () => nested.read(reader, depth)).filter(
        (item) => item !== undefined,
      ),
    (writer, items) => {
      writer.short(items.length);
      for (const item of items) nested.write(writer, item);
    },
  ),
  failure: nullable(
    (reader) => ({ className: text.read(reader, 0) ?? '', message: text.read(reader, 0) ?? '' }),
    (writer, { className, message }) => {
      text.write(writer, className);
      text.write(writer, message);
    },
  ),
};

interface Plan {
  readonly type: number;
  readonly names: readonly string[];
  readonly codecs: readonly FieldCodec<unknown>[];
  /** Copying it gives every structure of a kind the same hidden class. */
  readonly blank: Structure;
}

const PLANS = new Map<string, Plan>();
const PLANS_BY_TYPE: (Plan | undefined)[] = [];
for (const [kind, [type, layout]] of Object.entries<readonly [number, Record<string, keyof FieldValues>]>(
  LAYOUTS,
)) {
  const names = Object.keys(layout);
  const codecs = Object.values(layout).map((field) => FIELDS[field] as FieldCodec<unknown>);
  const plan = {
    type,
    names,
    codecs,
    blank: { kind: kind as Kind, ...Object.fromEntries(names.map((name) => [name, undefined])) },
  };
  PLANS.set(kind, plan);
  PLANS_BY_TYPE[type] = plan;
}

function readStructure(reader: Reader, depth: number): Structure {
  const type = reader.byte();
  const plan = PLANS_BY_TYPE[type];
  if (!plan) throw new DataError(`it has a structure of the unknown type ${type}`);
  if (depth > MAX_NESTING) throw new DataError('its structures are nested too deeply');
  const { names, codecs } = plan;
  const structure: Record<string, unknown> = { ...plan.blank };
  for (let index = 0; index < names.length; index++) {
    structure[names[index]!] = codecs[index]!.read(reader, depth);
  }
  return structure as Structure;
}

function writeStructure(writer: Writer, structure: Structure): void {
  const { type, names, codecs } = PLANS.get(structure.kind)!;
  writer.byte(type);
  for (let index = 0; index < names.length; index++) codecs[index]!.write(writer, structure[names[index]!]);
}

/** Appends a frame or, if it throws, nothing. */
export function writeFrame(writer: Writer, command: Structure, maxBytes: number): void {
  const start = writer.length;
  try {
    writer.int(0);
    writeStructure(writer, command);
    const size = writer.length - start - SIZE_BYTES;
    if (size > maxBytes) throw new DataError(`The message has ${size} bytes, and the limit is ${maxBytes}`);
    writer.fillInLength(start);
  } catch (error) {
    writer.length = start;
    throw error;
  }
}

/** Turns the chunks of a connection into commands. It throws a `DataError` for a frame that cannot be one. */
export class FrameReader {
  private readonly maxBytes: number;
  private chunks: Buffer[] = [];
  private held = 0;
  private needed = SIZE_BYTES;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  push(chunk: Buffer, handle: (command: Structure) => void): void {
    this.chunks.push(chunk);
    this.held += chunk.length;
    if (this.held < this.needed) return;
    const bytes = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    let start = 0;
    for (;;) {
      this.needed = SIZE_BYTES;
      if (bytes.length - start < SIZE_BYTES) break;
      const size = bytes.readUInt32BE(start);
      if (size > this.maxBytes + ENVELOPE_BYTES) {
        throw new DataError(`it has ${size} bytes, and the limit is ${this.maxBytes}`);
      }
      this.needed += size;
      if (bytes.length - start < this.needed) break;
      handle(readStructure(new Reader(bytes, start + SIZE_BYTES, start + this.needed), 0));
      start += this.needed;
    }
    this.held = bytes.length - start;
    this.chunks = this.held > 0 ? [bytes.subarray(start)] : [];
  }
}
