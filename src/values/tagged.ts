import type { Key } from './key.ts';
import type { DwObject } from './object.ts';
import type { Value } from './value.ts';

/** A value with something attached. It is rare: fast paths test for the plain types, slow paths `untag`. */
export class Tagged {
  /** Never itself tagged. */
  readonly value: Value;
  /** Metadata, as in `as Date {format: "dd/MM"}` or `as CData` (`{cdata: true}`). Writers honour it. */
  readonly schema: DwObject | undefined;
  /** The XML element that the value was selected from, so that `.@id` and `.#` still work on it. */
  readonly key: Key | undefined;

  constructor(value: Value, schema: DwObject | undefined, key?: Key) {
    this.value = untag(value);
    this.schema = schema;
    this.key = key;
  }
}

export function untag(value: Value): Value {
  return value instanceof Tagged ? value.value : value;
}
