import { Sequence } from '../../values/sequence.ts';
import { drain } from '../../values/spool.ts';
import { finish } from '../../values/steps.ts';
import type { Value } from '../../values/value.ts';
import { keepsItsItems } from '../runtime/lists.ts';
import type { Code } from './code.ts';
import type { Program } from './program.ts';

function settled(value: Value): Value {
  return value instanceof Sequence && !keepsItsItems(value) ? finish(drain(value)) : value;
}

/**
 * For a value that gets a name, and so may be read twice. A lazy array is computed again on each pass,
 * which must not repeat a `uuid()` or a `log`.
 */
export function emitSettled(program: Program, emit: () => Code): Code {
  const before = program.effectCount;
  const code = emit();
  return program.effectCount > before ? program.call(settled, code) : code;
}
