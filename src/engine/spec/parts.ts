// The small elements that many components have among their children.
import { defineElement, type ElementSpec } from './element.ts';
import { children, required } from './fields.ts';
import { text, type ValueType } from './types.ts';

/** An element that only holds others. */
export function listElement<T>(
  name: string,
  item: ElementSpec<T> | readonly ElementSpec<T>[],
  summary: string = `A list of ${namesOf([item].flat())}.`,
): ElementSpec<T[]> {
  return defineElement({ name, summary, fields: { items: children(item) }, create: ({ items }) => items });
}

/** An element with a `key` and a `value`. */
export function pairElement<T>(
  name: string,
  type: ValueType<T>,
  summary: string,
): ElementSpec<readonly [key: string, value: T]> {
  return defineElement({
    name,
    summary,
    fields: { key: required(text), value: required(type) },
    create: ({ key, value }) => [key, value] as const,
  });
}

function namesOf(specs: readonly ElementSpec<unknown>[]): string {
  return specs.map(({ name }) => `\`${name}\``).join(' or ');
}
