import { compileTarget } from '../../mel/compile.ts';
import { scopedName } from '../../mel/evaluators.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import type { Data } from '../../values/value.ts';
import { melHost } from '../bindings/mel-bindings.ts';
import type { MuleEvent } from '../event.ts';
import { setProperty } from '../message-properties.ts';
import type { ValueType } from './types.ts';

export type Store = (event: MuleEvent, data: Data) => MaybePromise<unknown>;

/** Mule 3's `target`. */
export const enricherTarget: ValueType<Store> = {
  label: 'place to write to, such as #[flowVars.name]',
  parse(written, context) {
    const place = written.trim().replace(/^#\[(.*)\]$/s, '$1');
    const [, evaluator, argument] = /^\s*(variable|header):(.*)$/s.exec(place) ?? [];
    if (evaluator) {
      const [scope, name] = scopedName(evaluator === 'variable' ? `invocation:${argument}` : argument!);
      return (event, data) => setProperty(event, scope, name.trim(), data);
    }
    const { call } = compileTarget(place, melHost(context));
    return (event, data) => call(event, [data]);
  },
};
