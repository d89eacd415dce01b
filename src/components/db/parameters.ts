// From the app's named parameters to the values at a statement's placeholders.
import { readData, toText } from '../../formats/index.ts';
import { kindOf } from '../../formats/scalar-text.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { parseNumber } from '../../values/decimal.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import type { Shape } from '../../values/shape.ts';
import { untag } from '../../values/tagged.ts';
import { datePartOf, isMoment, LocalDate, type Moment, timePartOf } from '../../values/time.ts';
import { parseMoment } from '../../values/time-parse.ts';
import type { Data, Value } from '../../values/value.ts';
import { sqlText } from './drivers/sql-values.ts';
import { queryFailed } from './errors.ts';
import type { Sql, Statement } from './sql/statement.ts';

/** JDBC type names, by parameter. */
export type ParameterTypes = ReadonlyMap<string, string>;

interface Bound {
  readonly sql: Sql;
  readonly values: readonly Value[];
}

type Conversion = (value: Value) => Value | undefined;

const NO_TYPES: ParameterTypes = new Map();
const OPENS_LIST = /\bIN\s*\(\s*$/i;
const BOOLEANS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

const asMoment = (value: Value): Value | undefined =>
  typeof value === 'string' ? parseMoment(value.trim()) : value;

/** A value that its declared type does not fit goes as it is, and the database has the last word. */
const CONVERSIONS: readonly (readonly [types: RegExp, convert: Conversion])[] = [
  [/CHAR|CLOB|XML/, (value) => (value instanceof Binary ? value.bytes().toString() : sqlText(value))],
  [/BINARY|BLOB/, (value) => (value instanceof Binary ? value : Binary.of(Buffer.from(sqlText(value))))],
  [
    /^(\w*INT|INTEGER|FLOAT|REAL|DOUBLE|NUMERIC|DECIMAL)$/,
    (value) => (typeof value === 'string' ? parseNumber(value.trim()) : value),
  ],
  [/^(BIT|BOOLEAN)$/, (value) => BOOLEANS.get(toText(value).toLowerCase())],
  [/^DATE$/, (value) => part(asMoment(value), datePartOf)],
  [/^TIME$/, (value) => part(asMoment(value), timePartOf)],
  [
    /^TIME/,
    (value) =>
      part(asMoment(value), (moment) => (moment instanceof LocalDate ? moment.atStartOfDay() : moment)),
  ],
];

function part(value: Value | undefined, of: (moment: Moment) => Value | undefined): Value | undefined {
  return isMoment(value) ? of(value) : undefined;
}

export function asDeclared(value: Value, type: string | undefined): Value {
  if (type === undefined || value === null) return value;
  return CONVERSIONS.find(([types]) => types.test(type))?.[1](value) ?? value;
}

/** Content is bound as the text or bytes that it is. */
export function bindable(data: Data): Value {
  if (!(data instanceof Content)) return untag(data);
  const value = untag(readData(data));
  return value instanceof DwObject || isArray(value) ? toText(data) : value;
}

export function parameterObject(value: Value, what = 'The input parameters'): DwObject {
  const plain = untag(value);
  if (plain === null) return EMPTY_OBJECT;
  if (plain instanceof DwObject) return plain;
  throw new DataError(`${what} must be an Object, not ${kindOf(plain)}`);
}

/** Picks a statement's values out of the items of a bulk operation, finding the names once for each shape. */
export class Binder {
  private readonly names: readonly string[];
  private readonly types: readonly (string | undefined)[];
  private shape: Shape | undefined = undefined;
  private positions: number[] = [];

  constructor({ names }: Statement, types: ParameterTypes) {
    this.names = names;
    this.types = names.map((name) => types.get(name));
  }

  /** `row` counts from 1. */
  valuesOf(parameters: DwObject, row: number): Value[] {
    if (parameters.shape !== this.shape) {
      this.positions = this.names.map((name) => positionOf(name, parameters.shape, row));
      this.shape = parameters.shape;
    }
    const { positions, types } = this;
    const values = new Array<Value>(positions.length);
    for (let index = 0; index < positions.length; index++) {
      values[index] = asDeclared(untag(parameters.values[positions[index]!]!), types[index]);
    }
    return values;
  }
}

/** An array at `IN (:name)` becomes one placeholder for each item. */
export function bind(statement: Statement, parameters: DwObject, types: ParameterTypes = NO_TYPES): Bound {
  const parts = [statement.parts[0]!];
  const values: Value[] = [];
  for (const [index, name] of statement.names.entries()) {
    const value = parameterNamed(name, parameters);
    const isList = isArray(value) && OPENS_LIST.test(statement.parts[index]!);
    const items = isList ? itemsOf(value) : [value];
    // No list is empty in SQL, and a NULL in its place would turn NOT IN upside down.
    if (items.length === 0)
      throw queryFailed(`The list for :${name} is empty: test for that before the query`);
    for (const item of items) {
      values.push(asDeclared(untag(item), types.get(name)));
      parts.push(', ');
    }
    parts[parts.length - 1] = statement.parts[index + 1]!;
  }
  return { sql: parts.length === statement.parts.length ? statement : { parts }, values };
}

export function parameterNamed(name: string, parameters: DwObject): Value {
  return untag(parameters.values[positionOf(name, parameters.shape)]!);
}

function positionOf(name: string, shape: Shape, row?: number): number {
  const position = shape.indexOf(name);
  if (position >= 0) return position;
  const owner = row === undefined ? 'the input parameters have' : `item ${row} of the input has`;
  const fields = shape.names.length > 0 ? `only ${shape.names.join(', ')}` : 'no fields';
  throw queryFailed(`The SQL needs :${name}, but ${owner} ${fields}`);
}
