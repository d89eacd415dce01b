import type { MaybePromise } from '../values/maybe-promise.ts';
import type { MediaType } from '../values/media-type.ts';
import type { Data, Value } from '../values/value.ts';

/** What a script can see of one run. A flow's event is one; so is a set of named inputs. */
export interface Bindings {
  /** A top-level name from `CompileOptions.names`: `payload`, `attributes`, `vars`, `error`, … */
  binding(name: string): Data;
  /** `vars.name`, without building the whole `vars` object. */
  variable(name: string): Data | undefined;
}

/** A function that the host adds, such as `p`, `lookup` or `Batch::getFirstException`. */
export interface HostFunction {
  readonly minArguments: number;
  readonly maxArguments: number;
  /** Only a function that says so may return a promise, and only scripts that call it pay for waiting. */
  readonly waits?: boolean;
  /** Whether its answer depends on its arguments alone, so that a worker thread may ask for it, once. */
  readonly isConstant?: boolean;
  call(bindings: Bindings, args: readonly Value[]): MaybePromise<Data>;
}

/** What scripts need from the app around them. */
export interface ScriptHost {
  /** A resource by its classpath-style path: `modules/Tax.dwl`, or a file for `readUrl`. */
  resource(path: string): Uint8Array | undefined;
  /** By the name that a script writes: `p`, `Mule::p`, `Batch::isFailedRecord`. */
  hostFunction(name: string): HostFunction | undefined;
  /** Where DataWeave's `log` writes. */
  log(line: string): void;
}

export interface CompileOptions {
  /** The top-level names that exist, besides those of `input` directives. Any other does not compile. */
  readonly names: readonly string[];
  /** For a script with no `%dw` line. The default is 2. */
  readonly version?: 1 | 2;
  readonly host?: ScriptHost;
}

/** Compiled once, run many times. Every failure is a `ScriptError`. */
export interface Script {
  /** From the `output` directive, if there is one. */
  readonly outputType: MediaType | undefined;
  /**
   * The result as a flow stores it: `Content` in the output type, or a plain value for `application/java`.
   * With no `output`, the type is inferred from the inputs used, and a bare `payload` or `vars.x` passes
   * through unparsed. The work is finished on return: a large array has been spooled, not left lazy.
   */
  run(bindings: Bindings): MaybePromise<Data>;
  /** The result as a value, whatever the output type: for conditions, parameters and collections. */
  evaluate(bindings: Bindings): MaybePromise<Value>;
  evaluateTyped(bindings: Bindings): MaybePromise<TypedValue>;
}

/** A result that has not been written, with the type that it would be written in. */
export interface TypedValue {
  readonly value: Value;
  readonly mediaType: MediaType;
}
