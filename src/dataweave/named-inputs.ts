import { readData } from '../formats/index.ts';
import type { Data } from '../values/value.ts';
import { selectData } from './runtime/metadata.ts';
import type { Bindings } from './script.ts';

/** Bindings for a script that runs outside a flow. An input that is not given is null. */
export function namedInputs(inputs: ReadonlyMap<string, Data>): Bindings {
  return {
    binding: (name) => inputs.get(name) ?? null,
    variable: (name) => selectData(readData(inputs.get('vars') ?? null), name) ?? undefined,
  };
}
