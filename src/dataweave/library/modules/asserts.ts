// dw::test::Asserts. A matcher is a function from a value to `{matches, description, reasons}`.
import { isNumber } from '../../../values/decimal.ts';
import { DwObject, objectOf } from '../../../values/object.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import type { DwFunction, Value } from '../../../values/value.ts';
import { toBoolean, toText, whole } from '../../runtime/coerce.ts';
import { compare, equals } from '../../runtime/compare.ts';
import { force } from '../../runtime/force.ts';
import { effect, NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, DwType, objectTypeOf } from '../../runtime/types.ts';
import { read } from '../core/io.ts';
import { resourceBytes } from '../core/urls.ts';
import { invalidArgument, namedTypes } from '../declare.ts';
import { differences, isSame, shown } from '../differences.ts';

export interface Verdict {
  readonly matches: boolean;
  readonly expected: string;
  readonly actual: string;
  readonly reasons: readonly string[];
}

const MATCHED: Verdict = { matches: true, expected: '', actual: '', reasons: [] };

function resultOf({ matches, expected, actual, reasons }: Verdict): DwObject {
  return objectOf({
    matches,
    description: objectOf({ expected, actual }),
    ...(reasons.length > 0 && { reasons }),
  });
}

/** Reads what a check gave for `subject`: a matcher to apply, a result, a Boolean, or a list of these. */
export function verdictOf(outcome: Value, subject: Value): Verdict {
  const plain = untag(outcome);
  if (typeof plain === 'function') return verdictOf(plain(subject), subject);
  if (typeof plain === 'boolean')
    return { matches: plain, expected: 'the condition to hold', actual: `${plain}`, reasons: [] };
  if (isArray(plain)) return allOf(itemsOf(plain).map((item) => verdictOf(item, subject)));
  const matches = plain instanceof DwObject ? untag(plain.get('matches') ?? null) : null;
  if (typeof matches !== 'boolean')
    throw invalidArgument(`Expected the result of a matcher, as \`must\` gives, but got ${shown(plain)}`);

  const description = untag((plain as DwObject).get('description') ?? null);
  const part = (name: string): string =>
    toText((description instanceof DwObject && description.get(name)) || '');
  const reasons = untag((plain as DwObject).get('reasons') ?? null);
  return {
    matches,
    expected: part('expected'),
    actual: part('actual'),
    reasons: isArray(reasons) ? itemsOf(reasons).map((reason) => toText(reason)) : [],
  };
}

function allOf(verdicts: readonly Verdict[]): Verdict {
  const [first, ...others] = verdicts.filter(({ matches }) => !matches);
  if (!first) return MATCHED;
  const also = others.map(({ expected, actual }) => `also expected ${expected}, but was ${actual}`);
  return { ...first, reasons: [...first.reasons, ...also] };
}

function matcher(
  expected: string,
  test: (value: Value) => boolean,
  explain?: (value: Value) => string[],
): DwFunction {
  return (subject) => {
    const value = untag(force(subject));
    const matches = test(value);
    return resultOf({
      matches,
      expected,
      actual: shown(value),
      reasons: matches ? [] : (explain?.(value) ?? []),
    });
  };
}

function fixed(expected: string, test: (value: Value) => boolean): NativeFunction {
  return native(overload([], () => matcher(expected, test)));
}

function onText(verb: string, test: (text: string, part: string) => boolean): NativeFunction {
  return native(
    overload(['String'], (part) =>
      matcher(`to ${verb} ${shown(part)}`, (value) => typeof value === 'string' && test(value, part)),
    ),
  );
}

function ordered(relation: string, sign: number): NativeFunction {
  return native(
    overload(['Any', 'Boolean?'], (bound, inclusive = false) =>
      matcher(`${relation} ${inclusive ? 'or equal to ' : ''}${shown(bound)}`, (value) => {
        const order = value === null ? -sign : Math.sign(compare(value, bound));
        return order === sign || (inclusive && order === 0);
      }),
    ),
  );
}

function equalTo(lazy: Value, settings?: DwObject): DwFunction {
  const expected = force(lazy);
  const unordered = toBoolean(settings?.get('unordered') ?? false);
  return matcher(
    shown(expected),
    (value) => isSame(value, expected, unordered),
    (value) => differences(value, expected, unordered),
  );
}

export function sizeOf(value: Value): number | undefined {
  if (typeof value === 'string') return value.length;
  if (value instanceof DwObject) return value.size;
  return isArray(value) ? itemsOf(value).length : undefined;
}

