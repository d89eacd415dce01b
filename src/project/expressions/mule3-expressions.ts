import type { HostFunction, Script, ScriptHost } from '../../dataweave/script.ts';
import { compileForFlow } from '../../dataweave/worker/offload.ts';
import { eventOf } from '../../engine/bindings/app-bindings.ts';
import { scriptHost } from '../../engine/bindings/host-functions.ts';
import { MULE3_NAMES, Mule3Bindings, melExpression, melHost } from '../../engine/bindings/mel-bindings.ts';
import type { Expression } from '../../engine/expression.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { ProjectFiles } from '../../engine/spec/context.ts';
import { compileGlobalCall } from '../../mel/compile.ts';
import { compileEmbedded } from '../../mel/evaluators.ts';
import type { MelHost } from '../../mel/host.ts';
import { text } from '../../mel/runtime/convert.ts';
import { detached } from '../../mel/runtime/edit.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { cached } from '../../values/patterns/cache.ts';
import type { Data } from '../../values/value.ts';
import { dataWeaveFunctions } from './mel-dataweave.ts';
import { compileTemplate, type ExpressionCompiler, inResource } from './mule4-expressions.ts';

const STRING_EVALUATOR = /^\s*string:/;

/** Mule 3: expressions are MEL, and scripts are DataWeave 1.0. */
export function mule3Expressions(runtime: Runtime, project: ProjectFiles): ExpressionCompiler {
  const mel = melHost({ runtime, project });
  // Apps repeat their expressions, and none keeps anything between runs.
  const script = cached(compileScript);
  const expression = cached(compileExpression);
  for (const [name, builtIn] of dataWeaveFunctions(script)) mel.functions.set(name, builtIn);
  const host = withGlobalFunctions(scriptHost(runtime, project), mel);

  /** A script's result may share parts with its inputs and constants, which MEL must not get to edit. */
  const own = <T extends Data>(result: MaybePromise<T>): MaybePromise<T> =>
    mel.settings.editsInPlace ? andThen(result, detached) : result;

  function compileScript(source: string): Expression {
    const compiled: Script = compileForFlow(source, { names: MULE3_NAMES, version: 1, host });
    return {
      run: (event) => own(compiled.run(new Mule3Bindings(event, project))),
      evaluate: (event) => own(compiled.evaluate(new Mule3Bindings(event, project))),
    };
  }

  function compileExpression(source: string): Expression {
    if (STRING_EVALUATOR.test(source)) return template(source.replace(STRING_EVALUATOR, ''));
    return melExpression(compileEmbedded(source, mel));
  }

  function template(written: string): Expression {
    return compileTemplate(written, expression, text);
  }

  return { template, script: (source, resource) => inResource(resource, () => script(source)) };
}

/** DataWeave 1.0 can call MEL's global functions. */
function withGlobalFunctions(host: ScriptHost, mel: MelHost): ScriptHost {
  function globalFunction(name: string): HostFunction | undefined {
    const count = mel.settings.functions.get(name)?.definition.parameters.length;
    if (count === undefined) return undefined;
    const { call, waits } = compileGlobalCall(name, mel);
    return {
      minArguments: count,
      maxArguments: count,
      waits,
      call: (bindings, args) => call(eventOf(bindings), args),
    };
  }
  return { ...host, hostFunction: (name) => host.hostFunction(name) ?? globalFunction(name) };
}
