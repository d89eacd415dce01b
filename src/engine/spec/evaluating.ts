import { all, andThen } from '../../values/maybe-promise.ts';
import { MuleEvent } from '../event.ts';
import { constant, type Dynamic } from '../expression.ts';
import { Run } from '../run.ts';

/** Settings with each `Dynamic` replaced by its value. */
export type Evaluated<S> = { [K in keyof S]: ValueOf<S[K]> };
type ValueOf<T> = T extends Dynamic<infer V> ? V : T;

/** Works out all of an element's settings for an event: once and for all, if none is an expression. */
export function evaluating<S extends object>(settings: S): Dynamic<Evaluated<S>> {
  // It has every key from the start, since adding one to a copy is slow.
  const template: Record<string, unknown> = {};
  const varyingKeys: string[] = [];
  const varying: Dynamic<unknown>[] = [];
  for (const [key, setting] of Object.entries(settings)) {
    template[key] = typeof setting === 'function' ? setting.constant : setting;
    if (typeof setting !== 'function' || 'constant' in setting) continue;
    varyingKeys.push(key);
    varying.push(setting);
  }
  if (varying.length === 0) return constant(template as Evaluated<S>);

  function filledIn(values: readonly unknown[]): Evaluated<S> {
    const result = { ...template };
    for (let index = 0; index < values.length; index++) result[varyingKeys[index]!] = values[index];
    return result as Evaluated<S>;
  }
  return (event) => andThen(all(varying.map((setting) => setting(event))), filledIn);
}

/** For the settings of a source, which are worked out before there is any message. */
export function blankEvent(): MuleEvent {
  return new MuleEvent(new Run(''));
}
