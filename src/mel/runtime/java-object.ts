import { DataError } from '../../values/data-error.ts';
import { type Data, Opaque } from '../../values/value.ts';

/** An argument that the call left out is `undefined`. */
export type Method<Self> = (self: Self, ...args: Data[]) => Data;
export type Methods<Self> = ReadonlyMap<string, Method<Self>>;

/** A table that a name from an app can be looked up in without meeting `Object.prototype`. */
export function methods<Self>(table: Record<string, Method<Self>>): Methods<Self> {
  return new Map(Object.entries(table));
}

/** A stand-in for a Java object that is none of the common values. Only its `methods` can be reached. */
export abstract class JavaObject extends Opaque {
  abstract get methods(): Methods<never>;
}

/** A failure for which Java has a class of its own, which exception strategies may ask for. */
export class JavaError extends DataError {
  readonly javaClass: string;

  constructor(javaClass: string, message: string) {
    super(message);
    this.javaClass = javaClass;
  }
}

export function nullPointer(message: string): JavaError {
  return new JavaError('java.lang.NullPointerException', message);
}

export function checkIndex(index: number, length: number): number {
  if (index >= 0 && index < length) return index;
  throw new JavaError('java.lang.IndexOutOfBoundsException', `Index: ${index}, Size: ${length}`);
}

export function simpleName(className: string): string {
  return className.slice(className.lastIndexOf('.') + 1);
}
