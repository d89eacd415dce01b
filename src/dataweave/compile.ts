import { findFormat, type Writer, writerFor, writeToContent, writeToData } from '../formats/index.ts';
import { Content } from '../values/content.ts';
import { DataError } from '../values/data-error.ts';
import { andThen, attempt, type MaybePromise } from '../values/maybe-promise.ts';
import { JAVA_TYPE, JSON_TYPE, type MediaType } from '../values/media-type.ts';
import { DwObject } from '../values/object.ts';
import { drain } from '../values/spool.ts';
import { drive } from '../values/steps.ts';
import { StoredSequence } from '../values/stored-sequence.ts';
import { Tagged, untag } from '../values/tagged.ts';
import type { Data, Value } from '../values/value.ts';
import { compileEntry, type Entry } from './compiler/entry.ts';
import { constantObject } from './compiler/types.ts';
import { asLegacyOutput } from './legacy/output.ts';
import { commonType, declaredWriter, inferredWriter, mediaTypeOf } from './output.ts';
import { asScriptError, isStackOverflow } from './runtime/failure.ts';
import { forgetIndexes } from './runtime/index-cache.ts';
import { Inputs } from './runtime/inputs.ts';
import type { Bindings, CompileOptions, Script, TypedValue } from './script.ts';
import { ScriptError } from './script-error.ts';
import { parseDocument } from './syntax/parse.ts';
import { Source } from './syntax/source.ts';
import type { Document, Expression, Version } from './syntax/tree.ts';

/** A result that may still be lazy, with the writer that it is meant for. */
interface Unwritten {
  readonly value: Value;
  readonly writer: Writer;
}

export function compileScript(source: string, options: CompileOptions): CompiledScript {
  try {
    return new CompiledScript(Source.normalised(source), options);
  } catch (error) {
    if (error instanceof DataError) throw new ScriptError('format', error.message);
    if (!isStackOverflow(error)) throw error;
    throw new ScriptError(
      'limit',
      'This script nests too deeply, has too long a chain of operators, or has a type that is defined as itself',
    );
  }
}

function rethrow(error: unknown): never {
  throw asScriptError(error);
}

/** The XML element that a value came from means nothing outside a script. */
function withoutElement(value: Value): Value {
  return value instanceof Tagged && !value.schema ? value.value : value;
}

export class CompiledScript implements Script {
  readonly outputType: MediaType | undefined;
  private readonly version: Version;
  private readonly inputDirectives: Document['inputs'];
  readonly entry: Entry;
  private readonly writer: Writer | undefined;
  /** Set when the `output` options are computed. The entry then gives them, with the result, as a pair. */
  private readonly writerWith: ((options: DwObject) => Writer) | undefined;

  constructor(source: Source, { names, version = 2, host }: CompileOptions) {
    const document = parseDocument(source, version);
    const { output } = document;
    this.version = document.version;
    this.inputDirectives = document.inputs;
    if (!document.body) throw source.error('syntax', 'Expected `---` and an expression', source.text.length);
    let body: Expression = document.body;
    try {
      this.outputType = output && mediaTypeOf(output);
      if (output) {
        const writerWith = (options: DwObject): Writer => declaredWriter(document, output, options);
        const options = constantObject(output.options);
        if (options) this.writer = writerWith(options);
        else {
          this.writerWith = writerWith;
          body = { kind: 'array', at: body.at, items: [output.options, body] };
        }
      }
    } catch (error) {
      throw error instanceof DataError ? source.error('format', error.message, output!.at) : error;
    }
    this.entry = compileEntry(source, document, body, names, { host, compile: compileScript });
  }

  run(bindings: Bindings): MaybePromise<Data> {
    return this.finished(bindings, (data, inputs) => {
      if (!this.outputType && (this.entry.isBareInput || data instanceof Content)) return data;
      if (!this.outputType && typeof data === 'string' && !inputs.typesRead) return data;
      const { value, writer } = this.unwritten(data, inputs);
      return writeToData(writer, value);
    });
  }

  evaluate(bindings: Bindings): MaybePromise<Value> {
    return this.finished(bindings, (data, inputs) => this.settled(data, inputs));
  }

  evaluateTyped(bindings: Bindings): MaybePromise<TypedValue> {
    return this.finished(bindings, (data, inputs) =>
      andThen(this.settled(data, inputs), (value) => ({
        value,
        mediaType: this.outputType ?? commonType(inputs.typesRead),
      })),
    );
  }

  /** Always bytes. With no `output` directive they come from `fallback`, or are JSON where Java is inferred. */
  runToContent(bindings: Bindings, fallback?: Writer): MaybePromise<Content> {
    return this.finished(bindings, (data, inputs) => {
      const { value, writer } = this.unwritten(data, inputs, fallback);
      const isInferredJava = !this.outputType && writer.mediaType.essence === JAVA_TYPE.essence;
      return writeToContent(isInferredJava ? writerFor(JSON_TYPE) : writer, value);
    });
  }

  /** The top-level names that the script refers to. */
  get inputsUsed(): ReadonlySet<string> {
    return this.entry.inputsUsed;
  }

  /** From the name's `input` directive. */
  declaredTypeOf(name: string): MediaType | undefined {
    const directive = this.inputDirectives.get(name);
    return directive && mediaTypeOf(directive);
  }

  private finished<Result>(
    bindings: Bindings,
    finish: (data: Data, inputs: Inputs) => MaybePromise<Result>,
  ): MaybePromise<Result> {
    if (this.version === 1) forgetIndexes();
    const inputs = new Inputs(bindings, this.version);
    return attempt(() => andThen(this.entry.run(inputs), (data) => finish(data, inputs)), rethrow);
  }

  private settled(data: Data, inputs: Inputs): MaybePromise<Value> {
    const value = withoutElement(this.writerWith ? (data as Value[])[1]! : inputs.read(data));
    const isSettled = typeof value !== 'object' || this.entry.isBareInput || value instanceof StoredSequence;
    return isSettled ? value : drive(drain(value));
  }

  private unwritten(data: Data, inputs: Inputs, fallback?: Writer): Unwritten {
    const [options, result] = this.writerWith ? (data as [DwObject, Value]) : [undefined, inputs.read(data)];
    // A later script may still select the attributes of an element with children.
    const value = untag(result) instanceof DwObject ? result : withoutElement(result);
    const writer =
      this.writerWith?.(options!) ?? this.writer ?? fallback ?? inferredWriter(inputs.typesRead, value);
    return {
      value: this.version === 1 ? asLegacyOutput(value, findFormat(writer.mediaType)?.id) : value,
      writer,
    };
  }
}
