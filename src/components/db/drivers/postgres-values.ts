import { Binary } from '../../../values/binary.ts';
import { Decimal, isNumber, numberToText } from '../../../values/decimal.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import { temporalTypeOf, ZonedDateTime } from '../../../values/time.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import type { Sql } from '../sql/statement.ts';
import { readNumber, readTime, sqlText } from './sql-values.ts';

export const Oid = {
  inferred: 0,
  boolean: 16,
  bytea: 17,
  int8: 20,
  int4: 23,
  text: 25,
  json: 114,
  varchar: 1043,
  numeric: 1700,
  timestamptz: 1184,
  jsonb: 3802,
} as const;

const TIME_OIDS = { Date: 1082, LocalTime: 1083, LocalDateTime: 1114, DateTime: 1184, Time: 1266 };

type TextReader = (text: string) => Value;

/** Each reader, with the types that it reads and the arrays of those types. */
const READER_TABLE: [read: TextReader, types: number[], arrays: number[]][] = [
  [(text) => text === 't', [Oid.boolean], [1000]],
  [(text) => Binary.of(Buffer.from(text.slice(2), 'hex')), [Oid.bytea], [1001]],
  [Number, [21, Oid.int4, 26], [1005, 1007, 1028]],
  [readNumber, [Oid.int8, Oid.numeric], [1016, 1231]],
  [(text) => (Number.isFinite(Number(text)) ? Number(text) : text), [700, 701], [1021, 1022]],
  [readTime, Object.values(TIME_OIDS), [1182, 1183, 1115, 1185, 1270]],
  [(text) => text, [], [199, 1003, 1009, 1014, 1015, 2951, 3807]],
];

const READERS = new Map<number, TextReader>(
  READER_TABLE.flatMap(([read, types, arrays]) => [
    ...types.map((oid) => [oid, read] as const),
    ...arrays.map((oid) => [oid, (text: string) => readArray(text, read)] as const),
  ]),
);

/** Types with no reader, JSON among them, stay text. */
export function readerOf(oid: number): TextReader | undefined {
  return READERS.get(oid);
}

export function parameterText(value: Value): string | Buffer | null {
  if (typeof value === 'string' || value === null) return value;
  if (typeof value === 'number') return numberToText(value);
  if (value instanceof Binary) return value.bytes();
  return isArray(value) ? arrayLiteral(value) : sqlText(value);
}

/** `server`: it infers each type from the parameter's place. `values`: each is declared, as Java's driver does. */
export type Typing = 'server' | 'values';

/** In a statement of many rows, these are the types of one row. */
export function parameterTypes({ parts, rowWidth }: Sql, values: readonly Value[], typing: Typing): number[] {
  const typeOf = typing === 'server' ? insistedType : ownType;
  if (rowWidth !== undefined) {
    return Array.from({ length: rowWidth }, (_, column) => columnType(values, column, rowWidth, typeOf));
  }
  return values.map((value, index) =>
    /^\s*IS\b/i.test(parts[index + 1]!) ? ownType(value ?? '') : typeOf(value),
  );
}

function ownType(value: Value): number {
  if (value === null || isArray(value)) return Oid.inferred;
  if (typeof value === 'boolean') return Oid.boolean;
  if (Number.isInteger(value)) return Math.abs(value as number) < 2 ** 31 ? Oid.int4 : Oid.int8;
  if (isNumber(value)) return Oid.numeric;
  if (value instanceof Binary) return Oid.bytea;
  return TIME_OIDS[temporalTypeOf(value) as keyof typeof TIME_OIDS] ?? Oid.text;
}

/** Left to infer these, the server would refuse a fraction or drop an offset. */
function insistedType(value: Value): number {
  if (typeof value === 'number') return Number.isInteger(value) ? Oid.inferred : Oid.numeric;
  if (value instanceof Decimal) return value.scale > 0 ? Oid.numeric : Oid.inferred;
  return value instanceof ZonedDateTime ? Oid.timestamptz : Oid.inferred;
}

function columnType(
  values: readonly Value[],
  column: number,
  width: number,
  typeOf: (value: Value) => number,
): number {
  let type: number = Oid.inferred;
  for (let index = column; index < values.length; index += width) {
    const value = values[index]!;
    // Text among numbers is bound for a text column, most likely, and has to stay as it is.
    if (typeof value === 'string') return typeOf(value);
    const own = typeOf(value);
    if (type === Oid.inferred || own === Oid.numeric || (type === Oid.int4 && own === Oid.int8)) type = own;
  }
  return type;
}

function arrayLiteral(array: DwArray): string {
  const items = itemsOf(array).map((tagged) => {
    const item = untag(tagged);
    if (item === null) return 'NULL';
    if (isArray(item)) return arrayLiteral(item);
    const text = item instanceof Binary ? `\\x${item.bytes().toString('hex')}` : sqlText(item);
    return `"${text.replace(/["\\]/g, '\\$&')}"`;
  });
  return `{${items.join()}}`;
}

const ARRAY_TOKEN = /[{}]|"((?:[^"\\]+|\\.)*)"|[^,{}]+/gs;

function readArray(text: string, read: TextReader): Value {
  const open: Value[][] = [[]];
  for (const [token, quoted] of text.slice(text.indexOf('{')).matchAll(ARRAY_TOKEN)) {
    if (token === '{') open.push([]);
    else if (token === '}') open.at(-2)!.push(open.pop()!);
    else open.at(-1)!.push(token === 'NULL' ? null : read(quoted?.replace(/\\(.)/gs, '$1') ?? token));
  }
  return open[0]![0]!;
}
