import { Binary } from '../../../values/binary.ts';
import { isNumber, numberToText, toDecimal, toDouble } from '../../../values/decimal.ts';
import { digitCount } from '../../../values/rounding.ts';
import { LocalDateTime, ZonedDateTime, ZoneOffset } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import { sqlText } from './sql-values.ts';

const DECIMAL_DIGITS = 38;

export type TypeName = 'Bit' | 'Int' | 'BigInt' | 'Float' | 'DateTime2' | 'NVarChar' | 'VarBinary';

interface Parameter {
  readonly type: TypeName;
  readonly raw: unknown;
  readonly options?: { readonly length?: number; readonly scale?: number };
}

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
  const text = sqlText(value);
  if (!(value instanceof LocalDateTime || value instanceof ZonedDateTime)) {
    return { type: 'NVarChar', raw: text };
  }
  // With a T, it is read alike in every language setting. The server keeps seven digits of a second.
  return { type: 'NVarChar', raw: text.replace(' ', 'T').replace(/(\.\d{7})\d+/, '$1') };
}

/** Gives a value that goes as text its own type, where the server would otherwise refuse to convert it. */
export function placeholder(variable: string, value: Value): string {
  if (value === null) return 'NULL';
  if (isNumber(value) && !Number.isSafeInteger(value)) {
    const { unscaled, scale } = toDecimal(value);
    const digits = Math.max(digitCount(unscaled) - Math.min(scale, 0), scale);
    // One that no DECIMAL holds may yet be bound for a FLOAT, and must not be rounded on its way.
    return digits > DECIMAL_DIGITS
      ? variable
      : `CAST(${variable} AS DECIMAL(${DECIMAL_DIGITS}, ${Math.max(scale, 0)}))`;
  }
  if (value instanceof ZonedDateTime) return `CAST(${variable} AS DATETIMEOFFSET)`;
  const isFinerThanDatetime = value instanceof LocalDateTime && value.nano() % 1_000_000 !== 0;
  return isFinerThanDatetime ? `CAST(${variable} AS DATETIME2)` : variable;
}

/** Most come back as text, which keeps any decimal. As text, a time would lose its seconds and a float its digits. */
export function outputParameterOf(value: Value, declared = ''): Parameter {
  const options = { length: Number.POSITIVE_INFINITY };
  if (/BINARY|BLOB/.test(declared)) return { type: 'VarBinary', raw: parameterOf(value).raw, options };
  if (/^(INTEGER|SMALLINT|TINYINT)$/.test(declared)) return { type: 'Int', raw: value };
  if (/^(FLOAT|REAL|DOUBLE)$/.test(declared)) {
    return { type: 'Float', raw: isNumber(value) ? toDouble(value) : value };
  }
  if (declared === 'TIMESTAMP' && (value === null || value instanceof LocalDateTime)) {
    return { type: 'DateTime2', raw: value && driverDate(value), options: { scale: 7 } };
  }
  return { type: 'NVarChar', raw: value === null ? null : sqlText(value), options };
}

/** The driver writes `nanosecondDelta`, though it reads `nanosecondsDelta`. Both are in seconds. */
function driverDate(time: LocalDateTime): Date {
  const date = new Date(time.atZone(ZoneOffset.UTC).toInstant().toEpochMilli());
  return Object.assign(date, { nanosecondDelta: (time.nano() % 1_000_000) / 1e9 });
}
