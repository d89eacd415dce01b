import { setImmediate } from 'node:timers/promises';
import type { MaybePromise } from './maybe-promise.ts';
import type { Cursor } from './sequence.ts';
import type { Value } from './value.ts';

const ITEMS_BETWEEN_PAUSES = 500;

/** Visits the items one after another: synchronously while it can, but letting timers and sockets have turns. */
export function forEachInTurn(
  cursor: Cursor,
  visit: (item: Value) => MaybePromise<void>,
): MaybePromise<void> {
  let count = 0;

  /** Returns what has to be waited for, or nothing at the end. */
  function advance(): Promise<void> | undefined {
    for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
      const result = visit(item);
      if (++count % ITEMS_BETWEEN_PAUSES === 0) return Promise.resolve(result).then(() => setImmediate());
      if (result instanceof Promise) return result;
    }
    return undefined;
  }

  async function resume(first: Promise<void>): Promise<void> {
    for (let waiting: Promise<void> | undefined = first; waiting; waiting = advance()) await waiting;
  }

  const waiting = advance();
  return waiting && resume(waiting);
}
