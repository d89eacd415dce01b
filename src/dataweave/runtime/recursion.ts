// Functions that call themselves.
import type { MaybePromise } from '../../values/maybe-promise.ts';
import type { Value } from '../../values/value.ts';
import type { Lambda } from './lambda.ts';
import { endless, StepCounter } from './runaway.ts';

/** A function that waits leaves the stack, so its depth has to be counted. */
const MAX_WAITING_DEPTH = 20_000;

/** What a function returns in place of calling itself last. */
export class TailCall {
  readonly args: readonly Value[];

  constructor(args: readonly Value[]) {
    this.args = args;
  }
}

type Step<Result> = ((...args: Value[]) => Result) & Pick<Lambda, 'defaults'>;

/** Runs tail calls in a loop, so that they need no stack. */
export function looped(step: Step<Value | TailCall>): Lambda {
  const lambda: Lambda = (...args) => {
    let result = step(...args);
    const counter = new StepCounter('recursion');
    while (result instanceof TailCall) {
      counter.step();
      result = step(...result.args);
    }
    return result;
  };
  return Object.assign(lambda, { defaults: step.defaults });
}

export function loopedWaiting(step: Step<MaybePromise<Value | TailCall>>): Step<Promise<Value>> {
  let depth = 0;
  const lambda = async (...args: Value[]): Promise<Value> => {
    if (depth === MAX_WAITING_DEPTH) {
      throw endless(`A recursion that waits may be at most ${MAX_WAITING_DEPTH} calls deep`);
    }
    depth++;
    try {
      let result = await step(...args);
      const counter = new StepCounter('recursion');
      while (result instanceof TailCall) {
        counter.step();
        result = await step(...result.args);
      }
      return result;
    } finally {
      depth--;
    }
  };
  return Object.assign(lambda, { defaults: step.defaults });
}
