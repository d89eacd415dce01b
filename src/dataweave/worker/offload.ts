// Parsing a large document, or sorting it, cannot pause. In a flow, such work goes to a worker thread, so that
// the event loop goes on serving everything else.
import { findFormat } from '../../formats/index.ts';
import { type Binary, BinaryBuilder, type FilePlace, IN_MEMORY_BYTES } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import { MediaType } from '../../values/media-type.ts';
import { OpenFile } from '../../values/open-file.ts';
import { Spool } from '../../values/spool.ts';
import { drive, finish, type Steps } from '../../values/steps.ts';
import type { Data, Value } from '../../values/value.ts';
import { type CompiledScript, compileScript } from '../compile.ts';
import { RuntimeError } from '../runtime/runtime-error.ts';
import type { Bindings, CompileOptions, Script, ScriptHost, TypedValue } from '../script.ts';
import { ScriptError } from '../script-error.ts';
import { type FileHandle, type Parcel, pack, unpack } from './parcel.ts';
import type { Failure, InputData, Services, Task } from './protocol.ts';

/** An input that is used more often is a look-up table in a loop, where a trip to the worker would dominate. */
const MAX_TRIPS = 12;

const UNPARSED_FORMATS = new Set([undefined, 'binary', 'text', 'java']);

interface LargeInput {
  readonly id: number;
  trips: number;
  /** A document that was in memory, moved to a file. A message would copy it without a pause. */
  inFile?: Content;
}

const largeInputs = new WeakMap<Content | Spool, LargeInput>();
let largeInputCount = 0;
let scriptCount = 0;

export function compileForFlow(
  source: string,
  options: CompileOptions & { readonly host: ScriptHost },
): Script {
  const script = compileScript(source, options);
  const { isSelfContained, isBareInput, inputsUsed, variablesUsed } = script.entry;
  const readsData = inputsUsed.has('payload') || variablesUsed.size > 0;
  return isSelfContained && readsData && !isBareInput
    ? new OffloadingScript(script, source, options)
    : script;
}

function isLarge(data: Data | undefined): data is Content | Spool {
  if (data instanceof Spool) return data.bytes.length > IN_MEMORY_BYTES && !data.isHeld;
  if (!(data instanceof Content) || data.body.length <= IN_MEMORY_BYTES) return false;
  return !UNPARSED_FORMATS.has(findFormat(data.mediaType)?.id);
}

/** Counts the trip. */
function isWorthATrip(data: Data | undefined): boolean {
  if (!isLarge(data)) return false;
  if (!largeInputs.has(data)) largeInputs.set(data, { id: largeInputCount++, trips: 0 });
  return ++largeInputs.get(data)!.trips <= MAX_TRIPS;
}

function* moveToFile(data: Data | undefined): Steps {
  if (!(data instanceof Content) || typeof data.body === 'string' || !Buffer.isBuffer(data.body.source))
    return;
  const input = largeInputs.get(data);
  if (input === undefined || input.inFile) return;
  const bytes = new BinaryBuilder();
  for (const chunk of data.body.chunks()) yield bytes.append(chunk);
  input.inFile = new Content(bytes.build(), data.mediaType, data.origin);
}

class OffloadingScript implements Script {
  readonly outputType: MediaType | undefined;
  private readonly script: CompiledScript;
  private readonly task: Omit<Task, 'method'>;
  private readonly host: ScriptHost;
  private readonly readsPayload: boolean;

  constructor(
    script: CompiledScript,
    source: string,
    { host, ...options }: CompileOptions & { host: ScriptHost },
  ) {
    this.outputType = script.outputType;
    this.script = script;
    this.task = { ...options, source, scriptId: scriptCount++ };
    this.host = host;
    this.readsPayload = script.inputsUsed.has('payload');
  }

  run(bindings: Bindings): MaybePromise<Data> {
    if (!this.hasLargeInput(bindings)) return this.script.run(bindings);
    return this.offload('run', bindings).then((done) => (done ? done.value : this.script.run(bindings)));
  }

  evaluate(bindings: Bindings): MaybePromise<Value> {
    if (!this.hasLargeInput(bindings)) return this.script.evaluate(bindings);
    return this.offload('evaluate', bindings).then((done) =>
      done ? done.value : this.script.evaluate(bindings),
    );
  }

  evaluateTyped(bindings: Bindings): MaybePromise<TypedValue> {
    if (!this.hasLargeInput(bindings)) return this.script.evaluateTyped(bindings);
    return this.offload('evaluateTyped', bindings).then(
      (done) => done ?? this.script.evaluateTyped(bindings),
    );
  }

  private hasLargeInput(bindings: Bindings): boolean {
    if (this.readsPayload && isWorthATrip(bindings.binding('payload'))) return true;
    for (const name of this.script.entry.variablesUsed)
      if (isWorthATrip(bindings.variable(name))) return true;
    return false;
  }

  /** `undefined` if an input or the result cannot cross between threads. */
  private async offload(method: Task['method'], bindings: Bindings): Promise<TypedValue | undefined> {
    const { runInWorker } = await import('./thread.ts');
    if (this.readsPayload) await drive(moveToFile(bindings.binding('payload')));
    for (const name of this.script.entry.variablesUsed) await drive(moveToFile(bindings.variable(name)));
    const files = new LentFiles();
    const outcome = await runInWorker({ ...this.task, method }, servicesFor(bindings, this.host, files));
    if ('declined' in outcome) return undefined;
    if ('failure' in outcome) throw errorOf(outcome.failure);
    const [value] = await drive(unpack(outcome.result, files.fileOf));
    return { value: value as Value, mediaType: MediaType.parse(outcome.mediaType ?? 'application/java') };
  }
}

/** The files that the worker may use during one job. Being here keeps them open. */
class LentFiles {
  private readonly files = new Map<number, OpenFile>();

  readonly fileOf = ({ descriptor }: FileHandle): OpenFile => this.files.get(descriptor)!;

  lend(file: OpenFile): FileHandle {
    this.files.set(file.descriptor, file);
    return { descriptor: file.descriptor, label: file.label };
  }

  pack(data: Data): Parcel {
    return pack([data], (bytes: Binary) => {
      this.lend((bytes.source as FilePlace).file);
      return bytes;
    });
  }
}

function servicesFor(bindings: Bindings, host: ScriptHost, files: LentFiles): Services {
  const inputOf = (data: Data): InputData => {
    const document = data instanceof Content ? largeInputs.get(data) : undefined;
    return { parcel: files.pack(document?.inFile ?? data), documentId: document?.id };
  };
  return {
    binding: (name) => inputOf(bindings.binding(name)),
    variable(name) {
      const data = bindings.variable(name);
      return data === undefined ? undefined : inputOf(data);
    },
    resource: (path) => host.resource(path),
    signature(name) {
      const found = host.hostFunction(name);
      return found && { minArguments: found.minArguments, maxArguments: found.maxArguments };
    },
    call(name, parcel) {
      const [args] = finish(unpack(parcel, files.fileOf));
      return files.pack(host.hostFunction(name)!.call(bindings, args as Value[]) as Data);
    },
    log: (line) => host.log(line),
    outbox: () => files.lend(OpenFile.temporary()),
  };
}

function errorOf({ code, reason, position, kind }: Failure): ScriptError {
  return new ScriptError(
    code,
    reason,
    position,
    kind ? { cause: new RuntimeError(reason, kind) } : undefined,
  );
}
