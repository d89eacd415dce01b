import { type Code, js, lines, quote } from '../dataweave/compiler/code.ts';
import { linkedOnFirstCall } from '../dataweave/compiler/link.ts';
import { ScriptError } from '../dataweave/script-error.ts';
import { Source } from '../dataweave/syntax/source.ts';
import { DataError } from '../values/data-error.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Data } from '../values/value.ts';
import { isContextName } from './emit/names.ts';
import { emitStatements, globalFunction } from './emit/statements.ts';
import { Scope, Unit } from './emit/unit.ts';
import { emitWrite } from './emit/writes.ts';
import type { Evaluate, MelEvent, MelHost, MelSettings } from './host.ts';
import { simpleName } from './runtime/java-object.ts';
import { parse } from './syntax/parse.ts';

type Pausing = Generator<MaybePromise<Data>, Data, Data>;

const MAX_QUOTED_LENGTH = 200;

export interface Compiled {
  readonly waits: boolean;
  call(event: MelEvent, args?: readonly Data[]): MaybePromise<Data>;
}

/** Compiles an expression or script. Whatever goes wrong, now or when it runs, is a `ScriptError`. */
export function compileMel(text: string, host: MelHost): Evaluate {
  const source = new Source(text);
  const statements = parse(source);
  return link(text, host, (unit) => {
    const scope = new Scope(unit, source);
    const main = emitStatements(statements, scope);
    return js`${scope.locals()} ${main} return result;`;
  }).call;
}

/** The place that an enricher writes to. The value is the one argument. */
export function compileTarget(text: string, host: MelHost): Compiled {
  const source = new Source(text);
  const [statement, extra] = parse(source);
  const target = statement?.kind === 'expression' && !extra ? statement.expression : undefined;
  if (target?.kind !== 'name' && target?.kind !== 'member' && target?.kind !== 'index') {
    throw source.error('syntax', 'A target is a place such as flowVars.name or payload.name', 0);
  }
  return link(text, host, (unit) => {
    const scope = new Scope(unit, source);
    const isVariable = target.kind === 'name' && !isContextName(target.name);
    const write = isVariable
      ? js`host.set(event, 'invocation', ${quote(target.name)}, args[0])`
      : emitWrite(target, js`args[0]`, scope);
    return js`${scope.locals()} ${write}; return null;`;
  });
}

export function compileGlobalCall(name: string, host: MelHost): Compiled {
  return link(`${name}()`, host, (unit) => {
    const call = js`${globalFunction(name, unit)!.name}(...args)`;
    return unit.waits ? js`return yield* ${call};` : js`return ${call};`;
  });
}

/** Adds the functions and imports of `<global-functions>` to the settings. */
export function declareGlobals(text: string, settings: MelSettings, module?: string): void {
  const source = new Source(text, module);
  for (const statement of parse(source)) {
    if (statement.kind === 'def') settings.functions.set(statement.name, { definition: statement, source });
    else if (statement.kind === 'import') settings.imports.set(simpleName(statement.type), statement.type);
    else throw source.error('syntax', 'Only functions and imports can be global', statement.at);
  }
}

function link(text: string, host: MelHost, emit: (unit: Unit) => Code, waits = false): Compiled {
  const unit = new Unit(host, waits);
  const body = emit(unit);
  if (unit.needsToWait && !waits) return link(text, host, emit, true);
  const program = js`'use strict';
    const [${[...unit.constants.values()]}] = constants;
    return ${waits ? js`function*` : js`function`} (event, args) {
      ${lines(unit.declarations)}
      try { ${body} } catch (error) { throw failure(error); }
    };`;
  const failure = (error: unknown): unknown => failureOf(text, error);
  const call = linkedOnFirstCall(program, (): Compiled['call'] => {
    const make = new Function('constants', 'host', 'failure', program.text);
    const compiled = make([...unit.constants.keys()], host, failure);
    return waits ? (event, args) => resume(compiled(event, args), null) : compiled;
  });
  return { waits, call };
}

function resume(script: Pausing, first: Data): MaybePromise<Data> {
  for (let step = script.next(first); ; step = script.next(step.value)) {
    if (step.done) return step.value;
    if (step.value instanceof Promise) return step.value.then((data) => resume(script, data));
  }
}

export function failureOf(text: string, error: unknown): unknown {
  if (!(error instanceof DataError || error instanceof RangeError)) return error;
  const oneLine = text.trim().replace(/\s+/g, ' ');
  const shown = oneLine.length > MAX_QUOTED_LENGTH ? `${oneLine.slice(0, MAX_QUOTED_LENGTH)}…` : oneLine;
  const reason = `Execution of the expression "${shown}" failed: ${error.message}`;
  return new ScriptError('runtime', reason, undefined, { cause: error });
}
