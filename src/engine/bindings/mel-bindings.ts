// How MEL and DataWeave 1.0 see a Mule 3 event.
import { toText } from '../../formats/index.ts';
import {
  type ContextName,
  type Evaluate,
  type MelEvent,
  type MelFunction,
  type MelHost,
  MelSettings,
  type ScopeName,
} from '../../mel/host.ts';
import { storable } from '../../mel/runtime/convert.ts';
import { detached } from '../../mel/runtime/edit.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen } from '../../values/maybe-promise.ts';
import { objectOf } from '../../values/object.ts';
import type { Data, Value } from '../../values/value.ts';
import type { MuleEvent } from '../event.ts';
import type { Expression } from '../expression.ts';
import { getProperty, scopeOf, setProperty } from '../message-properties.ts';
import type { MuleError } from '../mule-error.ts';
import type { Processor } from '../processor.ts';
import type { Runtime } from '../runtime.ts';
import type { BuildContext, ProjectFiles } from '../spec/context.ts';
import { AppBindings, muleValue } from './app-bindings.ts';
import { exceptionValue } from './error-value.ts';
import { javaExceptionOf } from './java-exception.ts';

const MULE_VERSION = '3.9.0';

const SCRIPT_SCOPES = new Map<string, ScopeName>([
  ['flowVars', 'invocation'],
  ['sessionVars', 'session'],
  ['recordVars', 'record'],
  ['inboundProperties', 'inbound'],
  ['outboundProperties', 'outbound'],
]);

/** The top-level names of a DataWeave 1.0 script. */
export const MULE3_NAMES: readonly string[] = ['payload', 'exception', ...SCRIPT_SCOPES.keys()];

export class Mule3Bindings extends AppBindings {
  override binding(name: string): Data {
    const { event } = this;
    const scope = SCRIPT_SCOPES.get(name);
    if (scope) return scopeOf(event, scope).toObject();
    if (name !== 'exception') return event.binding(name);
    return event.error ? exceptionValue(event.error) : null;
  }
}

/** To MEL a document is text, however it is labelled, so `evaluate` does not parse it. */
export function melExpression(run: Evaluate): Expression {
  return { run, evaluate: (event) => andThen(run(event), storable) };
}

const hosts = new WeakMap<Runtime, MelHost>();

/** The app's one host, which holds its global functions. */
export function melHost({ runtime, project }: Pick<BuildContext, 'runtime' | 'project'>): MelHost {
  if (!hosts.has(runtime)) hosts.set(runtime, newHost(runtime, project));
  return hosts.get(runtime)!;
}

/** The body, working on a copy of the payload if MEL may edit it, so that a retry starts unspoilt. */
export function onOwnCopy(body: Processor, context: BuildContext): Processor {
  const { settings } = melHost(context);
  return (event) => {
    if (settings.editsInPlace) event.payload = detached(event.payload);
    return body(event);
  };
}

function newHost(runtime: Runtime, project: ProjectFiles): MelHost {
  return {
    settings: new MelSettings(),
    functions: new Map(Object.entries(RECORD_FUNCTIONS)),
    get: getProperty as MelHost['get'],
    set(event, scope, name, data) {
      if (scope.startsWith('inbound')) {
        throw new DataError('Inbound properties and attachments cannot be changed');
      }
      setProperty(event as MuleEvent, scope, name, data);
    },
    all: (event, scope) => scopeOf(event as MuleEvent, scope).toObject(),
    context: (event, name) => contextOf(event as MuleEvent, name, project),
    resource: (path) => project.resource(path),
    property: (name) => project.property(name),
    print: (line) => runtime.logger('stdout').info(line),
  };
}

function contextOf({ error, run, calledFlow }: MuleEvent, name: ContextName, project: ProjectFiles): Data {
  switch (name) {
    case 'exception':
      return error ? javaExceptionOf(error) : null;
    case 'id':
      return run.correlationId;
    case 'flow':
      return objectOf({ name: calledFlow ?? run.flow });
    case 'mule':
      return muleValue(project, MULE_VERSION);
    case 'app': {
      const workDir = project.localPath('.');
      return objectOf({ name: project.name, encoding: 'UTF-8', standalone: true, workDir, workdir: workDir });
    }
  }
}

function ofRecord(
  count: number,
  answer: (errors: [string, MuleError][], step: string) => Value,
): MelFunction {
  return {
    minArguments: count,
    maxArguments: count,
    call: (event: MelEvent, [step = null]) =>
      answer([...((event as MuleEvent).batch?.stepErrors ?? [])], toText(step)),
  };
}

const exceptionIn = (entry: [string, MuleError] | undefined): Value =>
  entry ? javaExceptionOf(entry[1]) : null;

const RECORD_FUNCTIONS: Record<string, MelFunction> = {
  isSuccessfulRecord: ofRecord(0, (errors) => errors.length === 0),
  isFailedRecord: ofRecord(0, (errors) => errors.length > 0),
  getFirstException: ofRecord(0, (errors) => exceptionIn(errors[0])),
  getLastException: ofRecord(0, (errors) => exceptionIn(errors.at(-1))),
  failureExceptionForStep: ofRecord(1, (errors, step) => exceptionIn(errors.find(([name]) => name === step))),
  getStepExceptions: ofRecord(0, (errors) =>
    objectOf(Object.fromEntries(errors.map((entry) => [entry[0], exceptionIn(entry)]))),
  ),
};
