// The DataWeave modules `MunitTools` and `Munit`.
import { type } from 'node:os';
import { shown } from '../../dataweave/library/differences.ts';
import { sizeOf } from '../../dataweave/library/modules/asserts.ts';
import { toNumber } from '../../dataweave/runtime/coerce.ts';
import { compare } from '../../dataweave/runtime/compare.ts';
import { force } from '../../dataweave/runtime/force.ts';
import { MULE_4_VERSION } from '../../engine/bindings/app-bindings.ts';
import { messageValue } from '../../engine/message.ts';
import { mediaTypeOf, toText } from '../../formats/index.ts';
import { add, subtract } from '../../values/arithmetic.ts';
import { Binary } from '../../values/binary.ts';
import { decodeText } from '../../values/charset.ts';
import { DataError } from '../../values/data-error.ts';
import { isNumber } from '../../values/decimal.ts';
import { MediaType } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import type { Data, Value } from '../../values/value.ts';
import { asMatcher, equalTo, Matcher, onValue, parsed, textOf } from '../matcher.ts';
import { Session } from '../session.ts';
import type { AppContext } from '../suite.ts';
import { labelled } from './event.ts';

/** Each takes as many arguments as it declares, and more only if it gives them defaults. */
type Functions = Record<string, (...args: Value[]) => Data>;

const MOST_OPTIONAL = new Map(Object.entries({ getResourceAsString: 1, queueSize: 1, createMessage: 3 }));
const OS_NAMES: Record<string, string> = { Darwin: 'Mac OS X', Windows_NT: 'Windows' };

function onText(expectation: string, test: (text: string) => boolean): Matcher {
  return new Matcher(expectation, (data) => {
    const text = textOf(data);
    if (text !== undefined && test(text)) return true;
    // A JSON string is also the text inside its quotes.
    const value = text?.startsWith('"') ? parsed(data) : null;
    return typeof value === 'string' && test(value);
  });
}

function textMatcher(
  relation: string,
  test: (text: string, part: string) => boolean,
): (part: Value) => Matcher {
  return (part) => onText(`text ${relation} ${shown(part)}`, (text) => test(text, toText(part)));
}

function ordered(relation: string, accepts: (order: number) => boolean): (bound: Value) => Matcher {
  return (bound) =>
    onValue(
      `a value ${relation} ${shown(bound)}`,
      (value) => value !== null && accepts(compare(value, bound)),
    );
}

function listed(list: Value): readonly Value[] {
  if (isArray(list)) return itemsOf(list);
  throw new DataError(`Expected an array, but got ${shown(list)}`);
}

function allOf(...wanted: Value[]): Matcher {
  const matchers = wanted.map(asMatcher);
  return new Matcher(
    `(${matchers.join(' and ')})`,
    (data) => matchers.every(({ matches }) => matches(data)),
    (data) =>
      matchers.flatMap((part) => (part.matches(data) ? [] : [`It is not ${part}`, ...part.explain(data)])),
  );
}

function anyOf(...wanted: Value[]): Matcher {
  const matchers = wanted.map(asMatcher);
  return new Matcher(`(${matchers.join(' or ')})`, (data) => matchers.some(({ matches }) => matches(data)));
}

function having(what: string, partsOf: (value: Value) => readonly Value[]): (wanted: Value) => Matcher {
  return (wanted) => {
    const matcher = asMatcher(wanted);
    return onValue(`${what} ${matcher}`, (value) => partsOf(value).some((part) => matcher.matches(part)));
  };
}

function containsInOrder(text: string, parts: readonly Value[]): boolean {
  let from = 0;
  return parts.every((part) => {
    const index = text.indexOf(toText(part), from);
    from = index + toText(part).length;
    return index >= 0;
  });
}

const squeezed = (text: string): string => text.trim().replace(/\s+/g, ' ');
const encodingOf = (data: Data): string => mediaTypeOf(data).charset ?? 'UTF-8';

