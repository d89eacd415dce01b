import { type Code, js } from '../../dataweave/compiler/code.ts';
import type { ScriptError } from '../../dataweave/script-error.ts';
import type { Source } from '../../dataweave/syntax/source.ts';
import type { MelHost } from '../host.ts';

export interface DefinedFunction {
  readonly name: Code;
  readonly parameterCount: number;
}

/** One expression being compiled, with the global functions that it calls. */
export class Unit {
  readonly host: MelHost;
  /** Whether it is compiled to generators, which pause at each promise. */
  readonly waits: boolean;
  /** Set by a call that may return a promise. */
  needsToWait = false;
  /** How many edits of maps and lists have been compiled so far. */
  edits = 0;
  readonly constants = new Map<unknown, Code>();
  readonly globalFunctions = new Map<string, DefinedFunction>();
  readonly declarations: Code[] = [];
  readonly imports: Map<string, string>;
  readonly packages: string[] = [];
  private localCount = 0;

  constructor(host: MelHost, waits: boolean) {
    this.host = host;
    this.waits = waits;
    this.imports = new Map(host.settings.imports);
  }

  constant(value: unknown): Code {
    if (!this.constants.has(value)) this.constants.set(value, js`constant${this.constants.size}`);
    return this.constants.get(value)!;
  }

  newName(): Code {
    return js`local${this.localCount++}`;
  }
}

/** The variables of one function. */
class Frame {
  readonly locals: Code[] = [];
  /** Names that are used without a declaration. They stand for a flow variable until they are assigned. */
  readonly undeclared = new Map<string, Code>();
}

/** What the names mean at one place in an expression. */
export class Scope {
  readonly unit: Unit;
  readonly source: Source;
  readonly variables = new Map<string, Code>();
  readonly functions = new Map<string, DefinedFunction>();
  /** Inside a projection: the current item. */
  item: Code | undefined;
  private readonly parent: Scope | undefined;
  private readonly frame: Frame;

  constructor(unit: Unit, source: Source, parent?: Scope, startsFunction = true) {
    this.unit = unit;
    this.source = source;
    this.parent = parent;
    this.item = parent?.item;
    this.frame = parent && !startsFunction ? parent.frame : new Frame();
  }

  block(): Scope {
    return new Scope(this.unit, this.source, this, false);
  }

  temporary(): Code {
    const name = this.unit.newName();
    this.frame.locals.push(name);
    return name;
  }

  declare(name: string): Code {
    this.variables.set(name, this.temporary());
    return this.variables.get(name)!;
  }

  declared(name: string): Code | undefined {
    return this.variables.get(name) ?? this.parent?.declared(name);
  }

  definedFunction(name: string): DefinedFunction | undefined {
    return this.functions.get(name) ?? this.parent?.definedFunction(name);
  }

  usedUndeclared(name: string): Code | undefined {
    return this.frame.undeclared.get(name) ?? this.parent?.usedUndeclared(name);
  }

  undeclared(name: string): Code {
    if (!this.usedUndeclared(name)) this.frame.undeclared.set(name, this.temporary());
    return this.usedUndeclared(name)!;
  }

  /** The declaration of every local of the function. */
  locals(): Code {
    return js`let ${[js`result = null`, ...this.frame.locals]};`;
  }

  call(callee: (...args: never[]) => unknown, ...args: Code[]): Code {
    return js`${this.unit.constant(callee)}(${args})`;
  }

  error(code: string, reason: string, at: number): ScriptError {
    return this.source.error(code, reason, at);
  }
}
