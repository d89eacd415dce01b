// Coercions to and from Binary.
import { isInteger } from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { decodeText, encodeText } from '../../values/charset.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, numberToText } from '../../values/decimal.ts';
import { toBigInt } from '../../values/rounding.ts';
import { choice, property, type Schema } from './coerce-schema.ts';

const BASES = ['64', '16'] as const;

/** Line breaks, as in MIME, and the URL-safe alphabet are accepted. */
export function fromBase64(text: string): Binary {
  const stray = /[^\w+/=\s-]|=\s*[^=\s]/.exec(text);
  if (stray) throw new DataError(`The text is not Base64: see "${stray[0][0]}" at index ${stray.index}`);
  return Binary.of(Buffer.from(text, 'base64'));
}

export function fromHex(text: string): Binary {
  const stray = /[^\da-f]/i.exec(text);
  if (stray) throw new DataError(`The text is not hexadecimal: see "${stray[0]}" at index ${stray.index}`);
  return Binary.of(Buffer.from(text.length % 2 === 0 ? text : `0${text}`, 'hex'));
}

export function toHex(binary: Binary): string {
  return binary.bytes().toString('hex').toUpperCase();
}

export function textToBinary(text: string, schema: Schema): Binary {
  const base = choice(schema, 'base', BASES);
  if (base) return base === '64' ? fromBase64(text) : fromHex(text);
  return Binary.of(encodeText(text, property(schema, 'encoding')));
}

export function binaryToText(binary: Binary, schema: Schema, own: Schema): string {
  const base = choice(schema, 'base', BASES);
  if (base) return base === '64' ? binary.bytes().toString('base64') : toHex(binary);
  return decodeText(binary.bytes(), property(schema, 'encoding') ?? property(own, 'encoding'));
}

/** A whole number becomes its shortest two's complement, as Java's BigInteger does. */
export function numberToBinary(number: DwNumber): Binary {
  if (!isInteger(number)) return textToBinary(numberToText(number), undefined);
  const whole = toBigInt(number);
  const unsigned = whole < 0n ? ~whole : whole;
  const length = Math.floor(unsigned.toString(2).length / 8) + 1;
  const digits = BigInt.asUintN(length * 8, whole).toString(16);
  return fromHex(digits.padStart(length * 2, '0'));
}
