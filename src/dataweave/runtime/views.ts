// Arrays that share their items with others, so that a step of a reduction or a recursion does not copy them.
import { type Cursor, Sequence } from '../../values/sequence.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { RuntimeError } from './runtime-error.ts';

/** Up to this size, a copy is cheaper than sharing. */
export const MAX_COPIED_ITEMS = 48;

/** Stops a recursion that adds to an array without end, before it takes all memory. */
const MAX_GROWN = 10_000_000;

/** An array whose items are in memory, in buffers that it does not own. */
export abstract class View extends Sequence {
  abstract override get knownLength(): number;

  /** The index must be within the array. */
  abstract at(index: number): Value;

  protected start(): Cursor {
    const length = this.knownLength;
    let index = 0;
    return { next: () => (index < length ? this.at(index++) : undefined) };
  }
}

/**
 * Later arrays extend its buffers in place, at either end. The last item stays outside them until another
 * follows it, so that it can be replaced, as in `all[0 to -2] << merged`.
 */
export class GrowingArray extends View {
  /** Items put in front, the latest last. */
  private readonly front: Value[];
  readonly frontLength: number;
  readonly back: Value[];
  readonly backLength: number;
  readonly last: Value | undefined;

  private constructor(front: Value[], frontLength: number, back: Value[], backLength: number, last?: Value) {
    super();
    this.front = front;
    this.frontLength = frontLength;
    this.back = back;
    this.backLength = backLength;
    this.last = last;
  }

  /** It takes the items over. */
  static of(items: Value[]): GrowingArray {
    const last = items.pop();
    return new GrowingArray([], 0, items, items.length, last);
  }

  get knownLength(): number {
    return this.frontLength + this.backLength + (this.last === undefined ? 0 : 1);
  }

  at(index: number): Value {
    const inBack = index - this.frontLength;
    if (inBack < 0) return this.front[-inBack - 1]!;
    return inBack < this.backLength ? this.back[inBack]! : this.last!;
  }

  plus(items: readonly Value[]): GrowingArray {
    if (items.length === 0) return this;
    const back = this.extensible(this.back, this.backLength, items.length);
    if (this.last !== undefined) back.push(this.last);
    for (let index = 0; index < items.length - 1; index++) back.push(items[index]!);
    return new GrowingArray(this.front, this.frontLength, back, back.length, items.at(-1));
  }

  after(items: readonly Value[]): GrowingArray {
    const front = this.extensible(this.front, this.frontLength, items.length);
    for (const item of items.toReversed()) front.push(item);
    return new GrowingArray(front, front.length, this.back, this.backLength, this.last);
  }

  withoutLast(): GrowingArray | undefined {
    if (this.last === undefined) return undefined;
    return new GrowingArray(this.front, this.frontLength, this.back, this.backLength);
  }

  /** A copy, if another array has already extended the buffer. */
  private extensible(buffer: Value[], used: number, added: number): Value[] {
    if (this.knownLength + added > MAX_GROWN) {
      throw new RuntimeError(`An array that is built by adding to it may have at most ${MAX_GROWN} items`);
    }
    return buffer.length === used ? buffer : buffer.slice(0, used);
  }
}

class Slice extends View {
  readonly whole: readonly Value[] | View;
  readonly from: number;
  private readonly length: number;

  constructor(whole: readonly Value[] | View, from: number, until: number) {
    super();
    this.whole = whole;
    this.from = from;
    this.length = until - from;
  }

  get knownLength(): number {
    return this.length;
  }

  at(index: number): Value {
    return this.whole.at(this.from + index)!;
  }
}

/** The items from `start` up to, but not including, `end`. Neither may be negative. */
export function sliceOf(array: readonly Value[] | View, start: number, end: number): DwArray {
  const length = array instanceof View ? array.knownLength : array.length;
  const until = Math.min(end, length);
  const count = Math.max(until - start, 0);
  // A small part is copied, so that it does not keep the whole in memory.
  if (count <= MAX_COPIED_ITEMS || count < length / 2) {
    if (!(array instanceof View)) return array.slice(start, until);
    return Array.from({ length: count }, (_, index) => array.at(start + index)!);
  }
  if (array instanceof Slice) return new Slice(array.whole, array.from + start, array.from + until);
  const dropsLast = array instanceof GrowingArray && start === 0 && until === length - 1;
  return (dropsLast && array.withoutLast()) || new Slice(array, start, until);
}
