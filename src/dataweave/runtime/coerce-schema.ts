// Reads the properties in `as Type {…}`.
import { DataError } from '../../values/data-error.ts';
import { Key } from '../../values/key.ts';
import type { DwObject } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';

export type Schema = DwObject | undefined;

/** A property that is null or empty has no effect. */
export function property(schema: Schema, name: string): string | undefined {
  const value = untag(schema?.get(name) ?? null);
  if (value === null || value === '') return undefined;
  return value instanceof Key ? value.name : `${value}`;
}

/** A property with a fixed set of values, in any letter case. */
export function choice<T extends string>(schema: Schema, name: string, choices: readonly T[]): T | undefined {
  const text = property(schema, name);
  if (text === undefined) return undefined;
  const chosen = choices.find((known) => known === text || known.toLowerCase() === text.toLowerCase());
  if (chosen === undefined) throw new DataError(`\`${name}\` is "${text}", not one of ${choices.join(', ')}`);
  return chosen;
}
