// Compiles a whole script to one JavaScript function.
import type { MaybePromise } from '../../values/maybe-promise.ts';
import type { Data } from '../../values/value.ts';
import { mediaTypeOf, optionsOf } from '../output.ts';
import type { InputFormat, Inputs } from '../runtime/inputs.ts';
import type { CallContext } from '../runtime/native.ts';
import type { Source } from '../syntax/source.ts';
import type { Document, Expression, FormatDirective } from '../syntax/tree.ts';
import { arrow, type Code, js, lines, quote } from './code.ts';
import { emitBlock } from './declarations.ts';
import { rootScope } from './modules.ts';
import { Program } from './program.ts';
import type { InputBinding, Scope } from './scope.ts';
import { emitData, emitInputData } from './selectors.ts';
import { constantObject } from './types.ts';

export interface Entry {
  readonly run: (inputs: Inputs) => MaybePromise<Data>;
  /** Whether the script is just `payload` or `vars.name`. */
  readonly isBareInput: boolean;
  readonly inputsUsed: ReadonlySet<string>;
  readonly variablesUsed: ReadonlySet<string>;
  /** Whether it neither waits nor needs the state of its host, and so can run in any thread. */
  readonly isSelfContained: boolean;
}

export function compileEntry(
  source: Source,
  document: Document,
  body: Expression,
  names: readonly string[],
  context: CallContext,
): Entry {
  const compileAs = (program: Program): { program: Program; code: Code; isBareInput: boolean } => {
    program.result = body;
    const scope = rootScope({ program, source, version: document.version }).child();
    for (const name of new Set([...names, ...document.inputs.keys()])) {
      scope.values.set(name, inputBinding(scope, name, document.inputs.get(name)));
    }
    const isPlain = document.declarations.length + document.inputs.size === 0;
    const main = isPlain
      ? js`return ${emitData(scope, body)};`
      : emitBlock(scope, document.declarations, body);
    const isBareInput = isPlain && emitInputData(scope, body) !== undefined;
    return { program, code: arrow([program.inputs], lines([...program.preamble, main])), isBareInput };
  };
  const first = compileAs(new Program(context, false));
  const { program, code, isBareInput } = first.program.callsWaitingFunction
    ? compileAs(new Program(context, true))
    : first;
  const { inputsUsed, variablesUsed } = program;
  const isSelfContained = !program.callsWaitingFunction && !program.needsHostState;
  return { run: program.link(code), isBareInput, inputsUsed, variablesUsed, isSelfContained };
}

function inputBinding(scope: Scope, name: string, directive: FormatDirective | undefined): InputBinding {
  const { program } = scope;
  const data = (): Code => {
    program.inputsUsed.add(name);
    return js`${program.inputs}.bindings.binding(${quote(name)})`;
  };
  let getter: Code | undefined;
  const read = (): Code => {
    if (getter === undefined) {
      getter = program.name();
      const slot = program.name();
      const format = program.constant(directive && inputFormat(scope, directive));
      const value = js`${program.inputs}.read(${data()}, ${format})`;
      program.preamble.push(
        js`let ${slot}; const ${getter} = () => ${slot} !== undefined ? ${slot} : (${slot} = ${value});`,
      );
    }
    return js`${getter}()`;
  };
  return { kind: 'input', data, read, isVariables: name === 'vars' };
}

function inputFormat(scope: Scope, directive: FormatDirective): InputFormat {
  const options = constantObject(directive.options);
  if (!options)
    throw scope.error('syntax', 'The options of an `input` directive must be literals', directive.at);
  return { mediaType: mediaTypeOf(directive), formatId: directive.formatId, options: optionsOf(options) };
}
