import type { MuleEvent } from '../../engine/event.ts';
import type { Settings } from '../../engine/spec/element.ts';
import { optional, required } from '../../engine/spec/fields.ts';
import { dynamic, expression, oneOf, text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { compareNumbers, isInteger } from '../../values/arithmetic.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, parseNumber } from '../../values/decimal.ts';
import { numberPattern } from '../../values/patterns/number-pattern.ts';
import { toBigInt } from '../../values/rounding.ts';
import { type Check, check, unlessInvalid } from './check.ts';

const INTEGER_BITS = { INTEGER: 32, LONG: 64, SHORT: 16, DOUBLE: 0, FLOAT: 0 };

const NUMBER_FIELDS = {
  value: required(expression),
  numberType: required(oneOf(Object.keys(INTEGER_BITS) as (keyof typeof INTEGER_BITS)[])),
  minValue: optional(dynamic(text)),
  maxValue: optional(dynamic(text)),
  pattern: optional(text),
  locale: optional(text),
};

type NumberSettings = Settings<typeof NUMBER_FIELDS>;

export const isNumber: Check = check(
  'INVALID_NUMBER',
  'Fails unless the value is a number of a type, within bounds.',
  NUMBER_FIELDS,
  complaint,
);

async function complaint(settings: NumberSettings, event: MuleEvent): Promise<string | undefined> {
  const written = toText(await settings.value.evaluate(event)).trim();
  const number = numberIn(written, settings);
  const bits = INTEGER_BITS[settings.numberType];
  if (number === undefined || (bits > 0 && !fitsInBits(number, bits))) {
    return `${written} is not a valid ${settings.numberType} value`;
  }
  const least = await bound('minValue', settings, event);
  if (least !== undefined && compareNumbers(number, least) < 0)
    return `${written} is lower than ${toText(least)}`;
  const most = await bound('maxValue', settings, event);
  if (most !== undefined && compareNumbers(number, most) > 0)
    return `${written} is greater than ${toText(most)}`;
  return undefined;
}

function numberIn(written: string, { pattern, locale }: NumberSettings): DwNumber | undefined {
  if (!pattern && !locale) return parseNumber(written);
  return unlessInvalid(() => numberPattern(pattern ?? '#,##0.###', locale).parse(written));
}

/** Written plainly, or as the value is. */
async function bound(
  name: 'minValue' | 'maxValue',
  settings: NumberSettings,
  event: MuleEvent,
): Promise<DwNumber | undefined> {
  const written = (await settings[name]?.(event))?.trim();
  if (!written) return undefined;
  const number = parseNumber(written) ?? numberIn(written, settings);
  if (number === undefined) throw new DataError(`"${name}" must be a number, not "${written}"`);
  return number;
}

function fitsInBits(number: DwNumber, bits: number): boolean {
  return isInteger(number) && BigInt.asIntN(bits, toBigInt(number)) === toBigInt(number);
}
