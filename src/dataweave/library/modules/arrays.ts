// dw::core::Arrays.
import type { DwNumber } from '../../../values/decimal.ts';
import { DwObject, objectOf } from '../../../values/object.ts';
import type { Cursor } from '../../../values/sequence.ts';
import { Shape } from '../../../values/shape.ts';
import type { DwArray, DwFunction, Value } from '../../../values/value.ts';
import { type Predicate, predicate, whole } from '../../runtime/coerce.ts';
import { firstWhere, itemsWhere } from '../../runtime/look-up.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import {
  countItems,
  derive,
  filtered,
  filterItems,
  findItem,
  flattened,
  forEachItem,
  hasNoItems,
  isStream,
  sliceItems,
} from '../../runtime/streams.ts';
import { groupItems, groupName } from '../core/grouping.ts';
import { total } from '../core/numbers.ts';
import { indexOfItem } from '../core/search.ts';
import { nullable, onNullGives, pieceSize, withLambdaParameters } from '../declare.ts';

const PAIR = Shape.of(['l', 'r']);
const LEFT_ONLY = Shape.of(['l']);
const RIGHT_ONLY = Shape.of(['r']);

function divideBy(array: DwArray, amount: DwNumber): DwArray {
  const size = pieceSize('divideBy', amount);
  return derive(array, (cursor) => {
    let hasEnded = false;
    return {
      next() {
        const piece: Value[] = [];
        while (!hasEnded && piece.length < size) {
          const item = cursor.next();
          if (item === undefined) hasEnded = true;
          else piece.push(item);
        }
        return piece.length > 0 ? piece : undefined;
      },
    };
  });
}

function dropWhile(array: DwArray, drops: Predicate): DwArray {
  return derive(array, (cursor) => {
    let isDropping = true;
    return filtered(cursor, (item, index) => {
      isDropping &&= drops(item, index);
      return !isDropping;
    });
  });
}

function takeWhile(array: DwArray, takes: Predicate): DwArray {
  return derive(array, (cursor) => {
    let index = 0;
    let isTaking = true;
    return {
      next() {
        const item = isTaking ? cursor.next() : undefined;
        isTaking = item !== undefined && takes(item, index++);
        return isTaking ? item : undefined;
      },
    };
  });
}

/** The reference has it false for an empty array. */
function every(array: DwArray, holds: Predicate): boolean {
  return !hasNoItems(array) && !findItem(array, (item, index) => !holds(item, index));
}

function indexWhere(array: DwArray, condition: DwFunction): number {
  return firstWhere(array, condition)?.index ?? -1;
}

function splitAt(array: DwArray, index: number): DwObject {
  return new DwObject(PAIR, [sliceItems(array, 0, index), sliceItems(array, index, Infinity)]);
}

function partition(array: DwArray, holds: Predicate): DwObject {
  if (isStream(array)) {
    const failure = filterItems(array, (item, index) => !holds(item, index));
    return objectOf({ success: filterItems(array, holds), failure });
  }
  const success: Value[] = [];
  const failure: Value[] = [];
  forEachItem(array, (item, index) => (holds(item, index) ? success : failure).push(item));
  return objectOf({ success, failure });
}

/** The right side is held in memory, by key. The left side streams past it. */
function joining(kind: 'inner' | 'left' | 'outer'): NativeFunction {
  const join = (
    left: DwArray,
    right: readonly Value[],
    leftKey: DwFunction,
    rightKey: DwFunction,
  ): DwArray => {
    const rightNames = right.map((item) => groupName(rightKey(item)));
    const groups = groupItems<Value>(right, (_, index) => rightNames[index]!);

    const rowsByLeftItem = (lefts: Cursor): Cursor => {
      const matched = new Set<string>();
      let hasEnded = false;
      return {
        next() {
          if (hasEnded) return undefined;
          const item = lefts.next();
          hasEnded = item === undefined;
          if (item === undefined) return kind === 'outer' ? unmatchedRows(matched) : undefined;
          const name = groupName(leftKey(item));
          const partners = groups.get(name);
          if (!partners) return kind === 'inner' ? [] : new DwObject(LEFT_ONLY, [item]);
          if (kind === 'outer') matched.add(name);
          return partners.map((partner) => new DwObject(PAIR, [item, partner]));
        },
      };
    };
    const unmatchedRows = (matched: ReadonlySet<string>): Value[] =>
      right
        .filter((_, index) => !matched.has(rightNames[index]!))
        .map((item) => new DwObject(RIGHT_ONLY, [item]));

    return derive(left, (lefts) => flattened(rowsByLeftItem(lefts)));
  };
  return native(overload(['Array', 'Items', 'Function', 'Function'], join));
}

/** The body gets the script's own lambda, which may say what key it is looking for. */
function byLookUp(
  body: (array: DwArray, condition: DwFunction) => Value,
  onNull: Value = null,
): NativeFunction {
  return onNullGives(onNull, overload(['Array', 'Function'], body));
}

function byCondition(
  body: (array: DwArray, holds: Predicate) => Value,
  onNull: Value = null,
): NativeFunction {
  return byLookUp((array, condition) => body(array, predicate(condition)), onNull);
}

const LAMBDA_PARAMETERS = {
  countBy: 1,
  dropWhile: 1,
  takeWhile: 1,
  every: 1,
  some: 1,
  indexWhere: 1,
  partition: 1,
  splitWhere: 1,
  sumBy: 1,
  firstWith: 2,
};

export function arraysModule(): NativeModule {
  return withLambdaParameters(LAMBDA_PARAMETERS, {
    countBy: byLookUp((array, condition) => countItems(itemsWhere(array, condition))),
    dropWhile: byCondition(dropWhile),
    takeWhile: byCondition(takeWhile),
    every: byCondition(every, false),
    some: byLookUp((array, condition) => indexWhere(array, condition) >= 0, false),
    firstWith: byLookUp((array, condition) => firstWhere(array, condition)?.item ?? null),
    indexWhere: byLookUp(indexWhere),
    partition: byCondition(partition),
    splitWhere: byLookUp((array, condition) => splitAt(array, indexWhere(array, condition))),
    splitAt: nullable(overload(['Array', 'Number'], (array, index) => splitAt(array, whole(index)))),
    divideBy: nullable(overload(['Array', 'Number'], divideBy)),
    drop: nullable(
      overload(['Array', 'Number'], (array, count) => sliceItems(array, whole(count), Infinity)),
    ),
    take: nullable(overload(['Array', 'Number'], (array, count) => sliceItems(array, 0, whole(count)))),
    slice: nullable(
      overload(['Array', 'Number', 'Number'], (array, from, until) =>
        sliceItems(array, whole(from), whole(until)),
      ),
    ),
    indexOf: native(overload(['Array', 'Any'], indexOfItem)),
    sumBy: nullable(overload(['Array', 'Function'], (array, amountOf) => total(array, amountOf).sum)),
    join: joining('inner'),
    leftJoin: joining('left'),
    outerJoin: joining('outer'),
  });
}
