// Selectors in square brackets. Each gives `undefined` where nothing matches.
import { Binary } from '../../values/binary.ts';
import { isNumber } from '../../values/decimal.ts';
import { Key } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { RecomputedSequence } from '../../values/recomputed-sequence.ts';
import { isArray, itemsOf, Sequence } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { DwArray, DwFunction, Value } from '../../values/value.ts';
import { toBoolean, tryCoerce, whole } from './coerce.ts';
import { callOnField, filterFields, valueAt } from './fields.ts';
import { itemsWhere } from './look-up.ts';
import { Range } from './range.ts';
import { refusedSelection, selectField, unlessEmpty, wantedOf } from './select.ts';
import { countItems, findItem, forEachItem, isStream, sliceItems } from './streams.ts';
import { View } from './views.ts';

const SCANS_BEFORE_KEEPING = 4;
const MAX_CHEAP_INDEX = 10;

const scanCounts = new WeakMap<Sequence, number>();

/** A stream is scanned for a position, unless that keeps happening: then it is read once and kept. */
function forAccessAt(array: DwArray, index: number): DwArray {
  if (!(array instanceof Sequence) || array instanceof View) return array;
  if (index >= 0 && index <= MAX_CHEAP_INDEX) return array;
  const scans = (scanCounts.get(array) ?? 0) + 1;
  scanCounts.set(array, scans);
  if (scans <= SCANS_BEFORE_KEEPING && !array.isHeld) return array;
  if (!(array instanceof RecomputedSequence)) return array.toArray();
  array.keepIfRoom();
  return array.isHeld ? array.toArray() : array;
}

/** `[index]`, `[from to to]` or `[name]`. */
export function selectIndex(target: Value, selector: Value): Value | undefined {
  const plain = untag(target);
  const index = untag(selector);
  if (plain === null || index === null) return undefined;
  if (isNumber(index)) return itemAt(plain, whole(index));
  if (index instanceof Range) return slice(isArray(plain) ? forAccessAt(plain, index.to) : plain, index);
  return selectField(target, wantedOf(index));
}

function textOf(value: Value, what: string): string {
  const text = value instanceof Key ? value.name : tryCoerce(value, 'String');
  if (text === undefined) throw refusedSelection(value, what);
  return text as string;
}

function itemAt(target: Value, index: number): Value | undefined {
  if (Array.isArray(target)) return target.at(index);
  if (isArray(target)) return streamItemAt(target, index);
  if (target instanceof Binary) return slice(target, new Range(index, index));
  if (!(target instanceof DwObject)) return textOf(target, 'an index').at(index);
  const position = positionIn(target.size, index);
  return position === undefined ? undefined : valueAt(target, position);
}

function streamItemAt(array: DwArray, index: number): Value | undefined {
  if (array instanceof Range || array instanceof View) {
    const position = positionIn(array.knownLength, index);
    return position === undefined ? undefined : array.at(position);
  }
  const source = forAccessAt(array, index);
  if (Array.isArray(source)) return source.at(index);
  if (index < 0 && index >= -MAX_CHEAP_INDEX) return itemNearEnd(array, -index);
  const wanted = index < 0 ? countItems(array) + index : index;
  return findItem(array, (_, position) => position === wanted)?.item;
}

/** In one pass. The last item is at distance 1. */
function itemNearEnd(array: DwArray, distance: number): Value | undefined {
  const latest: Value[] = [];
  let length = 0;
  forEachItem(array, (item) => {
    latest[length++ % distance] = item;
  });
  return latest[length % distance];
}

export function positionIn(length: number, index: number): number | undefined {
  const position = index < 0 ? length + index : index;
  return position >= 0 && position < length ? position : undefined;
}

function slice(target: Value, range: Range): Value | undefined {
  if (isArray(target)) {
    const isFromStart = range.from >= 0 && range.to >= range.from && isStream(target);
    if (isFromStart && findItem(target, (_, index) => index === range.to)) {
      return sliceItems(target, range.from, range.to + 1);
    }
    return cut(countItems(target), range, (start, end, reversed) => {
      const part = sliceItems(target, start, end);
      return reversed ? itemsOf(part).toReversed() : part;
    });
  }
  if (target instanceof Binary) {
    return cut(target.length, range, (start, end, reversed) => {
      const bytes = target.bytes(start, end);
      return Binary.of(reversed ? bytes.toReversed() : bytes);
    });
  }
  const text = textOf(target, 'a range');
  return cut(text.length, range, (start, end, reversed) => {
    const part = text.slice(start, end);
    return reversed ? [...part].reverse().join('') : part;
  });
}

function cut(
  length: number,
  range: Range,
  take: (start: number, end: number, reversed: boolean) => Value,
): Value | undefined {
  const from = positionIn(length, range.from);
  const to = positionIn(length, range.to);
  if (from === undefined || to === undefined) return undefined;
  return take(Math.min(from, to), Math.max(from, to) + 1, to < from);
}

/** `[?(condition)]` */
export function selectWhere(target: Value, condition: DwFunction): Value | undefined {
  const plain = untag(target);
  if (plain === null) return undefined;
  if (isArray(plain)) return unlessEmpty(itemsWhere(plain, condition));
  if (!(plain instanceof DwObject)) return toBoolean(condition(target)) ? target : undefined;
  const kept = filterFields(plain, (index) => toBoolean(callOnField(condition, plain, index)));
  return kept.size > 0 ? kept : undefined;
}
