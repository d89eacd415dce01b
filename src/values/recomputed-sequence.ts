import { onDemand } from './on-demand.ts';
import { type Cursor, type FieldNames, Sequence } from './sequence.ts';
import type { Value } from './value.ts';

/** Holding the items costs about as much as this many passes that let go of them. */
const PASSES_BEFORE_KEEPING = 4;
/** Few scripts name an array so often, unless in a loop. */
const FURTHER_PASSES_BEFORE_KEEPING_LARGE = 8;
const MAX_CHEAP_PASS_ITEMS = 100;
const ITEMS_PER_HEAP_CHECK = 256;

const v8 = onDemand<typeof import('node:v8')>('node:v8');

/**
 * An array whose items are decoded or computed again on each pass, so that a pass needs no memory. One that
 * is passed over again and again is a table, and is kept: soon if it is of moderate size, otherwise later.
 */
export abstract class RecomputedSequence extends Sequence {
  private passes = 0;
  private itemsCounted = 0;
  private longestPass = 0;
  private hasTriedKeeping = false;

  protected abstract keepIfModerate(): void;

  override open(fields?: FieldNames): Cursor {
    if (this.isHeld || ++this.passes <= PASSES_BEFORE_KEEPING) return super.open(fields);
    if (this.passes === PASSES_BEFORE_KEEPING + 1) this.keepIfModerate();
    if (this.isReadInALoop()) this.keepIfRoom();
    return this.counted(super.open(fields));
  }

  /** Keeps the items, unless they would leave less than half of the heap free. */
  keepIfRoom(): void {
    if (this.hasTriedKeeping) return;
    this.hasTriedKeeping = true;
    let count = 0;
    this.keepWhile(() => ++count % ITEMS_PER_HEAP_CHECK !== 0 || isHeapHalfFree());
  }

  /** Keeps all the items, or none if one does not fit. */
  protected keepWhile(fits: (item: Value) => boolean): void {
    if (this.isHeld) return;
    const items: Value[] = [];
    try {
      const cursor = this.start();
      for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
        if (!fits(item)) return;
        items.push(item);
      }
    } catch {
      // The script may never reach the faulty item. If it does, it meets the fault then.
      return;
    }
    this.items = items;
  }

  private isReadInALoop(): boolean {
    const { longestPass, itemsCounted } = this;
    return (
      longestPass > MAX_CHEAP_PASS_ITEMS && itemsCounted >= longestPass * FURTHER_PASSES_BEFORE_KEEPING_LARGE
    );
  }

  private counted(cursor: Cursor): Cursor {
    let count = 0;
    return {
      next: () => {
        this.itemsCounted++;
        this.longestPass = Math.max(this.longestPass, ++count);
        return cursor.next();
      },
    };
  }
}

function isHeapHalfFree(): boolean {
  const { used_heap_size: used, heap_size_limit: limit } = v8().getHeapStatistics();
  return used < limit / 2;
}
