// What each validator tests. Both versions of Mule have the same ones, in slightly different spellings.
import { isIP } from 'node:net';
import type { MuleEvent } from '../../engine/event.ts';
import type { Fields, Settings } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import {
  condition,
  dynamic,
  expression,
  flag,
  integer,
  oneOf,
  text,
  timeUnit,
} from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { compareNumbers, isInteger } from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { type DwNumber, parseNumber } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { datePattern } from '../../values/patterns/date-pattern.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import { numberPattern } from '../../values/patterns/number-pattern.ts';
import { toBigInt } from '../../values/rounding.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { LocalDateTime, ZonedDateTime } from '../../values/time.ts';
import { parseMoment } from '../../values/time-parse.ts';
import type { Value } from '../../values/value.ts';
import { systemZone } from '../../values/zone.ts';

export interface Check<F extends Fields = Fields> {
  readonly summary: string;
  /** The identifier of its error type. */
  readonly error: string;
  readonly fields: F;
  /** Resolves to what is wrong, or to nothing. */
  complaint(settings: Settings<F>, event: MuleEvent): Promise<string | undefined>;
}

function check<F extends Fields>(
  error: string,
  summary: string,
  fields: F,
  complaint: Check<F>['complaint'],
): Check {
  return { error, summary, fields, complaint } as Check;
}

const INTEGER_BITS = { INTEGER: 32, LONG: 64, SHORT: 16, DOUBLE: 0, FLOAT: 0 };
const EMAIL =
  /^[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@([\p{L}\d]([\p{L}\d-]{0,61}[\p{L}\d])?\.)+\p{L}{2,}$/u;

function valueCheck(
  error: string,
  summary: string,
  attribute: string,
  complaint: (value: Value) => string | false,
): Check {
  return check(
    error,
    summary,
    { [attribute]: withDefault(expression, '#[payload]') },
    async (settings, event) => complaint(untag(await settings[attribute]!.evaluate(event))) || undefined,
  );
}

function booleanCheck(expected: boolean): Check {
  return check(
    'INVALID_BOOLEAN',
    `Fails unless the expression is ${expected}.`,
    { expression: required(condition) },
    async ({ expression }, event) =>
      (await expression(event)) === expected
        ? undefined
        : `Value was expected to be ${expected} but it was ${!expected} instead`,
  );
}

function elapsedCheck(error: string, expected: boolean): Check {
  const fields = {
    time: required(dynamic(integer)),
    timeUnit: required(dynamic(timeUnit)),
    since: required(expression),
  };
  return check(
    error,
    `Fails ${expected ? 'unless' : 'if'} the time has passed since a moment.`,
    fields,
    async (settings, event) => {
      const since = untag(await settings.since.evaluate(event));
      const hasElapsed =
        Date.now() - epochMillisOf(since) > (await settings.time(event)) * (await settings.timeUnit(event));
      return hasElapsed === expected
        ? undefined
        : `The time since ${toText(since)} has ${expected ? 'not yet' : 'already'} elapsed`;
    },
  );
}

function epochMillisOf(value: Value): number {
  const moment = typeof value === 'string' ? parseMoment(value) : value;
  const zoned = moment instanceof LocalDateTime ? moment.atZone(systemZone()) : moment;
  if (zoned instanceof ZonedDateTime) return zoned.toInstant().toEpochMilli();
  throw new DataError('"since" must be a date with a time');
}

function sizeOf(value: Value): number | undefined {
  if (typeof value === 'string' || value instanceof Binary) return value.length;
  if (value instanceof DwObject) return value.size;
  return isArray(value) ? itemsOf(value).length : undefined;
}

const isBlank = (value: Value): boolean => value === null || toText(value).trim() === '';
const isEmpty = (value: Value): boolean =>
  value === null || (typeof value === 'string' ? isBlank(value) : sizeOf(value) === 0);

const NUMBER_FIELDS = {
  value: required(expression),
  numberType: required(oneOf(Object.keys(INTEGER_BITS) as (keyof typeof INTEGER_BITS)[])),
  minValue: optional(dynamic(text)),
  maxValue: optional(dynamic(text)),
  pattern: optional(text),
  locale: optional(text),
};

async function numberComplaint(
  settings: Settings<typeof NUMBER_FIELDS>,
  event: MuleEvent,
): Promise<string | undefined> {
  const written = toText(await settings.value.evaluate(event)).trim();
  const { pattern, locale, numberType } = settings;
  const number =
    pattern || locale
      ? unlessInvalid(() => numberPattern(pattern ?? '#,##0.###', locale).parse(written))
      : parseNumber(written);
  const bits = INTEGER_BITS[numberType];
  if (number === undefined || (bits > 0 && !fitsInBits(number, bits))) {
    return `${written} is not a valid ${numberType} value`;
  }

  const least = parseNumber((await settings.minValue?.(event)) ?? '');
  const most = parseNumber((await settings.maxValue?.(event)) ?? '');
  if (least !== undefined && compareNumbers(number, least) < 0) {
    return `${written} is lower than ${toText(least)}`;
  }
  if (most !== undefined && compareNumbers(number, most) > 0) {
    return `${written} is greater than ${toText(most)}`;
  }
  return undefined;
}

function fitsInBits(number: DwNumber, bits: number): boolean {
  return isInteger(number) && BigInt.asIntN(bits, toBigInt(number)) === toBigInt(number);
}

export const CHECKS: Readonly<Record<string, Check>> = {
  'is-true': booleanCheck(true),
  'is-false': booleanCheck(false),
  'is-null': valueCheck(
    'NOT_NULL',
    'Fails unless the value is null.',
    'value',
    (value) => value !== null && 'value was expected to be null',
  ),
  'is-not-null': valueCheck(
    'NULL',
    'Fails if the value is null.',
    'value',
    (value) => value === null && 'value was expected not to be null',
  ),
  'is-email': valueCheck('INVALID_EMAIL', 'Fails unless the value is an email address.', 'email', (value) => {
    const address = toText(value);
    return (address.length > 320 || !EMAIL.test(address)) && `${address} is not a valid email address`;
  }),
  'is-ip': valueCheck(
    'INVALID_IP',
    'Fails unless the value is an IP address.',
    'ip',
    (value) => !isIP(toText(value)) && `${toText(value)} is not a valid ip address`,
  ),
  'is-url': valueCheck('INVALID_URL', 'Fails unless the value is a URL.', 'url', (value) => {
    const url = toText(value);
    return !(/^(https?|ftp|file|jar|mailto):/i.test(url) && URL.canParse(url)) && `${url} is not a valid url`;
  }),
  'is-number': check(
    'INVALID_NUMBER',
    'Fails unless the value is a number of a type, within bounds.',
    NUMBER_FIELDS,
    numberComplaint,
  ),
  'is-time': check(
    'INVALID_TIME',
    'Fails unless the value is a date or time in a pattern.',
    {
      time: required(dynamic(text)),
      pattern: withDefault(dynamic(text), "yyyy-MM-dd'T'HH:mm:ss"),
      locale: optional(text),
    },
    async (settings, event) => {
      const [time, pattern] = [await settings.time(event), await settings.pattern(event)];
      return isTime(time, pattern, settings.locale)
        ? undefined
        : `${time} is not a valid time under the pattern ${pattern}`;
    },
  ),
  'matches-regex': check(
    'MISMATCH',
    'Fails unless the whole value matches a regular expression.',
    { value: required(expression), regex: required(dynamic(text)), caseSensitive: withDefault(flag, 'true') },
    async (settings, event) => {
      const [value, regex] = [await settings.value.evaluate(event), await settings.regex(event)];
      const matches =
        value !== null &&
        javaRegex(settings.caseSensitive ? regex : `(?i)${regex}`).whole.test(toText(value));
      return matches ? undefined : `${toText(value)} is not valid under the terms of regex ${regex}`;
    },
  ),
  'validate-size': check(
    'INVALID_SIZE',
    'Fails unless the size of a text, array or object is within bounds.',
    { value: required(expression), min: withDefault(dynamic(integer), '0'), max: optional(dynamic(integer)) },
    async (settings, event) => {
      const size = sizeOf(untag(await settings.value.evaluate(event)));
      const [min, max] = [await settings.min(event), await settings.max?.(event)];
      if (size === undefined) return 'The value is not a text, an array or an object, so it has no size';
      if (size < min) return `The value was expected to have a size of at least ${min} but it was ${size}`;
      return max !== undefined && size > max
        ? `The value was expected to have a size of at most ${max} but it was ${size}`
        : undefined;
    },
  ),
};

function isTime(time: string, pattern: string, locale: string | undefined): boolean {
  const format = datePattern(pattern, locale);
  return (['Date', 'LocalTime'] as const).some((type) => unlessInvalid(() => format.parse(time, type)));
}

function unlessInvalid<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
}

