import type { Value } from '../../values/value.ts';
import type { Signature } from '../runtime/calls.ts';
import type { NativeFunction } from '../runtime/native.ts';
import type { DwType } from '../runtime/types.ts';
import type { HostFunction } from '../script.ts';
import type { ScriptError } from '../script-error.ts';
import type { Source } from '../syntax/source.ts';
import type { TypeNode, Version } from '../syntax/tree.ts';
import { type Code, js } from './code.ts';
import type { Program } from './program.ts';

export interface ValueBinding {
  readonly kind: 'value';
  /** Asking for it compiles the declaration, if that has not happened yet. */
  read(): Code;
  /** As `read`, for a use that only selects this field. */
  readonly readFor?: (field: string) => Code;
  /** Known for a variable that holds a lambda. */
  readonly signatures?: () => readonly Signature[];
}

export interface FunctionBinding {
  readonly kind: 'function';
  read(): Code;
  signatures(): readonly Signature[];
  /** Whether a call has to be awaited. */
  waits(): boolean;
  callsItselfLast: boolean;
}

/** One of the host's top-level names. `data` gives it unparsed. */
export interface InputBinding {
  readonly kind: 'input';
  read(): Code;
  data(): Code;
  readonly isVariables: boolean;
}

export interface NativeBinding {
  readonly kind: 'native';
  readonly name: string;
  readonly native: NativeFunction;
}

export type Binding =
  | ValueBinding
  | FunctionBinding
  | InputBinding
  | { readonly kind: 'constant'; readonly value: Value }
  | NativeBinding
  | { readonly kind: 'host'; readonly name: string; readonly host: HostFunction }
  | { readonly kind: 'type'; type(args: readonly DwType[]): DwType; readonly declared?: [TypeNode, Scope] };

export interface Module {
  member(name: string): Binding | undefined;
  names(): Iterable<string>;
}

/** The file that a scope is in. */
export interface Unit {
  readonly program: Program;
  readonly source: Source;
  readonly version: Version;
}

/** The names that an expression can see. Values, types, prefixes and modules do not hide each other. */
export class Scope {
  readonly unit: Unit;
  readonly program: Program;
  readonly parent: Scope | undefined;
  readonly values = new Map<string, Binding>();
  readonly types = new Map<string, Binding>();
  readonly prefixes = new Map<string, Binding>();
  readonly modules = new Map<string, Module>();
  /** From `import * from`. Later ones hide earlier ones. */
  readonly opened: Module[] = [];
  /** Scopes are numbered in the order in which they are made. */
  readonly serial: number;
  /** Whether one run may enter it many times, as it does the body of a function. */
  readonly isRepeated: boolean;

  constructor(unit: Unit, parent?: Scope, isRepeated = false) {
    this.serial = unit.program.scopeCount++;
    this.isRepeated = isRepeated;
    this.unit = unit;
    this.program = unit.program;
    this.parent = parent;
  }

  child(): Scope {
    return new Scope(this.unit, this, this.isRepeated);
  }

  repeatedChild(): Scope {
    return new Scope(this.unit, this, true);
  }

  /** Binds a name to a piece of JavaScript, such as a parameter. */
  bind(name: string, code: Code): void {
    this.values.set(name, { kind: 'value', read: () => code });
  }

  *chain(): Generator<Scope> {
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) yield scope;
  }

  error(code: string, reason: string, at: number): ScriptError {
    return this.unit.source.error(code, reason, at);
  }

  /** Works on `args` in a function of its own, so that a failure names the place. */
  at(at: number, args: readonly Code[], statements: (...parameters: Code[]) => Code): Code {
    return js`${this.program.site(this.unit.source, at, args.length, statements)}(${args})`;
  }

  /** A call to a helper that may fail. */
  callAt(at: number, helper: (...args: never[]) => unknown, ...args: Code[]): Code {
    return this.at(at, args, (...values) => js`return ${this.program.call(helper, ...values)};`);
  }
}
