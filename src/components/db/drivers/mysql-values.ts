import type { FieldPacket } from 'mysql2';
import { writeNumber } from '../../../formats/io/number-output.ts';
import { Output } from '../../../formats/io/output.ts';
import { Binary } from '../../../values/binary.ts';
import { Decimal, numberToText } from '../../../values/decimal.ts';
import { OffsetTime, type ZoneId } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import { findZone, systemZone } from '../../../values/zone.ts';
import type { Sql } from '../sql/statement.ts';
import type { Column, ColumnReader } from './results.ts';
import { readNumber, readTime, sqlText } from './sql-values.ts';

const Type = {
  decimal: 0,
  tiny: 1,
  timestamp: 7,
  bigint: 8,
  date: 10,
  time: 11,
  datetime: 12,
  bit: 16,
  newDecimal: 246,
} as const;

const QUOTE = 0x27;
const BINARY_CHARSET = 63;
/** The blobs, and the binary strings. */
const BYTE_TYPES = [249, 250, 251, 252, 253, 254, 15];
const NEEDS_ESCAPING = /['\\\0]/;

/** Values to and from MySQL, under the options that Java's driver has for them. */
export class MysqlValues {
  private readonly escapeText: (text: string) => string;
  private readonly zone: ZoneId;
  private readonly tinyIsBoolean: boolean;
  private readonly zeroDateIsNull: boolean;

  constructor(options: ReadonlyMap<string, string>, escapeText: (text: string) => string) {
    this.escapeText = escapeText;
    this.zone =
      findZone(options.get('connectiontimezone') ?? options.get('servertimezone') ?? '') ?? systemZone();
    this.tinyIsBoolean = options.get('tinyint1isbit') !== 'false';
    this.zeroDateIsNull = /null/i.test(options.get('zerodatetimebehavior') ?? '');
  }

  literal(value: Value): string {
    if (typeof value === 'string') return NEEDS_ESCAPING.test(value) ? this.escapeText(value) : `'${value}'`;
    if (typeof value === 'number' || value instanceof Decimal) return numberToText(value);
    if (value === null) return 'NULL';
    if (typeof value === 'boolean') return value ? '1' : '0';
    if (value instanceof Binary) return `x'${value.bytes().toString('hex')}'`;
    return this.literal(sqlText(value instanceof OffsetTime ? value.toLocalTime() : value, this.zone));
  }

  /** The statement with its values in place. A buffer spares a bulk insert thousands of short strings. */
  inline({ parts }: Sql, values: readonly Value[]): string {
    const bytes: Buffer[] = [];
    const output = new Output({ append: (chunk) => bytes.push(Buffer.from(chunk)) });
    output.text(parts[0]!);
    for (let index = 1; index < parts.length; index++) {
      const value = values[index - 1]!;
      if (typeof value === 'number') writeNumber(output, value);
      else if (typeof value === 'string' && !NEEDS_ESCAPING.test(value)) writeQuoted(output, value);
      else output.text(this.literal(value));
      output.text(parts[index]!);
    }
    output.flush();
    return Buffer.concat(bytes).toString();
  }

  column(field: FieldPacket): Column {
    return { name: field.name, read: this.readerOf(field) };
  }

  private readerOf({ columnType = -1, columnLength, characterSet }: FieldPacket): ColumnReader | undefined {
    switch (columnType) {
      case Type.bigint:
      case Type.decimal:
      case Type.newDecimal:
        return readNumber;
      case Type.tiny:
        return columnLength === 1 && this.tinyIsBoolean ? (number: number) => number !== 0 : undefined;
      case Type.bit:
        return columnLength === 1 ? (bits: Buffer) => bits[0] === 1 : Binary.of;
      case Type.date:
      case Type.time:
      case Type.datetime:
      case Type.timestamp:
        return (text: string) =>
          this.zeroDateIsNull && text.startsWith('0000-00-00') ? null : readTime(text);
      default: {
        const isPlain = columnType < Type.bit || BYTE_TYPES.includes(columnType);
        const isBytes = BYTE_TYPES.includes(columnType) && characterSet === BINARY_CHARSET;
        return isPlain && !isBytes ? undefined : readAnything;
      }
    }
  }
}

function writeQuoted(output: Output, text: string): void {
  output.byte(QUOTE);
  output.text(text);
  output.byte(QUOTE);
}

/** The driver gives shapes and vectors as JavaScript objects. */
function readAnything(raw: unknown): Value {
  if (Buffer.isBuffer(raw)) return Binary.of(raw);
  return typeof raw === 'string' ? raw : JSON.stringify(raw);
}