export const MULE_4_CHECKS: Readonly<Record<string, Check>> = {
  'is-blank-string': valueCheck(
    'NOT_BLANK_STRING',
    'Fails unless the text is blank.',
    'value',
    (value) => !isBlank(value) && 'string is not blank',
  ),
  'is-not-blank-string': valueCheck(
    'BLANK_STRING',
    'Fails if the text is blank.',
    'value',
    (value) => isBlank(value) && 'string is blank',
  ),
  'is-empty-collection': valueCheck(
    'NOT_EMPTY_COLLECTION',
    'Fails unless the collection is empty.',
    'values',
    (value) => !isEmpty(value) && 'collection is not empty',
  ),
  'is-not-empty-collection': valueCheck(
    'EMPTY_COLLECTION',
    'Fails if the collection is empty.',
    'values',
    (value) => isEmpty(value) && 'collection is empty',
  ),
  'is-elapsed': elapsedCheck('NOT_ELAPSED_TIME', true),
  'is-not-elapsed': elapsedCheck('ELAPSED_TIME', false),
};

export const MULE_3_CHECKS: Readonly<Record<string, Check>> = {
  'is-empty': valueCheck(
    'NOT_EMPTY',
    'Fails unless the value is empty.',
    'value',
    (value) => !isEmpty(value) && 'value is not empty',
  ),
  'is-not-empty': valueCheck(
    'EMPTY',
    'Fails if the value is null or empty.',
    'value',
    (value) => isEmpty(value) && 'value is empty',
  ),
};
