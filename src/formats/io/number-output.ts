import { numberToText } from '../../values/decimal.ts';
import type { Output } from './output.ts';

const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const MAX_SMALL_INTEGER = 1e9;

/** Whole numbers and amounts in cents, which are most numbers, are written without making a string. */
export function writeNumber(output: Output, value: number): void {
  const size = Math.abs(value);
  if (size < MAX_SMALL_INTEGER && size === (size | 0)) {
    writeDigits(output, value < 0, size | 0, 0);
    return;
  }
  const cents = Math.floor(size * 100 + 0.5);
  if (cents < MAX_SMALL_INTEGER && cents / 100 === size)
    writeDigits(output, value < 0, size | 0, (cents | 0) % 100);
  else output.text(numberToText(value));
}

function writeDigits(output: Output, isNegative: boolean, whole: number, cents: number): void {
  output.reserve(16);
  const { view } = output;
  let { position } = output;
  if (isNegative) view.setUint8(position++, MINUS);
  for (let power = 10; power <= whole; power *= 10) position++;
  let place = position++;
  let rest = whole;
  do {
    const tens = (rest / 10) | 0;
    view.setUint8(place--, ZERO + rest - tens * 10);
    rest = tens;
  } while (rest > 0);
  if (cents > 0) {
    view.setUint8(position++, POINT);
    view.setUint8(position++, ZERO + ((cents / 10) | 0));
    if (cents % 10 > 0) view.setUint8(position++, ZERO + (cents % 10));
  }
  output.position = position;
}
