import type { MuleEvent } from '../../engine/event.ts';
import { ConfigError } from '../../engine/spec/element.ts';
import type { ValueType } from '../../engine/spec/types.ts';
import { type MaybePromise, then } from '../../values/maybe-promise.ts';
import type { Data } from '../../values/value.ts';

type Target = (event: MuleEvent, result: Data) => MaybePromise<void>;

const RESULT = 'hinnyDatabaseResult';

/** A place that MEL can assign to, such as `#[flowVars.rows]`. */
export const enricherTarget: ValueType<Target> = {
  label: 'expression to assign to',
  parse(text, context) {
    const place = /^\s*#\[(.*)\]\s*$/s.exec(text)?.[1];
    if (place === undefined)
      throw new ConfigError('"target" must be an expression, such as #[flowVars.rows]');
    const variable = /^variable:(.*)$/.exec(place)?.[1];
    if (variable) return (event, result) => event.setVariable(variable, result);
    const assignment = context.template(`#[${place} = flowVars.${RESULT}]`);
    return (event, result) => {
      event.setVariable(RESULT, result);
      return then(assignment.run(event), () => event.setVariable(RESULT, undefined));
    };
  },
};
