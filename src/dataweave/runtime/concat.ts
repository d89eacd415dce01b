import { type Cursor, cursorOf, itemsOf, Sequence } from '../../values/sequence.ts';
import type { DwArray } from '../../values/value.ts';
import { GrowingArray, MAX_COPIED_ITEMS, View } from './views.ts';

const MAX_CHAINED = 16;

export function concatArrays(left: DwArray, right: DwArray): DwArray {
  if (right instanceof GrowingArray && lengthOf(left) < right.knownLength) return right.after(itemsOf(left));
  if (left instanceof GrowingArray) return left.plus(itemsOf(right));
  if ((left instanceof Sequence && !(left instanceof View)) || lengthOf(right) === Infinity) {
    const parts = [left, right].flatMap((array) => (array instanceof Chained ? array.parts : [array]));
    if (parts.length <= MAX_CHAINED) return new Chained(parts);
  }
  const items = itemsOf(left);
  if (items.length === 0) return right;
  const joined = items.concat(itemsOf(right));
  return joined.length > MAX_COPIED_ITEMS ? GrowingArray.of(joined) : joined;
}

/** `Infinity`, if only a pass would tell. */
function lengthOf(array: DwArray): number {
  return array instanceof Sequence ? (array.knownLength ?? Infinity) : array.length;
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
