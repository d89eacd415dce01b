import { located } from '../runtime/failure.ts';
import type { CallContext } from '../runtime/native.ts';
import type { ScriptHost } from '../script.ts';
import type { Source } from '../syntax/source.ts';
import type { Expression } from '../syntax/tree.ts';
import { arrow, awaited, type Code, js, lines } from './code.ts';
import type { Dependencies } from './invariants.ts';
import { linkedOnFirstCall } from './link.ts';
import type { Module } from './scope.ts';

/** The JavaScript of one script and of what it uses from modules. */
export class Program {
  readonly host: ScriptHost | undefined;
  readonly context: CallContext;
  /** Whether calls to the script's own functions are awaited. It is set on a second pass, if need be. */
  readonly isWaiting: boolean;
  callsWaitingFunction = false;
  /** Whether it calls a host function that looks at the run's bindings. */
  needsHostState = false;
  /** Counts calls to the likes of `uuid` and `log`, so that a rise shows that a piece of code has one. */
  effectCount = 0;
  scopeCount = 0;
  /** The expression whose value is the script's. */
  result: Expression | undefined = undefined;
  isInLookUp = false;
  /** Of the expression that is being watched, if any. */
  dependencies: Dependencies | undefined = undefined;
  readonly modules = new Map<string, Module>();
  readonly inputsUsed = new Set<string>();
  readonly variablesUsed = new Set<string>();
  /** The run's `Inputs`. */
  readonly inputs: Code = js`inputs`;
  /** What each run starts with: its inputs, and the declarations of modules. */
  readonly preamble: Code[] = [];
  /** Declarations outside the run, which are written only if the script is ever run. */
  private readonly hoisted: (() => Code)[] = [];
  private readonly constants = new Map<unknown, Code>();
  private nameCount = 0;

  constructor(context: CallContext, isWaiting: boolean) {
    this.context = context;
    this.host = context.host;
    this.isWaiting = isWaiting;
  }

  name(): Code {
    return js`v${this.nameCount++}`;
  }

  constant(value: unknown): Code {
    let name = this.constants.get(value);
    if (name === undefined) {
      name = this.name();
      this.constants.set(value, name);
    }
    return name;
  }

  call(helper: (...args: never[]) => unknown, ...args: Code[]): Code {
    return js`${this.constant(helper)}(${args})`;
  }

  /** A variable that lives as long as the script, for an inline cache. */
  cell(initial: Code): Code {
    const name = this.name();
    this.hoisted.push(() => js`let ${name} = ${initial};`);
    return name;
  }

  /**
   * A function for one place in a script, whose failures name that place. V8 tunes and inlines each.
   * `statements` is called late or never, so it must not look up names or refuse anything.
   */
  site(source: Source, at: number, count: number, statements: (...parameters: Code[]) => Code): Code {
    const name = this.name();
    this.hoisted.push(() => {
      const parameters = Array.from({ length: count }, (_, index) => js`a${index}`);
      const failure = this.call(located, js`error`, this.constant(source), js`${at}`);
      const guarded = js`try { ${statements(...parameters)} } catch (error) { throw ${failure}; }`;
      return js`const ${name} = ${arrow(parameters, guarded)};`;
    });
    return name;
  }

  /** For a call that may reach one of the script's functions. */
  maybeAwaited(code: Code): Code {
    return this.isWaiting ? awaited(code) : code;
  }

  link<Input, Result>(entry: Code): (input: Input) => Result {
    return linkedOnFirstCall(entry, () => this.instantiate(entry));
  }

  private instantiate<Input, Result>(entry: Code): (input: Input) => Result {
    const declarations = lines(this.hoisted.map((declare) => declare()));
    const names = [...this.constants.values()];
    const code = js`"use strict"; const [${names}] = constants;\n${declarations}\nreturn ${entry};`;
    return new Function('constants', code.text)([...this.constants.keys()]);
  }
}
