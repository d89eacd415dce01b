import { Binary } from '../../../values/binary.ts';
import { Decimal } from '../../../values/decimal.ts';
import { Instant, LocalDateTime, type ZonedDateTime, ZoneOffset } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import { queryFailed } from '../errors.ts';
import type { ColumnReader } from './results.ts';
import { readNumber } from './sql-values.ts';

const MONEY_SCALE = 4;
/** Those that a `sql_variant` can hold and the driver does not give exactly, by their codes. */
const VARIANT_TYPES = new Map([
  [0x2b, 'DateTimeOffset'],
  [0x3c, 'Money'],
  [0x6a, 'Decimal'],
  [0x6c, 'Decimal'],
  [0x7a, 'SmallMoney'],
  [0x7f, 'BigInt'],
]);

export interface Metadata {
  readonly colName: string;
  readonly type: { readonly name: string };
  readonly scale?: number;
}

type DriverDate = Date & { nanosecondsDelta?: number };

/** Marks a value, on its way through the driver, as having been read from its bytes. */
class Exact {
  readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }
}

/**
 * What a field holds, from its bytes between `start` and `end` as the protocol (MS-TDS) lays them out.
 * `rough` is what the driver made of them, which stands wherever it is exact.
 */
export function exactValue(
  { type, scale }: Metadata,
  bytes: Buffer,
  start: number,
  end: number,
  rough: unknown,
): unknown {
  switch (type.name) {
    case 'DecimalN':
    case 'NumericN':
      return new Exact(decimalIn(bytes.subarray(start + 1, end), scale!));
    case 'Money':
    case 'SmallMoney':
      return new Exact(moneyIn(bytes.subarray(start, end)));
    case 'MoneyN':
      return new Exact(moneyIn(bytes.subarray(start + 1, end)));
    case 'DateTimeOffset': {
      const offset = ZoneOffset.ofTotalMinutes(bytes.readInt16LE(end - 2));
      return new Exact(inUtc(rough as DriverDate).withZoneSameInstant(offset));
    }
    case 'Variant':
      return variantIn(bytes.subarray(start + 4, end), rough);
    default:
      return rough;
  }
}

export function readerOf({ colName, type }: Metadata): ColumnReader {
  if (/Numeric|Decimal|Money/.test(type.name)) return (raw: unknown) => exactOnly(raw, colName);
  if (type.name === 'Time') return (date: DriverDate) => localTime(date).toLocalTime();
  if (/^(IntN|BigInt)/.test(type.name)) {
    return (raw: number | string) => (typeof raw === 'string' ? readNumber(raw) : raw);
  }
  return (raw: unknown) => {
    if (raw instanceof Exact) return raw.value;
    if (raw instanceof Date) return type.name === 'DateTimeOffset' ? inUtc(raw) : localTime(raw);
    return Buffer.isBuffer(raw) ? Binary.of(raw) : (raw as Value);
  };
}

/** Another version of the driver may read decimals in some other way, and they must not be rounded unseen. */
function exactOnly(raw: unknown, column: string): Value {
  if (raw instanceof Exact) return raw.value;
  throw queryFailed(`This version of tedious would round the column "${column}": install tedious@19`);
}

/** A sign, then the digits as one number, the lowest byte first. */
function decimalIn(bytes: Buffer, scale: number): Value {
  const units = BigInt(`0x${Buffer.from(bytes.subarray(1)).reverse().toString('hex')}`);
  return scaled(bytes[0] === 0 ? -units : units, scale);
}

/** Of eight bytes, the higher four come first. */
function moneyIn(bytes: Buffer): Value {
  const first = BigInt(bytes.readInt32LE(0));
  return scaled(bytes.length === 4 ? first : (first << 32n) + BigInt(bytes.readUInt32LE(4)), MONEY_SCALE);
}

/** A type's code, the length of its properties, those properties, and then the value. */
function variantIn(bytes: Buffer, rough: unknown): unknown {
  const name = VARIANT_TYPES.get(bytes[0]!);
  const start = 2 + bytes[1]!;
  if (name === 'BigInt') return new Exact(readNumber(rough as string));
  if (name === 'Decimal') return new Exact(decimalIn(bytes.subarray(start), bytes[start - 1]!));
  return name ? exactValue({ colName: '', type: { name } }, bytes, start, bytes.length, rough) : rough;
}

function scaled(units: bigint, scale: number): Value {
  return readNumber(new Decimal(units, scale).toString());
}

function localTime(date: DriverDate): LocalDateTime {
  const nanos = Math.round((date.nanosecondsDelta ?? 0) * 1e9);
  return LocalDateTime.ofInstant(Instant.ofEpochMilli(date.getTime()).plusNanos(nanos), ZoneOffset.UTC);
}

function inUtc(date: DriverDate): ZonedDateTime {
  return localTime(date).atZone(ZoneOffset.UTC);
}
