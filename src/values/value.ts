import type { Binary } from './binary.ts';
import type { Content } from './content.ts';
import type { DwNumber } from './decimal.ts';
import type { Key } from './key.ts';
import type { DwObject } from './object.ts';
import type { Sequence } from './sequence.ts';
import type { Tagged } from './tagged.ts';
import type { Temporal } from './time.ts';

/** Anything that a script, a row or a variable can hold. Values never change, and are never `undefined`. */
export type Value =
  | null
  | boolean
  | string
  | DwNumber
  | Temporal
  | Binary
  | DwObject
  | DwArray
  | Key
  | Tagged
  | DwFunction
  | Opaque;

export type DwArray = readonly Value[] | Sequence;

export type DwFunction = (...args: Value[]) => Value;

/** A payload or variable: a value in memory (Mule's `application/java`), or content not yet parsed. */
export type Data = Value | Content;

/** A value that only one language works on (a regular expression, a type). Writers and stores use its text. */
export abstract class Opaque {
  abstract readonly typeName: string;
  abstract toString(): string;
}
