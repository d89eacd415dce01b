// The elements in which apps list headers and parameters.
import { constant, type Dynamic, runForText } from '../../engine/expression.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { required } from '../../engine/spec/fields.ts';
import { textExpression } from '../../engine/spec/types.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
import { type Pairs, pairsExpression } from './pairs.ts';

/** An element that gives one header or parameter. */
export function pairElement(name: string, nameAttribute: string): ElementSpec<Dynamic<Pairs>> {
  return defineElement({
    name,
    summary: 'One name and its value.',
    fields: { [nameAttribute]: required(textExpression), value: required(textExpression) },
    create:
      (settings): Dynamic<Pairs> =>
      (event) =>
        andThen(
          all([runForText(settings[nameAttribute]!, event), runForText(settings.value, event)]),
          ([key, value]) => (value === null ? [] : [[`${key}`, value]]),
        ),
  });
}

/** An element whose expression gives any number of them. */
export function pairsElement(name: string): ElementSpec<Dynamic<Pairs>> {
  return defineElement({
    name,
    summary: 'Names and values from a map.',
    fields: { expression: required(pairsExpression) },
    create: ({ expression }) => expression,
  });
}

/** As Mule 3's builders spell them. */
export const HEADER_ELEMENTS = [pairElement('http:header', 'headerName'), pairsElement('http:headers')];

export function joinedPairs(lists: readonly Dynamic<Pairs>[]): Dynamic<Pairs> {
  if (lists.length === 0) return constant([]);
  return (event) => andThen(all(lists.map((list) => list(event))), (results) => results.flat());
}
