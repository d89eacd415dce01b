// dw::Runtime: `eval`, `run`, `evalUrl` and `runUrl`.
import { writerFor } from '../../../formats/index.ts';
import type { Binary } from '../../../values/binary.ts';
import { MediaType } from '../../../values/media-type.ts';
import { type DwObject, EMPTY_OBJECT, ObjectBuilder, objectOf } from '../../../values/object.ts';
import { temporalToText } from '../../../values/time.ts';
import type { Data, Value } from '../../../values/value.ts';
import { dateTimeAt } from '../../../values/zone.ts';
import { namedInputs } from '../../named-inputs.ts';
import { optionsOf } from '../../output.ts';
import { coerce, toText } from '../../runtime/coerce.ts';
import { property } from '../../runtime/coerce-schema.ts';
import { objectOfPresent } from '../../runtime/fields.ts';
import {
  type CallContext,
  type NativeFunction,
  type NativeModule,
  native,
  waiting,
} from '../../runtime/native.ts';
import { RuntimeError } from '../../runtime/runtime-error.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import type { ScriptHost } from '../../script.ts';
import { ScriptError } from '../../script-error.ts';
import { DEFAULT_TYPE, read } from '../core/io.ts';
import { withUrlBytes } from '../core/urls.ts';
import { arrayType, invalidArgument, literalsType, namedTypes, requiredField } from '../declare.ts';

type Result = 'value' | 'written';
type Arguments = [readerInputs?: DwObject, inputValues?: DwObject, configuration?: DwObject];

/** Any other, such as `securityManager` or `timeOut`, would promise a restraint that is not there. */
const SETTINGS = ['outputMimeType', 'writerProperties', 'onException'];

/** How many scripts may be running one inside another. */
const MAX_DEPTH = 32;

/** It fails every script on the way out, or one that runs itself twice would take exponential time. */
class TooDeep extends RuntimeError {}

class InnerHost implements ScriptHost {
  readonly logs: Value[] = [];
  readonly depth: number;
  private readonly outer: ScriptHost | undefined;
  private readonly files: DwObject;

  constructor(outer: ScriptHost | undefined, files: DwObject) {
    this.outer = outer;
    this.files = files;
    this.depth = outer instanceof InnerHost ? outer.depth + 1 : 1;
    if (this.depth > MAX_DEPTH) throw new TooDeep(`Scripts may run each other at most ${MAX_DEPTH} deep`);
  }

  resource(path: string): Uint8Array | undefined {
    const text = this.files.get(path) ?? this.files.get(`/${path}`);
    return text === undefined ? this.outer?.resource(path) : Buffer.from(toText(text));
  }

  hostFunction(): undefined {
    return undefined;
  }

  log(message: string): void {
    this.logs.push(objectOf({ level: 'INFO', timestamp: temporalToText(dateTimeAt(Date.now())), message }));
  }
}

function objectAt(object: DwObject, name: string): DwObject {
  return coerce(object.get(name) ?? EMPTY_OBJECT, 'Object') as DwObject;
}

function readInput(inputs: DwObject, name: string): Value {
  const input = objectAt(inputs, name);
  const properties = new ObjectBuilder().addAll(objectAt(input, 'properties'));
  const encoding = property(input, 'encoding');
  if (encoding) properties.add('encoding', encoding);
  const bytes = coerce(requiredField(input, 'value'), 'Binary') as Binary;
  return read(bytes, toText(requiredField(input, 'mimeType')), properties.build(), name);
}

function describeFailure({ reason, code, position, cause }: ScriptError, logs: Value[]): DwObject {
  const start = position && objectOf({ line: position.line, column: position.column });
  const location = objectOfPresent({ start, locationString: position?.lineText ?? 'Unknown location' });
  const kind = cause instanceof RuntimeError ? cause.kind : code;
  return objectOf({ success: false, message: reason, kind, location, logs });
}

async function execute(
  result: Result,
  source: string,
  context: CallContext,
  files: DwObject,
  [readerInputs = EMPTY_OBJECT, inputValues = EMPTY_OBJECT, configuration = EMPTY_OBJECT]: Arguments,
): Promise<Value> {
  const refused = configuration.shape.names.find((name) => !SETTINGS.includes(name));
  if (refused)
    throw invalidArgument(`\`${refused}\` is not supported. The settings are ${SETTINGS.join(', ')}`);
  const inputs = new Map<string, Data>(inputValues.entries());
  for (const name of readerInputs.shape.names) inputs.set(name, readInput(readerInputs, name));
  const host = new InnerHost(context.host, files);
  const { logs } = host;
  try {
    const script = context.compile!(source, { names: [...inputs.keys()], host });
    if (result === 'value')
      return objectOf({ success: true, value: await script.evaluate(namedInputs(inputs)), logs });
    const type = MediaType.parse(property(configuration, 'outputMimeType') ?? DEFAULT_TYPE);
    const fallback = writerFor(type, optionsOf(objectAt(configuration, 'writerProperties')));
    const { body, mediaType } = await script.runToContent(namedInputs(inputs), fallback);
    const encoding = mediaType.charset ?? 'UTF-8';
    return objectOf({ success: true, value: body, mimeType: mediaType.essence, encoding, logs });
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    if (error.cause instanceof TooDeep) throw error.cause;
    if (property(configuration, 'onException') === 'FAIL') throw new RuntimeError(error.message);
    return describeFailure(error, logs);
  }
}

function ofFiles(result: Result): NativeFunction {
  const body = (context: CallContext, name: string, files: DwObject, ...rest: Arguments): Promise<Value> =>
    execute(result, toText(requiredField(files, name)), context, files, rest);
  return native(waiting(['String', 'Object', 'Object?', 'Object?', 'Object?'], body));
}

function ofUrl(result: Result): NativeFunction {
  return native(
    waiting(['String', 'Object?', 'Object?', 'Object?'], (context, url, ...rest) =>
      withUrlBytes(context, url, (bytes) => execute(result, toText(bytes), context, EMPTY_OBJECT, rest)),
    ),
  );
}

export function evaluationFunctions(): NativeModule {
  const {
    Any: any,
    Binary: binary,
    Function: lambda,
    Number: number,
    Object: object,
    String: text,
  } = BASIC_TYPES;
  const level = literalsType('INFO', 'ERROR', 'WARN');
  const logEntry = objectTypeOf({ level, timestamp: text, message: text });
  const logs = arrayType(logEntry);
  const position = objectTypeOf({ 'index?': number, line: number, column: number });
  const location = objectTypeOf({ 'start?': position, 'end?': position, locationString: text });
  return {
    eval: ofFiles('value'),
    run: ofFiles('written'),
    evalUrl: ofUrl('value'),
    runUrl: ofUrl('written'),
    ...namedTypes({
      EvalSuccess: objectTypeOf({ success: literalsType(true), value: any, logs }),
      RunSuccess: objectTypeOf({ success: literalsType(true), value: binary, mimeType: text, logs }),
      ExecutionFailure: objectTypeOf({
        success: literalsType(false),
        message: text,
        kind: text,
        location,
        logs,
      }),
      Location: location,
      Position: position,
      LogEntry: logEntry,
      LogLevel: level,
      LoggerService: objectTypeOf({ log: lambda }),
      SecurityManager: lambda,
      ReaderInput: objectTypeOf({ value: binary, 'encoding?': text, 'properties?': object, mimeType: text }),
      RuntimeExecutionConfiguration: objectTypeOf({ 'outputMimeType?': text, 'writerProperties?': object }),
    }),
  };
}
