import { readData } from '../formats/index.ts';
import { DataObject } from '../values/data-object.ts';
import type { Data } from '../values/value.ts';
import { selectField } from './runtime/select.ts';
import type { Bindings } from './script.ts';

export const STANDALONE_NAMES: readonly string[] = ['payload', 'vars', 'attributes'];

export const NO_INPUTS: Bindings = { binding: () => null, variable: () => undefined };

/** Bindings for a script that runs outside a flow. An input that is not given is null. */
export function namedInputs(inputs: ReadonlyMap<string, Data>): Bindings {
  return {
    binding: (name) => inputs.get(name) ?? null,
    variable(name) {
      const variables = readData(inputs.get('vars') ?? null);
      return variables instanceof DataObject ? variables.dataOf(name) : selectField(variables, name);
    },
  };
}
