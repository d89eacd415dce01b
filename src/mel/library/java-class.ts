import type { Data } from '../../values/value.ts';
import type { MelFunction } from '../host.ts';

export type StaticMethod = (...args: Data[]) => Data;

/** What an expression can do with the name of a class. */
export interface JavaClass {
  readonly create?: StaticMethod;
  readonly constants?: Readonly<Record<string, Data>>;
  readonly methods?: Readonly<Record<string, StaticMethod | MelFunction>>;
}

export function variadic(call: (args: readonly Data[]) => Data): MelFunction {
  return { minArguments: 0, maxArguments: Number.POSITIVE_INFINITY, call: (_, args) => call(args) };
}

/** Constants that stand for their own names. */
export function named(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, name]));
}

/** One class under several names. */
export function alike(names: string, javaClass: JavaClass): Record<string, JavaClass> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, javaClass]));
}