const MATCHERS: Functions = {
  nullValue: () => new Matcher('null', isNull),
  notNullValue: () => new Matcher('not null', (data) => !isNull(data)),
  equalTo,
  not: (wanted) => new Matcher(`not ${asMatcher(wanted)}`, (data) => !asMatcher(wanted).matches(data)),
  both: (first, second) => allOf(first, second),
  either: (first, second) => anyOf(first, second),
  allOf: (list) => allOf(...listed(list)),
  anyOf: (list) => anyOf(...listed(list)),
  withMediaType: (wanted) =>
    new Matcher(
      `the media type ${toText(wanted)}`,
      (data) => mediaTypeOf(data).essence === MediaType.parse(toText(wanted)).essence,
      (data) => [`Its media type is ${mediaTypeOf(data).essence}`],
    ),
  withEncoding: (wanted) =>
    new Matcher(
      `the encoding ${toText(wanted)}`,
      (data) => encodingOf(data).toLowerCase() === toText(wanted).toLowerCase(),
      (data) => [`Its encoding is ${encodingOf(data)}`],
    ),
  containsString: textMatcher('that contains', (text, part) => text.includes(part)),
  startsWith: textMatcher('that starts with', (text, part) => text.startsWith(part)),
  endsWith: textMatcher('that ends with', (text, part) => text.endsWith(part)),
  equalToIgnoringCase: textMatcher(
    'that in any case is',
    (text, other) => text.toLowerCase() === other.toLowerCase(),
  ),
  equalToIgnoringWhiteSpace: textMatcher(
    'that in any spacing is',
    (text, other) => squeezed(text) === squeezed(other),
  ),
  stringContainsInOrder: (parts) =>
    onText(`text that contains, in order, ${shown(parts)}`, (text) => containsInOrder(text, listed(parts))),
  isEmptyString: () => onText('empty text', (text) => text === ''),
  isEmptyOrNullString: () =>
    anyOf(
      onText('empty text', (text) => text === ''),
      new Matcher('null', isNull),
    ),
  greaterThan: ordered('greater than', (order) => order > 0),
  greaterThanOrEqualTo: ordered('of at least', (order) => order >= 0),
  lessThan: ordered('less than', (order) => order < 0),
  lessThanOrEqualTo: ordered('of at most', (order) => order <= 0),
  closeTo(middle, delta) {
    const [low, high] = [subtract, add].map((move) => move(toNumber(middle), toNumber(delta)));
    return onValue(
      `a number within ${shown(delta)} of ${shown(middle)}`,
      (value) => isNumber(value) && compare(value, low!) >= 0 && compare(value, high!) <= 0,
    );
  },
  everyItem(wanted) {
    const matcher = asMatcher(wanted);
    return onValue(
      `an array whose every item is ${matcher}`,
      (value) => isArray(value) && itemsOf(value).every((item) => matcher.matches(item)),
    );
  },
  hasItem: having('an array with the item', (value) => (isArray(value) ? itemsOf(value) : [])),
  hasKey: having('an object with the key', (value) => (value instanceof DwObject ? value.shape.names : [])),
  hasValue: having('an object with the value', (value) => (value instanceof DwObject ? value.values : [])),
  hasSize: having('a size of', (value) => [sizeOf(value) ?? []].flat()),
  isEmpty: () => onValue('an empty collection', (value) => sizeOf(value) === 0),
};

/** A document need not be parsed, or even be sound, to tell that it is there. */
function isNull(data: Data): boolean {
  const text = textOf(data);
  return (text === undefined || text.trim() === 'null') && parsed(data) === null;
}

function tools({ project, runtime }: AppContext): Functions {
  function resource(path: Value): Binary {
    const bytes = project.resource(toText(path));
    if (bytes) return Binary.of(bytes);
    throw new DataError(`The app has no resource "${toText(path)}"`);
  }
  const typed = (value: Value, mimeType: Value): Data =>
    mimeType === null ? value : labelled(value, MediaType.parse(toText(mimeType)), undefined);
  return {
    getResourceAsStream: resource,
    getResourceAsReusableStream: resource,
    getResourceAsByteArray: resource,
    getResourceAsString: (path, encoding = 'UTF-8') => decodeText(resource(path).bytes(), toText(encoding)),
    queueSize: (name = '') => runtime.service(Session).current.queue(toText(name ?? '')).items.length,
    createMessage(payload, ...rest) {
      const [mimeType = null, attributes = null, attributesType = null] =
        rest.length > 1 ? rest : [null, ...rest];
      return messageValue({
        payload: typed(payload, mimeType),
        attributes: typed(attributes, attributesType),
      });
    },
  };
}

/** How the version of Mule that Hinny reports stands to another. */
function orderOfVersion(other: Value): number {
  return MULE_4_VERSION.localeCompare(toText(other), 'en', { numeric: true });
}

const CONDITIONS: Functions = {
  osEqualTo: (name) =>
    toText(name)
      .toLowerCase()
      .startsWith((OS_NAMES[type()] ?? type()).toLowerCase()),
  muleVersionPriorTo: (version) => orderOfVersion(version) < 0,
  muleVersionEqualTo: (version) => orderOfVersion(version) === 0,
  muleVersionNewerThan: (version) => orderOfVersion(version) > 0,
};

export function addFunctions(context: AppContext): void {
  const modules = { MunitTools: { ...MATCHERS, ...tools(context) }, Munit: CONDITIONS };
  for (const [module, functions] of Object.entries(modules)) {
    for (const [name, body] of Object.entries(functions)) {
      context.runtime.scriptFunctions.set(`${module}::${name}`, {
        minArguments: body.length,
        maxArguments: body.length + (MOST_OPTIONAL.get(name) ?? 0),
        call: (_, args) => body(...args.map((argument) => force(argument))),
      });
    }
  }
}
