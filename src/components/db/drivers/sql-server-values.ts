import { Binary } from '../../../values/binary.ts';
import { DOUBLE_DIGITS, isNumber, numberToText, toDecimal } from '../../../values/decimal.ts';
import { Instant, LocalDateTime, ZonedDateTime, ZoneOffset } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import { queryFailed } from '../errors.ts';
import type { ColumnReader } from './results.ts';
import { readNumber, sqlText } from './sql-values.ts';

export type TypeName = 'Bit' | 'Int' | 'BigInt' | 'NVarChar' | 'VarBinary';

export interface Metadata {
  readonly colName: string;
  readonly type: { readonly name: string };
  readonly scale?: number;
}

interface Parameter {
  readonly type: TypeName;
  readonly raw: unknown;
  readonly options?: { readonly length: number };
}

type DriverDate = Date & { nanosecondsDelta?: number };

/** Decimals and times go as text, which the server converts exactly; the driver's own types would round them. */
export function parameterOf(value: Value): Parameter {
  if (typeof value === 'boolean') return { type: 'Bit', raw: value };
  if (value instanceof Binary) return { type: 'VarBinary', raw: value.bytes() };
  if (value === null) return { type: 'NVarChar', raw: null };
  if (Number.isSafeInteger(value)) {
    return Math.abs(value as number) < 2 ** 31
      ? { type: 'Int', raw: value }
      : { type: 'BigInt', raw: `${value}` };
  }
  if (isNumber(value)) return { type: 'NVarChar', raw: numberToText(value) };
  const isTime = value instanceof LocalDateTime || value instanceof ZonedDateTime;
  // With a T, it is read alike in every language setting. The server keeps seven digits of a second.
  const text = isTime
    ? sqlText(value)
        .replace(' ', 'T')
        .replace(/(\.\d{7})\d+/, '$1')
    : sqlText(value);
  return { type: 'NVarChar', raw: text };
}

/** Gives a value that goes as text its own type, where the server would otherwise refuse to convert it. */
export function placeholder(variable: string, value: Value): string {
  if (value === null) return 'NULL';
  if (isNumber(value) && !Number.isSafeInteger(value)) {
    return `CAST(${variable} AS DECIMAL(38, ${Math.min(Math.max(toDecimal(value).scale, 0), 37)}))`;
  }
  if (value instanceof ZonedDateTime) return `CAST(${variable} AS DATETIMEOFFSET)`;
  const isFinerThanDatetime = value instanceof LocalDateTime && value.nano() % 1_000_000 !== 0;
  return isFinerThanDatetime ? `CAST(${variable} AS DATETIME2)` : variable;
}

/** An output comes back as text or bytes, to be converted to its declared type. */
export function outputType(declared: string | undefined, value: Value): Parameter {
  const options = { length: Number.POSITIVE_INFINITY };
  if (/BINARY|BLOB/.test(declared ?? '')) return { type: 'VarBinary', raw: parameterOf(value).raw, options };
  if (/^(INTEGER|SMALLINT|TINYINT)$/.test(declared ?? '')) return { type: 'Int', raw: value };
  return { type: 'NVarChar', raw: value === null ? null : sqlText(value), options };
}

export function readerOf({ colName, type, scale }: Metadata): ColumnReader | undefined {
  if (/^(Numeric|Decimal|Money|SmallMoney)/.test(type.name)) {
    return (number: number) => exactDecimal(number, scale ?? 4, colName);
  }
  if (type.name === 'DateTimeOffset') return (date: DriverDate) => localTime(date).atZone(ZoneOffset.UTC);
  if (type.name === 'Time') return (date: DriverDate) => localTime(date).toLocalTime();
  if (/^(IntN|BigInt)/.test(type.name)) {
    return (raw: number | string) => (typeof raw === 'string' ? readNumber(raw) : raw);
  }
  return (raw: unknown) => {
    if (raw instanceof Date) return localTime(raw);
    return Buffer.isBuffer(raw) ? Binary.of(raw) : (raw as Value);
  };
}

function localTime(date: DriverDate): LocalDateTime {
  const nanos = Math.round((date.nanosecondsDelta ?? 0) * 1e9);
  return LocalDateTime.ofInstant(Instant.ofEpochMilli(date.getTime()).plusNanos(nanos), ZoneOffset.UTC);
}

/** The driver has already made it a double, so one with more digits than that holds is refused. */
function exactDecimal(number: number, scale: number, column: string): Value {
  if (Math.abs(number) * 10 ** scale < 10 ** DOUBLE_DIGITS) return readNumber(number.toFixed(scale));
  throw queryFailed(
    `The column "${column}" has a number of more than ${DOUBLE_DIGITS} digits, which the SQL Server driver ` +
      `would round: select CAST(${column} AS VARCHAR(50)) instead`,
  );
}
