// The worker thread that runs scripts over large inputs.
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { Binary, type FilePlace } from '../../values/binary.ts';
import { OpenFile } from '../../values/open-file.ts';
import { finish } from '../../values/steps.ts';
import type { Data, Value } from '../../values/value.ts';
import { compileScript } from '../compile.ts';
import { type HashKey, hashKey } from '../runtime/compare.ts';
import { RuntimeError } from '../runtime/runtime-error.ts';
import type { Bindings, HostFunction, Script, ScriptHost } from '../script.ts';
import { ScriptError } from '../script-error.ts';
import { type FileHandle, NotPortable, type Parcel, pack, unpack } from './parcel.ts';
import type { Answer, InputData, Outcome, Services, Task, WorkerData, WorkerMessage } from './protocol.ts';

const MAX_KEPT_DOCUMENTS = 3;

const { answers, answered } = workerData as WorkerData;
const send = (message: WorkerMessage): void => parentPort!.postMessage(message);

/** The latest last. A flow's scripts tend to read the same document, one after another. */
const documents = new Map<number, Data>();

/** By script, whose compiled code has been tuned by its earlier runs. */
const idleRunners = new Map<number, Runner>();

let questionCount = 0;
let answerCount = 0;

/** Passes over any answer that was left unread because the stack overflowed. */
function answerTo(question: WorkerMessage): Answer {
  send(question);
  questionCount++;
  for (;;) {
    while (Atomics.load(answered, 0) === answerCount) Atomics.wait(answered, 0, answerCount);
    const { message } = receiveMessageOnPort(answers)!;
    if (++answerCount === questionCount) return message;
  }
}

function borrow({ descriptor, label }: FileHandle): OpenFile {
  return new OpenFile(descriptor, label, true);
}

function opened(parcel: Parcel): Data {
  return finish(unpack(parcel, borrow))[0]!;
}

function inputOf({ parcel, documentId }: InputData): Data {
  if (documentId === undefined) return opened(parcel);
  const document = documents.get(documentId) ?? opened(parcel);
  documents.delete(documentId);
  documents.set(documentId, document);
  if (documents.size > MAX_KEPT_DOCUMENTS) documents.delete(documents.keys().next().value!);
  return document;
}

/** Runs one script, for one job at a time. Its inputs and its host stay in the main thread, and are asked for. */
class Runner implements Bindings, ScriptHost {
  private script: Script | undefined = undefined;
  private job = 0;
  private readonly known = new Map<HashKey, Data | undefined>();
  private readonly variables = new Map<string, Data | undefined>();
  private outbox: OpenFile | undefined = undefined;

  async run(job: number, { source, method, ...options }: Task): Promise<Outcome> {
    this.job = job;
    try {
      this.script ??= compileScript(source, { ...options, host: this });
      const { script } = this;
      const { value, mediaType } =
        method === 'evaluateTyped'
          ? await script.evaluateTyped(this)
          : { value: await script[method](this), mediaType: undefined };
      return { result: this.packed([value]), mediaType: mediaType?.toString() };
    } catch (error) {
      if (!(error instanceof ScriptError)) return { declined: true };
      const { code, reason, position, cause } = error;
      return {
        failure: { code, reason, position, kind: cause instanceof RuntimeError ? cause.kind : undefined },
      };
    } finally {
      this.known.clear();
      this.variables.clear();
      this.outbox = undefined;
    }
  }

  binding(name: string): Data {
    return once(this.known, name, () => inputOf(this.ask('binding', name)))!;
  }

  variable(name: string): Data | undefined {
    return once(this.variables, name, () => {
      const input = this.ask('variable', name);
      return input && inputOf(input);
    });
  }

  resource(path: string): Uint8Array | undefined {
    return this.ask('resource', path);
  }

  hostFunction(name: string): HostFunction | undefined {
    const signature = this.ask('signature', name);
    const call = (_: Bindings, args: readonly Value[]): Data =>
      once(this.known, hashKey([name, ...args]), () => opened(this.ask('call', name, this.packed([args]))))!;
    return signature && { ...signature, call };
  }

  log(line: string): void {
    this.ask('log', line);
  }

  private ask<Name extends keyof Services>(
    service: Name,
    ...args: Parameters<Services[Name]>
  ): ReturnType<Services[Name]> {
    const answer = answerTo({ job: this.job, question: { service, args } });
    if (answer === null) throw new NotPortable();
    return answer.value as ReturnType<Services[Name]>;
  }

  /** The worker's own files close when it ends, so their bytes are copied into one of the main thread's. */
  private packed(items: readonly Data[]): Parcel {
    return pack(items, (bytes) => {
      if ((bytes.source as FilePlace).file.isBorrowed) return bytes;
      this.outbox ??= borrow(this.ask('outbox'));
      const start = this.outbox.appended;
      for (const chunk of bytes.chunks()) this.outbox.append(chunk);
      return Binary.inFile(this.outbox, bytes.length, start);
    });
  }
}

function once<Key, Result>(results: Map<Key, Result>, key: Key, compute: () => Result): Result {
  if (!results.has(key)) results.set(key, compute());
  return results.get(key)!;
}

parentPort!.on('message', async ({ job, task }: { job: number; task: Task }) => {
  const runner = idleRunners.get(task.scriptId) ?? new Runner();
  idleRunners.delete(task.scriptId);
  send({ job, outcome: await runner.run(job, task) });
  idleRunners.set(task.scriptId, runner);
});
