// How two values differ, in words for the author of a failed test.
import { Binary } from '../../values/binary.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { Opaque, type Value } from '../../values/value.ts';
import { toText } from '../runtime/coerce.ts';
import { write } from './core/io.ts';
import { diff } from './modules/diff.ts';

const LONGEST_SHOWN = 400;
const MOST_DIFFERENCES = 12;
const TEXT_CONTEXT = 30;

/** One line, cut short if it is long. */
export function shown(value: Value): string {
  const text = spelled(untag(value));
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

function spelled(value: Value): string {
  if (value instanceof Binary) return `${JSON.stringify(toText(value))} as Binary`;
  if (value instanceof Opaque) return value.toString();
  return toText(write(value)).replace(/\n\s*/g, ' ');
}

/** As `dw::util::Diff` has it: the order of keys counts, unless `unordered`. */
export function isSame(actual: Value, expected: Value, unordered = false): boolean {
  return diff(actual, expected, objectOf({ unordered })).get('matches') === true;
}

/** A line for each place inside the values where they part. */
export function differences(actual: Value, expected: Value, unordered = false): string[] {
  const lines: string[] = [];
  for (const line of walk(untag(actual), untag(expected), '', unordered)) {
    if (lines.length === MOST_DIFFERENCES) return [...lines, '… and more'];
    lines.push(line);
  }
  return lines;
}

function* walk(actual: Value, expected: Value, path: string, unordered: boolean): Generator<string> {
  if (isSame(actual, expected, unordered)) return;
  const place = path === '' ? '' : `at ${path}: `;
  if (typeof actual === 'string' && typeof expected === 'string' && expected.length > 2 * TEXT_CONTEXT) {
    yield place + textDifference(actual, expected);
    return;
  }
  const areAlike = isArray(actual)
    ? isArray(expected)
    : actual instanceof DwObject && expected instanceof DwObject;
  if (!areAlike) {
    if (path !== '') yield `${place}expected ${shown(expected)}, but was ${shown(actual)}`;
    return;
  }
  const [found, wanted] = [partsOf(actual), partsOf(expected)];
  let partsAgree = found.size === wanted.size;
  for (const [step, part] of wanted) {
    const own = found.get(step);
    partsAgree &&= own !== undefined && isSame(own, part, unordered);
    if (own === undefined) yield `at ${path}${step}: expected ${shown(part)}, but there is nothing`;
    else yield* walk(own, part, path + step, unordered);
  }
  for (const [step, part] of found) {
    if (!wanted.has(step)) yield `at ${path}${step}: expected nothing, but was ${shown(part)}`;
  }
  if (partsAgree)
    yield `${place}the values agree, but not the order of the keys, or their attributes or namespaces`;
}

/** By the selector that leads to each. */
function partsOf(value: Value): Map<string, Value> {
  if (isArray(value)) return new Map(itemsOf(value).map((item, index) => [`[${index}]`, untag(item)]));
  const counts = new Map<string, number>();
  return new Map(
    (value as DwObject).entries().map(([name, field]) => {
      const earlier = counts.get(name) ?? 0;
      counts.set(name, earlier + 1);
      return [earlier === 0 ? `.${name}` : `.*${name}[${earlier}]`, untag(field)];
    }),
  );
}

function textDifference(actual: string, expected: string): string {
  let index = 0;
  while (actual[index] === expected[index]) index++;
  const around = (text: string): string =>
    JSON.stringify(text.slice(Math.max(index - TEXT_CONTEXT, 0), index + TEXT_CONTEXT));
  return `from character ${index + 1}, expected …${around(expected)}…, but was …${around(actual)}…`;
}