function contain(part: Value): DwFunction {
  return matcher(`to contain ${shown(part)}`, (value) =>
    isArray(value)
      ? itemsOf(value).some((item) => equals(item, part))
      : typeof value === 'string' && value.includes(toText(part)),
  );
}

/** A matcher of an array, from the verdicts on its items. */
function onItems(combine: (verdicts: Verdict[], array: Value) => Verdict): NativeFunction {
  return native(
    overload(['Any'], (check) => (subject) => {
      const value = untag(force(subject));
      if (!isArray(value)) return matcher('an Array', () => false)(value);
      return resultOf(
        combine(
          itemsOf(value).map((item) => verdictOf(check, item)),
          value,
        ),
      );
    }),
  );
}

function anyOf(verdicts: readonly Verdict[], prefix: string, subject: Value): Verdict {
  const choices = [...new Set(verdicts.map(({ expected }) => expected))].join(' or ');
  const matches = verdicts.some((verdict) => verdict.matches);
  return { matches, expected: prefix + choices, actual: shown(subject), reasons: [] };
}

function types(): NativeModule {
  const { Any: any, Boolean: flag, String: text } = BASIC_TYPES;
  const result = objectTypeOf({ matches: flag, description: objectTypeOf({ expected: text, actual: text }) });
  const parameters = [{ type: any, optional: false }];
  return namedTypes({ MatcherResult: result, Matcher: new DwType({ kind: 'function', parameters, result }) });
}

export function assertsModule(): NativeModule {
  const must = overload(['Raw', 'Function'], (subject, check) => resultOf(verdictOf(check, force(subject))));
  return {
    must: new NativeFunction([must], 1),
    MATCHED: resultOf(MATCHED),
    beArray: fixed('an Array', isArray),
    beBoolean: fixed('a Boolean', (value) => typeof value === 'boolean'),
    beNumber: fixed('a Number', isNumber),
    beObject: fixed('an Object', (value) => value instanceof DwObject),
    beString: fixed('a String', (value) => typeof value === 'string'),
    beNull: fixed('null', (value) => value === null),
    notBeNull: fixed('not null', (value) => value !== null),
    beBlank: fixed('blank', (value) => value === null || (typeof value === 'string' && value.trim() === '')),
    beEmpty: fixed('empty', (value) => value === null || sizeOf(value) === 0),
    beGreaterThan: ordered('greater than', 1),
    beLowerThan: ordered('lower than', -1),
    beOneOf: native(
      overload(['Items'], (choices) =>
        matcher(`one of ${shown(choices)}`, (value) => choices.some((choice) => equals(value, choice))),
      ),
    ),
    startWith: onText('start with', (text, part) => text.startsWith(part)),
    endWith: onText('end with', (text, part) => text.endsWith(part)),
    contain: native(overload(['Any'], contain)),
    equalTo: native(overload(['Any', 'Object?'], equalTo)),
    equalToResource: native(
      effect(['String', 'String?', 'Object?'], (context, path, type, options) =>
        equalTo(read(resourceBytes(context, path), type, options, path)),
      ),
    ),
    haveKey: native(
      overload(['String'], (name) =>
        matcher(
          `to have the key ${shown(name)}`,
          (value) => value instanceof DwObject && value.get(name) !== undefined,
        ),
      ),
    ),
    haveValue: native(
      overload(['Any'], (wanted) =>
        matcher(
          `to have the value ${shown(wanted)}`,
          (value) => value instanceof DwObject && value.values.some((field) => equals(field, wanted)),
        ),
      ),
    ),
    haveSize: native(
      overload(['Number'], (size) => matcher(`a size of ${size}`, (value) => sizeOf(value) === whole(size))),
    ),
    eachItem: onItems(allOf),
    haveItem: onItems((verdicts, array) => anyOf(verdicts, 'an item that is ', array)),
    anyOf: native(
      overload(
        ['Items'],
        (checks) => (subject) =>
          resultOf(
            anyOf(
              checks.map((check) => verdictOf(check, subject)),
              '',
              subject,
            ),
          ),
      ),
    ),
    notBe: native(
      overload(['Any'], (check) => (subject) => {
        const { matches, expected } = verdictOf(check, subject);
        return resultOf({
          matches: !matches,
          expected: `not ${expected}`,
          actual: shown(subject),
          reasons: [],
        });
      }),
    ),
    ...types(),
  };
}
