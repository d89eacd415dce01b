// `hinny dw`: runs one DataWeave script.
import {
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  writeSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { compileScript } from '../dataweave/compile.ts';
import { namedInputs, STANDALONE_NAMES } from '../dataweave/named-inputs.ts';
import type { ScriptHost } from '../dataweave/script.ts';
import { mediaTypeForFile, mediaTypeOfId, toBinary, type Writer, writerFor } from '../formats/index.ts';
import { Binary } from '../values/binary.ts';
import { Content } from '../values/content.ts';
import { BINARY_TYPE, JSON_TYPE, MediaType } from '../values/media-type.ts';
import { OpenFile } from '../values/open-file.ts';
import type { Data } from '../values/value.ts';
import { UsageError } from './usage-error.ts';

const STANDARD_INPUT = '-';
const COPIED_BYTES = 1 << 18;

const OPTIONS = {
  file: { type: 'string', short: 'f' },
  input: { type: 'string', short: 'i', multiple: true },
  type: { type: 'string', short: 't', multiple: true },
  output: { type: 'string', short: 'o' },
} as const;

export async function dw(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (positionals.length + (values.file ? 1 : 0) !== 1) throw new UsageError('Give one script, or -f FILE');
  const files = byName(values.input);
  const types = byName(values.type);
  for (const name of types.keys()) {
    if (name !== 'payload' && !files.has(name)) {
      throw new UsageError(`--type names "${name}", which no -i does`);
    }
  }
  const source = values.file ? readFileSync(values.file, 'utf8') : positionals[0]!;
  const host = hostIn(values.file ? dirname(values.file) : '.');
  const script = compileScript(source, { names: [...STANDALONE_NAMES, ...files.keys()], host });
  if (script.inputsUsed.has('payload') && !files.has('payload') && !process.stdin.isTTY) {
    files.set('payload', STANDARD_INPUT);
  }
  const inputs = new Map<string, Data>();
  for (const [name, path] of files) {
    const type = types.has(name) ? typeNamed(types.get(name)!) : script.declaredTypeOf(name);
    inputs.set(name, await contentOf(path, type));
  }
  // The result is whole, in a spill file if it is large, before any of it is written: a failed script
  // leaves no half-written file, and the output may replace an input.
  const result = await script.runToContent(
    namedInputs(inputs),
    values.output ? writerForFile(values.output) : undefined,
  );
  await writeOut(toBinary(result), values.output);
  return 0;
}

/** Each `NAME=VALUE`. With no name, the value is the payload's. */
function byName(settings: readonly string[] = []): Map<string, string> {
  const named = new Map<string, string>();
  for (const setting of settings) {
    const [, name = 'payload', value] = /^(?:(\w+)=)?(.*)$/s.exec(setting)!;
    if (named.has(name)) throw new UsageError(`"${name}" is given twice`);
    named.set(name, value!);
  }
  return named;
}

function typeNamed(text: string): MediaType {
  const [id, ...parameters] = text.split(';');
  const essence = id!.includes('/') ? id : mediaTypeOfId(id!.trim())?.essence;
  if (essence === undefined) throw new UsageError(`"${id}" is neither a MIME type nor a format such as csv`);
  return MediaType.parse([essence, ...parameters].join(';'));
}

async function contentOf(path: string, type: MediaType | undefined): Promise<Content> {
  if (path === STANDARD_INPUT) {
    return new Content(await Binary.from(process.stdin), type ?? JSON_TYPE, 'standard input');
  }
  const descriptor = openSync(path, 'r');
  const stats = fstatSync(descriptor);
  const bytes = stats.isFile()
    ? Binary.inFile(new OpenFile(descriptor, path), stats.size)
    : await Binary.from(createReadStream(path, { fd: descriptor }));
  return new Content(bytes, type ?? mediaTypeForFile(path), path);
}

/** For a script with no `output` directive. */
function writerForFile(path: string): Writer | undefined {
  const type = mediaTypeForFile(path);
  return type.essence === BINARY_TYPE.essence ? undefined : writerFor(type);
}

function hostIn(folder: string): ScriptHost {
  return {
    resource: (path) => (existsSync(resolve(folder, path)) ? readFileSync(resolve(folder, path)) : undefined),
    hostFunction: () => undefined,
    log: console.error,
  };
}

async function writeOut(bytes: Binary, path: string | undefined): Promise<void> {
  if (path !== undefined) {
    const descriptor = openSync(path, 'w');
    const buffer = Buffer.allocUnsafe(Math.min(COPIED_BYTES, bytes.length));
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(descriptor, buffer, 0, bytes.copyInto(buffer, done));
    }
    return closeSync(descriptor);
  }
  const ending = process.stdout.isTTY ? [Buffer.from('\n')] : [];
  try {
    await pipeline(
      function* () {
        yield* bytes.chunks();
        yield* ending;
      },
      process.stdout,
      { end: false },
    );
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}
