// What each validator tests. Both versions of Mule have the same ones, in slightly different spellings.
import { isIP } from 'node:net';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { condition, dynamic, expression, flag, integer, text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { DwObject } from '../../values/object.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import { cursorOf, isArray, Sequence } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { type Check, check } from './check.ts';
import { isNumber } from './number-check.ts';
import { elapsedCheck, isTime } from './time-checks.ts';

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

/** A stream is counted no further than `enough`, and is not kept. */
function sizeOf(value: Value, enough = Infinity): number | undefined {
  if (typeof value === 'string' || value instanceof Binary) return value.length;
  if (value instanceof DwObject) return value.size;
  if (!isArray(value)) return undefined;
  const known = value instanceof Sequence ? value.knownLength : value.length;
  if (known !== undefined) return known;
  let count = 0;
  for (const cursor = cursorOf(value); count < enough && cursor.next() !== undefined; ) count++;
  return count;
}

function isBlank(value: Value): boolean {
  return value === null || toText(value).trim() === '';
}

function isEmpty(value: Value): boolean {
  return value === null || typeof value === 'string' ? isBlank(value) : sizeOf(value, 1) === 0;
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
  'is-number': isNumber,
  'is-time': isTime,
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
