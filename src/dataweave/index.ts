// `hinny/dataweave`: DataWeave on its own, outside any app.
import { fromJs, toBinary } from '../formats/index.ts';
import { Binary } from '../values/binary.ts';
import { Content } from '../values/content.ts';
import { MediaType } from '../values/media-type.ts';
import { cached } from '../values/patterns/cache.ts';
import type { Data } from '../values/value.ts';
import { compileScript } from './compile.ts';
import { namedInputs, STANDALONE_NAMES } from './named-inputs.ts';
import type { ScriptHost } from './script.ts';

export { ScriptError, type ScriptPosition } from './script-error.ts';

/** Text or bytes to parse, or a JavaScript value. Reader options are MIME parameters. */
export type Input =
  { readonly content: string | Uint8Array; readonly mimeType: string } | { readonly value: unknown };

export type Inputs = Readonly<Record<string, Input>>;

export interface Output {
  readonly content: Uint8Array;
  readonly mimeType: string;
}

export interface Options {
  /** The text of each file that the script may import or read, by path: `modules/Tax.dwl`. */
  readonly modules?: Readonly<Record<string, string>> | undefined;
  /** Where `log` writes. The default is standard error. */
  readonly log?: (line: string) => void;
}

export interface Transform {
  /** An input that is left out is null. Every failure of the script is a `ScriptError`. */
  run(inputs?: Inputs): Promise<Output>;
}

/** Compiles a script once, to run many times. It may use `payload`, `vars`, `attributes` and `inputNames`. */
export function compile(
  script: string,
  options: Options & { readonly inputNames?: readonly string[] } = {},
): Transform {
  const names = [...STANDALONE_NAMES, ...(options.inputNames ?? [])];
  const compiled = compileScript(script, { names, host: hostOf(options) });
  return {
    async run(inputs = {}) {
      const data = new Map(Object.entries(inputs).map(([name, input]) => [name, dataOf(input)]));
      const content = await compiled.runToContent(namedInputs(data));
      return { content: toBinary(content).bytes(), mimeType: content.mediaType.toString() };
    },
  };
}

/** Compiles and runs a script. With no `output` directive and no input to go by, the result is JSON. */
export async function evaluate(
  script: string,
  options: Options & { readonly inputs?: Inputs } = {},
): Promise<Output> {
  return compile(script, { ...options, inputNames: Object.keys(options.inputs ?? {}) }).run(options.inputs);
}

const mediaTypeNamed = cached(MediaType.parse);

function dataOf(input: Input): Data {
  if ('value' in input) return fromJs(input.value);
  const { content, mimeType } = input;
  return new Content(typeof content === 'string' ? content : Binary.of(content), mediaTypeNamed(mimeType));
}

function hostOf({ modules = {}, log = console.error }: Options): ScriptHost {
  return {
    resource: (path) => (Object.hasOwn(modules, path) ? Buffer.from(modules[path]!) : undefined),
    hostFunction: () => undefined,
    log,
  };
}
