// Headers and parameters, between the wire and the values that scripts see.
import type { Dynamic } from '../../engine/expression.ts';
import { bareExpression, mapped, type ValueType } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';

/** A name may occur more than once. */
export type Pairs = readonly (readonly [name: string, value: string])[];

/** An expression that gives an object. */
export const pairsExpression: ValueType<Dynamic<Pairs>> = mapped(
  bareExpression,
  (compiled) => (event) => andThen(compiled.evaluate(event), pairsOf),
);

function pairsOf(given: Value): Pairs {
  const object = untag(given);
  if (object === null) return [];
  if (!(object instanceof DwObject)) throw new DataError('Headers and parameters must be given as an object');
  return object.entries().flatMap(([name, value]) => pairsNamed(name, value));
}

/** None for null, and one for each item of an array. */
export function pairsNamed(name: string, value: Data): Pairs {
  const items: readonly Data[] = isArray(value) ? itemsOf(value) : [value];
  return items.filter((item) => item !== null).map((item) => [name, toText(item)] as const);
}

export function findHeader(headers: Pairs, lowerCaseName: string): string | undefined {
  return headers.findLast(([name]) => name.toLowerCase() === lowerCaseName)?.[1];
}

export function withoutHeader(headers: Pairs, lowerCaseName: string): Pairs[number][] {
  return headers.filter(([name]) => name.toLowerCase() !== lowerCaseName);
}

/** The defaults that the others do not replace, then the others. */
export function withDefaults(defaults: Pairs, headers: Pairs): Pairs {
  if (defaults.length === 0) return headers;
  if (headers.length === 0) return defaults;
  return [...defaults.filter(([name]) => findHeader(headers, name.toLowerCase()) === undefined), ...headers];
}

/** Those that describe one connection, which a flow that copies headers must not pass on to another. */
const HOP_HEADERS = new Set([
  'connection',
  'content-length',
  'expect',
  'keep-alive',
  'transfer-encoding',
  'upgrade',
]);

/** Names and values in turn. A value cannot end its line, and text beyond ASCII travels as UTF-8. */
export function wireHeaders(headers: Pairs): string[] {
  const flat: string[] = [];
  for (const [name, value] of headers) {
    if (HOP_HEADERS.has(name.toLowerCase())) continue;
    flat.push(wireToken(name, 'the name of a header'), wireText(value));
  }
  return flat;
}

export function wireToken(text: string, role: string): string {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(text)) return text;
  throw new DataError(`${JSON.stringify(text)} cannot be ${role}`);
}

export function wireText(text: string): string {
  return /^[ -~]*$/.test(text) ? text : Buffer.from(text.replace(/\p{Cc}+/gu, ' ')).toString('latin1');
}

/** From names and values in turn. Names are in lower case, and match in any case. */
export function headersValue(flat: readonly string[]): DwObject {
  const names: string[] = [];
  const values: string[] = [];
  for (let index = 0; index < flat.length; index += 2) {
    names.push(flat[index]!.toLowerCase());
    values.push(flat[index + 1]!);
  }
  return new DwObject(Shape.of(names, true), values);
}

export function queryValue(query: string): DwObject {
  if (query === '') return EMPTY_OBJECT;
  const parameters = new URLSearchParams(query);
  return new DwObject(Shape.of([...parameters.keys()]), [...parameters.values()]);
}
