import type { Bindings, HostFunction, ScriptHost } from '../../dataweave/script.ts';
import { readData, toText } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { splitTypeName } from '../error-type.ts';
import { callFlow, flowNamed } from '../flow-call.ts';
import type { MuleError } from '../mule-error.ts';
import type { Runtime } from '../runtime.ts';
import type { ProjectFiles } from '../spec/context.ts';
import { eventOf } from './app-bindings.ts';
import { errorValue, exceptionValue } from './error-value.ts';
import { MODULE_FUNCTIONS, moduleResource } from './module-functions.ts';

type StepErrors = ReadonlyMap<string, MuleError>;

const NO_ERRORS: StepErrors = new Map();

export function scriptHost(runtime: Runtime, project: ProjectFiles): ScriptHost {
  const functions = hostFunctions(runtime, project);
  return {
    resource: (path) => project.resource(path) ?? moduleResource(path),
    hostFunction: (name) => functions.get(name) ?? runtime.scriptFunctions.get(name),
    log: (line) => runtime.logger('dataweave').info(line),
  };
}

/** The functions that Mule adds to DataWeave, by every name that a script may write. */
function hostFunctions(runtime: Runtime, project: ProjectFiles): ReadonlyMap<string, HostFunction> {
  const mule: Record<string, HostFunction> = {
    p: {
      minArguments: 1,
      maxArguments: 1,
      isConstant: true,
      call: (_, [name]) => project.property(toText(name!)) ?? null,
    },
    lookup: {
      minArguments: 2,
      maxArguments: 3,
      waits: true,
      call: (bindings, [name, payload]) => lookup(runtime, bindings, toText(name!), payload!),
    },
    causedBy: {
      minArguments: 2,
      maxArguments: 2,
      call: (_, [error, type]) => causedBy(error!, toText(type!)),
    },
  };
  return new Map([
    ...Object.entries(mule),
    ...MODULE_FUNCTIONS,
    ...Object.entries(mule).map(([name, host]) => [`Mule::${name}`, host] as const),
    ...Object.entries(BATCH_FUNCTIONS).map(([name, host]) => [`Batch::${name}`, host] as const),
  ]);
}

function lookup(runtime: Runtime, bindings: Bindings, name: string, payload: Value): MaybePromise<Data> {
  const event = eventOf(bindings).fork();
  event.payload = payload;
  return andThen(callFlow(flowNamed(runtime, name), event), () => readData(event.payload));
}

function causedBy(error: Value, typeName: string): boolean {
  const [namespace, identifier] = splitTypeName(typeName);
  const object = untag(error);
  if (!(object instanceof DwObject)) throw new DataError('causedBy needs an error as its first argument');
  for (let type = object.get('errorType'); type instanceof DwObject; type = type.get('parentErrorType')) {
    if (type.get('namespace') === namespace && type.get('identifier') === identifier) return true;
  }
  return false;
}

function ofRecord(
  count: number,
  answer: (errors: StepErrors, args: readonly Value[]) => Value,
): HostFunction {
  return {
    minArguments: count,
    maxArguments: count,
    call: (bindings, args) => answer(eventOf(bindings).batch?.stepErrors ?? NO_ERRORS, args),
  };
}

/** Each of these exists twice: for the Java exception, and for the Mule error. */
function errorFunctions(noun: string, view: (error: MuleError) => Value): Record<string, HostFunction> {
  const viewOf = (error: MuleError | undefined): Value => (error ? view(error) : null);
  return {
    [`getFirst${noun}`]: ofRecord(0, (errors) => viewOf([...errors.values()][0])),
    [`getLast${noun}`]: ofRecord(0, (errors) => viewOf([...errors.values()].at(-1))),
    [`failure${noun}ForStep`]: ofRecord(1, (errors, [step]) => viewOf(errors.get(toText(step!)))),
    [`getStep${noun}s`]: ofRecord(0, (errors) => {
      const byStep = new ObjectBuilder();
      for (const [step, error] of errors) byStep.add(step, view(error));
      return byStep.build();
    }),
  };
}

const BATCH_FUNCTIONS: Readonly<Record<string, HostFunction>> = {
  isSuccessfulRecord: ofRecord(0, (errors) => errors.size === 0),
  isFailedRecord: ofRecord(0, (errors) => errors.size > 0),
  ...errorFunctions('Exception', exceptionValue),
  ...errorFunctions('Error', errorValue),
};
