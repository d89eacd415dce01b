import { Binary } from '../values/binary.ts';
import { Content } from '../values/content.ts';
import { DwObject } from '../values/object.ts';
import { Sequence } from '../values/sequence.ts';
import { untag } from '../values/tagged.ts';
import type { Data, Value } from '../values/value.ts';

/** What any value takes in memory, apart from its text, bytes or parts. */
const VALUE_BYTES = 16;
/** Of an array or a wide object, so many parts are measured, and the others taken to be like them. */
const SAMPLED_PARTS = 32;
/** No more values than this are looked at, however they are nested. */
const SAMPLED_VALUES = 500;
const NO_PARTS: readonly Value[] = [];

/** About how many bytes a message's body takes. */
export function roughSize(data: Data): number {
  const body = data instanceof Content ? data.body : data;
  return typeof body === 'string' || body instanceof Binary ? body.length : sampledSize(body, SAMPLED_VALUES);
}

function sampledSize(tagged: Value, budget: number): number {
  const value = untag(tagged);
  if (typeof value === 'string' || value instanceof Binary) return VALUE_BYTES + value.length;
  const parts = partsInMemory(value);
  const count = Math.min(parts.length, SAMPLED_PARTS, Math.floor(budget));
  if (count <= 0) return VALUE_BYTES * (1 + parts.length);
  const step = parts.length / count;
  let bytes = 0;
  for (let index = 0; index < count; index++) {
    bytes += sampledSize(parts[Math.floor(index * step)]!, budget / count - 1);
  }
  return VALUE_BYTES + Math.ceil(bytes * step);
}

function partsInMemory(value: Value): readonly Value[] {
  if (value instanceof DwObject) return value.values;
  if (value instanceof Sequence) return value.isHeld ? value.toArray() : NO_PARTS;
  return Array.isArray(value) ? value : NO_PARTS;
}
