import { andThen } from '../../values/maybe-promise.ts';
import { constant, type Dynamic } from '../expression.ts';
import { MuleError } from '../mule-error.ts';
import { ConfigError } from './element.ts';

const MAX_KEPT = 100;

/** Costly work on a setting, such as compiling a schema: done at load if it can be, or else once for each value. */
export function prepared<T>(setting: Dynamic<string>, prepare: (text: string) => T): Dynamic<T> {
  if (setting.constant !== undefined) {
    try {
      return constant(prepare(setting.constant));
    } catch (error) {
      throw error instanceof MuleError ? new ConfigError(error.message) : error;
    }
  }
  const kept = new Map<string, T>();
  return (event) =>
    andThen(setting(event), (text) => {
      if (!kept.has(text)) kept.set(text, prepare(text));
      if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!);
      return kept.get(text)!;
    });
}
