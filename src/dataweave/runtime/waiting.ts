// The library calls lambdas synchronously, but a lambda that calls `lookup` or `readUrl` has to wait.
// So the library function is run again once the answers that it asked for are known.
import { types } from 'node:util';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import { EMPTY_OBJECT } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { force } from './force.ts';
import type { Lambda } from './lambda.ts';

type Work = (...args: Value[]) => Value;
type Answer = { readonly value: Value } | { readonly error: unknown };

/** These call their lambda once for each item, whatever it answers, so one trial run finds every question. */
const PER_ITEM = new Set(
  `map flatMap filter groupBy distinctBy orderBy mapObject pluck filterObject countBy sumBy maxBy minBy partition
   mapLeafValues mapString with`.split(/\s+/),
);

/** These go on to the next item for as long as their lambda gives this answer. */
const GOES_ON_WHILE = new Map(
  Object.entries({
    some: false,
    firstWith: false,
    indexWhere: false,
    every: true,
    takeWhile: true,
    dropWhile: true,
  }),
);

class Unanswered {}

function waits(value: Value): value is Lambda {
  return types.isAsyncFunction(value);
}

export function callWaiting(name: string, work: Work, ...args: Value[]): MaybePromise<Value> {
  if (!args.some(waits)) return work(...args);
  return name === 'reduce' && isArray(untag(args[0]!)) ? reduceWaiting(args) : replayed(name, work, args);
}

async function reduceWaiting([array, step]: Value[]): Promise<Value> {
  const items = itemsOf(untag(array!) as Value[]);
  const initial = (step as Lambda).defaults?.[1];
  let accumulator = initial ? await initial() : (items[0] ?? null);
  for (const item of initial ? items : items.slice(1))
    accumulator = await (step as Lambda)(item, accumulator);
  return accumulator;
}

async function replayed(name: string, work: Work, args: Value[]): Promise<Value> {
  const answers: Answer[] = [];
  const questions: (() => Value)[] = [];
  let isTrial = PER_ITEM.has(name);
  let asked = 0;
  const goesOn = GOES_ON_WHILE.get(name);
  const standIn =
    (lambda: Lambda): Lambda =>
    (...values) => {
      const answer = answers[asked++];
      if (answer && 'error' in answer) throw answer.error;
      if (answer) return answer.value;
      questions.push(() => lambda(...values));
      if (isTrial) return trialAnswer(name);
      // Each run looks twice as far ahead as the last, so all of them together take linear time.
      if (goesOn !== undefined && questions.length <= answers.length) return goesOn;
      throw new Unanswered();
    };
  const standIns = args.map((arg) => (waits(arg) ? standIn(arg) : arg));
  for (; ; isTrial = false) {
    asked = 0;
    try {
      const result = force(work(...standIns));
      if (questions.length === 0) return result;
    } catch (error) {
      // Looking ahead may meet a failure that the real answers stop short of.
      if (!(error instanceof Unanswered) && (goesOn === undefined || questions.length === 0)) throw error;
    }
    for (const question of questions.splice(0)) {
      try {
        const value = await question();
        answers.push({ value });
        if (goesOn !== undefined && value !== goesOn) break;
      } catch (error) {
        answers.push({ error });
        break;
      }
    }
  }
}

function trialAnswer(name: string): Value {
  if (name === 'mapObject') return EMPTY_OBJECT;
  if (name === 'flatMap') return [];
  return ['sumBy', 'maxBy', 'minBy'].includes(name) ? 0 : true;
}
