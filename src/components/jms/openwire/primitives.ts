// The typed values of properties, map messages and stream messages.
import { toText } from '../../../formats/index.ts';
import { compareNumbers } from '../../../values/arithmetic.ts';
import { Binary } from '../../../values/binary.ts';
import { DataError } from '../../../values/data-error.ts';
import {
  type DwNumber,
  fromBigInt,
  isNumber,
  numberToText,
  parseNumber,
  toDouble,
} from '../../../values/decimal.ts';
import { DwObject, ObjectBuilder, objectOf } from '../../../values/object.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import { Tagged, untag } from '../../../values/tagged.ts';
import type { Value } from '../../../values/value.ts';
import type { Reader, Writer } from './bytes.ts';

const Tag = {
  null: 0,
  boolean: 1,
  byte: 2,
  char: 3,
  short: 4,
  int: 5,
  long: 6,
  double: 7,
  float: 8,
  text: 9,
  bytes: 10,
  map: 11,
  list: 12,
  longText: 13,
} as const;

const MAX_NESTING = 100;
/** Longer text may not fit behind a length of two bytes. */
const LONGEST_SHORT_TEXT = 8190;
const FLOAT_DIGITS = 9;

const WHOLE_TYPES = new Map([
  ['Byte', { tag: Tag.byte, bits: 8 }],
  ['Short', { tag: Tag.short, bits: 16 }],
  ['Integer', { tag: Tag.int, bits: 32 }],
  ['Long', { tag: Tag.long, bits: 64 }],
]);

/** A value that is sent as a given Java type, as `as Number {class: "java.lang.Long"}` makes one. */
export function asJava(type: string, value: Value): Value {
  return new Tagged(value, objectOf({ class: `java.lang.${type}` }));
}

/** `depth` counts the maps and lists around a value, apart from the message's own. */
function checkDepth(depth: number): void {
  if (depth >= MAX_NESTING)
    throw new DataError(`A message's maps and lists nest at most ${MAX_NESTING} deep`);
}

export function readMap(reader: Reader, depth = 0): DwObject {
  const builder = new ObjectBuilder();
  for (let left = reader.int(); left > 0; left--) builder.add(reader.text(), readPrimitive(reader, depth));
  return builder.build();
}

export function readPrimitive(reader: Reader, depth = 0): Value {
  checkDepth(depth);
  const tag = reader.byte();
  switch (tag) {
    case Tag.null:
      return null;
    case Tag.boolean:
      return reader.flag();
    case Tag.byte:
      return (reader.byte() << 24) >> 24;
    case Tag.char:
      return String.fromCharCode(reader.short());
    case Tag.short:
      return (reader.short() << 16) >> 16;
    case Tag.int:
      return reader.int();
    case Tag.long:
      return fromBigInt(reader.bytes(8).readBigInt64BE());
    case Tag.double:
      return fromDouble(reader.bytes(8).readDoubleBE());
    case Tag.float:
      return fromFloat(reader.bytes(4).readFloatBE());
    case Tag.text:
      return reader.text();
    case Tag.longText:
      return reader.text(reader.int());
    case Tag.bytes:
      return Binary.of(reader.ownBytes(reader.int()));
    case Tag.map:
      return readMap(reader, depth + 1);
    case Tag.list: {
      const items: Value[] = [];
      for (let left = reader.int(); left > 0; left--) items.push(readPrimitive(reader, depth + 1));
      return items;
    }
    default:
      throw new DataError(`it has a value of the unknown type ${tag}`);
  }
}

function fromDouble(value: number): Value {
  return Number.isFinite(value) ? value : String(value);
}

/** The shortest decimal that is the same float, as Java prints it. */
function fromFloat(value: number): Value {
  for (let digits = 1; digits < FLOAT_DIGITS; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return fromDouble(shorter);
  }
  return fromDouble(Number(value.toPrecision(FLOAT_DIGITS)));
}

export function writeMap(writer: Writer, { shape, values }: DwObject, depth = 0): void {
  if (shape.hasDuplicates) throw new DataError('A JMS map cannot hold a name twice. Send it as JSON or XML');
  writer.int(values.length);
  for (let index = 0; index < values.length; index++) {
    writer.text(shape.names[index]!);
    writePrimitive(writer, values[index]!, depth);
  }
}

export function writePrimitive(writer: Writer, tagged: Value, depth = 0): void {
  checkDepth(depth);
  const value = untag(tagged);
  const javaType =
    tagged instanceof Tagged ? tagged.schema?.get('class')?.toString().replace('java.lang.', '') : undefined;
  if (value === null) writer.byte(Tag.null);
  else if (typeof value === 'boolean') {
    writer.byte(Tag.boolean);
    writer.flag(value);
  } else if (isNumber(value)) writeNumber(writer, value, javaType);
  else if (value instanceof Binary) {
    writer.byte(Tag.bytes);
    writer.int(value.length);
    writer.bytes(value.bytes());
  } else if (value instanceof DwObject) {
    writer.byte(Tag.map);
    writeMap(writer, value, depth + 1);
  } else if (isArray(value)) {
    const items = itemsOf(value);
    writer.byte(Tag.list);
    writer.int(items.length);
    for (const item of items) writePrimitive(writer, item, depth + 1);
  } else writeText(writer, typeof value === 'string' ? value : toText(tagged));
}

function writeText(writer: Writer, text: string): void {
  const isShort = text.length <= LONGEST_SHORT_TEXT;
  writer.byte(isShort ? Tag.text : Tag.longText);
  if (isShort) writer.text(text);
  else writer.longText(text);
}

/** An int, a long or a double, whichever first holds it exactly. If none does, it goes as text. */
function writeNumber(writer: Writer, value: DwNumber, javaType: string | undefined): void {
  if (javaType === undefined && typeof value === 'number' && (value | 0) === value) {
    writer.byte(Tag.int);
    writer.int(value);
    return;
  }
  const text = numberToText(value);
  const double = toDouble(value);
  const isFloating = javaType === 'Float' || javaType === 'Double';
  const bytes = Buffer.allocUnsafe(8);
  const whole = !isFloating && /^-?\d+$/.test(text) ? BigInt(text) : undefined;
  const { tag, bits } = WHOLE_TYPES.get(javaType ?? '') ?? WHOLE_TYPES.get('Long')!;
  if (whole !== undefined && BigInt.asIntN(bits, whole) === whole) {
    writer.byte(tag);
    bytes.writeBigInt64BE(whole);
    writer.bytes(bytes.subarray(8 - bits / 8));
  } else if (WHOLE_TYPES.has(javaType ?? '')) {
    throw new DataError(`${text} does not fit in a java.lang.${javaType}`);
  } else if (javaType === 'Float') {
    writer.byte(Tag.float);
    writer.bytes(bytes.subarray(0, bytes.writeFloatBE(double)));
  } else if (isFloating || isExactly(double, value)) {
    writer.byte(Tag.double);
    writer.bytes(bytes.subarray(0, bytes.writeDoubleBE(double)));
  } else writeText(writer, text);
}

function isExactly(double: number, value: DwNumber): boolean {
  return Number.isFinite(double) && compareNumbers(parseNumber(String(double))!, value) === 0;
}
