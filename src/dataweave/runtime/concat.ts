import { DataError } from '../../values/data-error.ts';
import { type Cursor, cursorOf, itemsOf, Sequence } from '../../values/sequence.ts';
import type { DwArray, Value } from '../../values/value.ts';

/** Below this size, a copy is cheaper than sharing. */
const MAX_COPIED = 48;
const MAX_CHAINED = 16;

/** Stops a recursion that adds to an array without end, before it takes all memory. */
const MAX_GROWN = 10_000_000;

/** Where a growing array's items are kept. */
export interface SharedItems {
  readonly back: Value[];
  /** Items put in front, the latest last. */
  readonly front: Value[];
}

/**
 * A view of buffers that later arrays extend in place, so that adding to either end of an
 * accumulator does not copy it.
 */
export class GrowingArray extends Sequence {
  readonly shared: SharedItems;
  readonly frontLength: number;
  readonly backLength: number;

  constructor(shared: SharedItems) {
    super();
    this.shared = shared;
    this.frontLength = shared.front.length;
    this.backLength = shared.back.length;
  }

  override get knownLength(): number {
    return this.frontLength + this.backLength;
  }

  at(index: number): Value {
    const { front, back } = this.shared;
    return index < this.frontLength ? front[this.frontLength - 1 - index]! : back[index - this.frontLength]!;
  }

  plus(items: readonly Value[]): GrowingArray {
    const shared = this.extensibleBy(items.length);
    for (const item of items) shared.back.push(item);
    return new GrowingArray(shared);
  }

  after(items: readonly Value[]): GrowingArray {
    const shared = this.extensibleBy(items.length);
    for (const item of items.toReversed()) shared.front.push(item);
    return new GrowingArray(shared);
  }

  /** A copy, if another array has already extended the buffers. */
  private extensibleBy(count: number): SharedItems {
    if (this.knownLength + count > MAX_GROWN) {
      throw new DataError(`An array that is built by adding to it may have at most ${MAX_GROWN} items`);
    }
    const { front, back } = this.shared;
    if (front.length + back.length === this.knownLength) return this.shared;
    return { front: front.slice(0, this.frontLength), back: back.slice(0, this.backLength) };
  }

  protected start(): Cursor {
    const length = this.knownLength;
    let index = 0;
    return { next: () => (index < length ? this.at(index++) : undefined) };
  }
}

export function concatArrays(left: DwArray, right: DwArray): DwArray {
  if (left instanceof GrowingArray) return left.plus(itemsOf(right));
  if (right instanceof GrowingArray && Array.isArray(left)) return right.after(left);
  const isStreamed =
    left instanceof Sequence || (right instanceof Sequence && right.knownLength === undefined);
  const parts = isStreamed
    ? [left, right].flatMap((array) => (array instanceof Chained ? array.parts : [array]))
    : [];
  if (isStreamed && parts.length <= MAX_CHAINED) return new Chained(parts);
  const items = itemsOf(left);
  if (items.length === 0) return right;
  const joined = items.concat(itemsOf(right));
  return joined.length > MAX_COPIED ? new GrowingArray({ front: [], back: joined }) : joined;
}

/** A few arrays, one after another, of which some are streams. None of them is itself a chain. */
class Chained extends Sequence {
  readonly parts: readonly DwArray[];

  constructor(parts: readonly DwArray[]) {
    super();
    this.parts = parts;
  }

  protected start(): Cursor {
    let next = 0;
    return concatenated(() => this.parts[next++]);
  }
}

/** One pass over each of the arrays that `nextPart` gives. */
export function concatenated(nextPart: () => DwArray | undefined): Cursor {
  let part = cursorOf([]);
  return {
    next() {
      for (;;) {
        const item = part.next();
        if (item !== undefined) return item;
        const following = nextPart();
        if (following === undefined) return undefined;
        part = cursorOf(following);
      }
    },
  };
}
