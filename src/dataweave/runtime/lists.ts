// `[head ~ tail]`, to build an array and to take one apart.
import { type Cursor, cursorOf, itemsOf, Sequence } from '../../values/sequence.ts';
import { StoredSequence } from '../../values/stored-sequence.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { coerce } from './coerce.ts';
import { StepCounter } from './runaway.ts';
import { sliceOf, View } from './views.ts';

/** Its tail is computed when it is reached, so the array may be endless. */
class Linked extends Sequence {
  readonly head: readonly Value[];
  private pending: (() => Value) | DwArray;

  constructor(head: readonly Value[], tail: () => Value) {
    super();
    this.head = head;
    this.pending = tail;
  }

  get tail(): DwArray {
    if (typeof this.pending === 'function') this.pending = coerce(this.pending(), 'Array') as DwArray;
    return this.pending;
  }

  protected start(): Cursor {
    let link: Linked | undefined = this;
    let cursor = cursorOf(this.head);
    const counter = new StepCounter('recursion');
    return {
      next() {
        let item = cursor.next();
        while (item === undefined && link) {
          counter.step();
          const tail: DwArray = link.tail;
          link = tail instanceof Linked ? tail : undefined;
          cursor = cursorOf(link ? link.head : tail);
          item = cursor.next();
        }
        return item;
      },
    };
  }
}

export function linked(head: readonly Value[], tail: () => Value): DwArray {
  return new Linked(head, tail);
}

/** Whether a pass over the array runs none of the script's code twice. */
export function keepsItsItems(array: Sequence): boolean {
  return array instanceof Linked || array instanceof StoredSequence || array.knownLength !== undefined;
}

export function headAndTail(array: DwArray): [head: Value, tail: DwArray] | undefined {
  if (array instanceof Linked && array.head.length === 1) return [array.head[0]!, array.tail];
  const items = array instanceof View ? array : itemsOf(array);
  const head = cursorOf(items).next();
  return head === undefined ? undefined : [head, sliceOf(items, 1, Infinity)];
}
