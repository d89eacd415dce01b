import { numberToText } from '../../values/decimal.ts';
import type { Output } from './output.ts';

const ZERO = 48;
const MAX_SMALL_INTEGER = 2 ** 30;

/** Whole numbers and amounts in cents, which are most numbers, are written without making a string. */
export function writeNumber(output: Output, value: number): void {
  const size = Math.abs(value);
  const cents = Math.round(size * 100);
  const isWhole = size === Math.floor(size);
  if (!(isWhole ? size < MAX_SMALL_INTEGER : cents < MAX_SMALL_INTEGER && cents / 100 === size)) {
    output.text(numberToText(value));
    return;
  }
  output.reserve(16);
  const { bytes } = output;
  let { position } = output;
  if (value < 0) bytes[position++] = 45;
  const whole = size | 0;
  for (let rest = whole; rest >= 10; rest = (rest / 10) | 0) position++;
  let place = position++;
  let rest = whole;
  do {
    const tens = (rest / 10) | 0;
    bytes[place--] = ZERO + rest - tens * 10;
    rest = tens;
  } while (rest > 0);
  if (!isWhole) {
    const fraction = (cents | 0) % 100;
    bytes[position++] = 46;
    bytes[position++] = ZERO + ((fraction / 10) | 0);
    if (fraction % 10 > 0) bytes[position++] = ZERO + (fraction % 10);
  }
  output.position = position;
}
