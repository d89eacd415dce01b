// dw::Runtime.
import { homedir, tmpdir, type } from 'node:os';
import { delimiter, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FORMATS, type Format, readData } from '../../../formats/index.ts';
import { type DwObject, objectOf } from '../../../values/object.ts';
import { untag } from '../../../values/tagged.ts';
import type { Data, DwFunction, Value } from '../../../values/value.ts';
import { systemZone } from '../../../values/zone.ts';
import { NO_INPUTS } from '../../named-inputs.ts';
import { toBoolean, whole } from '../../runtime/coerce.ts';
import { outcomeOf } from '../../runtime/force.ts';
import {
  type CallContext,
  effect,
  type NativeModule,
  native,
  overload,
  waiting,
} from '../../runtime/native.ts';
import { RuntimeError } from '../../runtime/runtime-error.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { isBinaryFormat } from '../core/io.ts';
import { namedTypes, requiredField, withLambdaParameters } from '../declare.ts';
import { evaluationFunctions } from './evaluate.ts';

const VERSION = '2.6';

function fail(message: string): never {
  throw new RuntimeError(message, 'UserException');
}

function attempt(work: DwFunction): DwObject {
  const outcome = outcomeOf(() => work());
  if (!(outcome instanceof RuntimeError)) return objectOf({ success: true, result: outcome });
  const { kind, message, position } = outcome;
  const location = position ? `\n${position.line}| ${position.lineText}` : 'Unknown location';
  const stack = position
    ? [`main (${position.module ?? 'anonymous'}:${position.line}:${position.column})`]
    : [];
  return objectOf({ success: false, error: objectOf({ kind, message, location, stack }) });
}

function succeeded(previous: DwObject): boolean {
  return toBoolean(requiredField(previous, 'success'));
}

/** Those of Java's system properties that mean something without a JVM. */
function systemProperties(): DwObject {
  return objectOf({
    'file.encoding': 'UTF-8',
    'file.separator': sep,
    'java.io.tmpdir': tmpdir(),
    'line.separator': sep === '/' ? '\n' : '\r\n',
    'os.arch': process.arch,
    'os.name': type(),
    'path.separator': delimiter,
    'user.dir': process.cwd(),
    'user.home': homedir(),
    'user.timezone': systemZone().id(),
  });
}

/** On Mule `-D` sets a system property, and here it sets one of the app's, so those are looked at too. */
function prop({ host }: CallContext, name: string): Value {
  const configured = (host?.hostFunction('p')?.call(NO_INPUTS, [name]) ?? null) as Data;
  return untag(readData(configured)) ?? systemProperties().get(name) ?? null;
}

function describeFormat({ id, mediaType, extensions, readerOptions, writerOptions }: Format): DwObject {
  const describeOption = (name: string): Value => objectOf({ name, optional: true });
  return objectOf({
    id,
    name: id,
    binary: isBinaryFormat(id),
    extensions: extensions.map((extension) => `.${extension}`),
    defaultMimeType: mediaType.essence,
    acceptedMimeTypes: [mediaType.essence],
    readerProperties: readerOptions.map(describeOption),
    writerProperties: writerOptions.map(describeOption),
  });
}

const LAMBDA_PARAMETERS = { try: 0, orElse: 0, orElseTry: 0, failIf: 1 };

export function runtimeModule(): NativeModule {
  const { Any: any, Boolean: flag, String: text } = BASIC_TYPES;
  return withLambdaParameters(LAMBDA_PARAMETERS, {
    fail: native(effect(['String?'], (_, message = 'Error') => fail(message))),
    failIf: native(
      effect(['Raw', 'Function', 'String?'], (_, value, fails, message = 'Failed') =>
        toBoolean(fails(value)) ? fail(message) : value,
      ),
    ),
    try: native(overload(['Function'], attempt)),
    orElse: native(
      overload(['Object', 'Function'], (previous, fallback) =>
        succeeded(previous) ? (previous.get('result') ?? null) : fallback(),
      ),
    ),
    orElseTry: native(
      overload(['Object', 'Function'], (previous, next) => (succeeded(previous) ? previous : attempt(next))),
    ),
    prop: native(effect(['String'], prop)),
    props: native(effect([], systemProperties)),
    version: native(overload([], () => VERSION)),
    wait: native(waiting(['Raw', 'Number'], (_, value, millis) => sleep(Math.max(whole(millis), 0), value))),
    dataFormatsDescriptor: native(overload([], () => FORMATS.map(describeFormat))),
    ...evaluationFunctions(),
    ...namedTypes({
      TryResult: objectTypeOf({
        success: flag,
        'result?': any,
        'error?': objectTypeOf({ kind: text, message: text }),
      }),
      DataFormatDescriptor: objectTypeOf({ name: text, binary: flag, defaultMimeType: text }),
      DataFormatProperty: objectTypeOf({ name: text, optional: flag }),
      MimeType: text,
    }),
  });
}
