import type { MuleEvent } from '../../engine/event.ts';
import { messageValue } from '../../engine/message.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { processors, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { bareExpression, integerFrom, text } from '../../engine/spec/types.ts';
import { forEachInTurn } from '../../values/for-each-in-turn.ts';
import { always, andThen, attempt, type MaybePromise } from '../../values/maybe-promise.ts';
import type { Value } from '../../values/value.ts';
import { type Collection, collectionOf } from './collection.ts';

export interface Loop {
  readonly body: Processor;
  readonly counterVariableName: string;
  readonly rootMessageVariableName: string;
}

/** Variables carry from item to item and out of the loop. After a failure, the item stays as the payload. */
export function runLoop(loop: Loop, collection: Collection, event: MuleEvent): MaybePromise<void> {
  const { body, counterVariableName, rootMessageVariableName } = loop;
  const { payload, attributes, vars: outerVariables } = event;
  event.setVariable(rootMessageVariableName, messageValue(event));
  let counter = 0;
  const { run } = event;
  const progress = { from: run.deferred, to: run.deferred };
  run.loops ??= new Set();
  // A transaction takes the finished items' work back with it.
  if (!event.transaction?.active) run.loops.add(progress);

  function visit(item: Value): MaybePromise<void> {
    progress.to = run.deferred;
    collection.load(event, item);
    event.halted = false;
    event.setVariable(counterVariableName, ++counter);
    return body(event);
  }
  function keepProgress(error: unknown): never {
    if (run.loops!.has(progress)) run.keepLoopProgress([progress]);
    throw error;
  }
  const visited = always(
    () => attempt(() => forEachInTurn(collection.cursor, visit), keepProgress),
    () => {
      run.loops!.delete(progress);
      for (const name of [counterVariableName, rootMessageVariableName]) {
        event.setVariable(name, outerVariables.get(name));
      }
    },
  );
  return andThen(visited, () => {
    event.payload = payload;
    event.attributes = attributes;
    event.halted = false;
  });
}

export const foreach: ElementSpec<Processor> = defineElement({
  name: 'foreach',
  summary: 'Runs its processors on each item of a collection, in order.',
  role: PROCESSOR,
  fields: {
    collection: withDefault(bareExpression, '#[payload]'),
    batchSize: withDefault(integerFrom(0), '1'),
    counterVariableName: withDefault(text, 'counter'),
    rootMessageVariableName: withDefault(text, 'rootMessage'),
    body: processors(),
  },
  create: (loop) => (event) =>
    andThen(collectionOf(loop.collection, event, loop.batchSize), (collection) =>
      runLoop(loop, collection, event),
    ),
});
