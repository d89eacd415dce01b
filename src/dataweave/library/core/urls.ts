// dw::Core: `readUrl`, and the resources and downloads behind it.
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { findFormat } from '../../../formats/index.ts';
import { Binary, BinaryBuilder } from '../../../values/binary.ts';
import { decodeText } from '../../../values/charset.ts';
import { DataError } from '../../../values/data-error.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import type { Value } from '../../../values/value.ts';
import { NO_INPUTS } from '../../named-inputs.ts';
import { type CallContext, type NativeFunction, native, waiting } from '../../runtime/native.ts';
import { RuntimeError } from '../../runtime/runtime-error.ts';
import { DEFAULT_TYPE, mediaTypeNamed, read } from './io.ts';

const CLASSPATH = /^classpath:/i;
const MAX_DOWNLOAD_MINUTES = 5;
const MAX_DOWNLOAD_GIB = 1;

export function resourceBytes({ host }: CallContext, path: string): Binary {
  const resource = posix.normalize(path).replace(/^\/+/, '');
  const bytes = host?.resource(resource);
  if (bytes === undefined)
    throw new RuntimeError(`The app has no resource "${resource}"`, 'InvalidLocationException');
  return Binary.of(bytes);
}

/** Without the user, password and query, which may be secret. */
function shownUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');
}

async function bytesAt(url: string): Promise<Binary> {
  if (!URL.canParse(url)) throw new Error('it is not a URL such as classpath://data.json');
  const address = new URL(url);
  if (address.protocol === 'file:') return Binary.from(createReadStream(address));
  if (!/^https?:$/.test(address.protocol)) {
    throw new Error('only classpath, file, http and https URLs can be read');
  }
  if (address.username || address.password) throw new Error('a URL cannot hold a login; use an HTTP request');
  const abort = new AbortController();
  const timer = setTimeout(
    () => abort.abort(new Error(`a download may take at most ${MAX_DOWNLOAD_MINUTES} minutes`)),
    MAX_DOWNLOAD_MINUTES * 60_000,
  );
  try {
    return await download(address, abort.signal);
  } finally {
    clearTimeout(timer);
    abort.abort();
  }
}

async function download(address: URL, signal: AbortSignal): Promise<Binary> {
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const checkSize = (size: number): void => {
    if (size > MAX_DOWNLOAD_GIB * 2 ** 30)
      throw new Error(`a download may be at most ${MAX_DOWNLOAD_GIB} GiB`);
  };
  checkSize(Number(response.headers.get('content-length')));
  const bytes = new BinaryBuilder();
  for await (const chunk of response.body ?? []) {
    checkSize(bytes.length + chunk.length);
    bytes.append(chunk);
  }
  return bytes.build();
}

/** A resource of the app is there at once. */
export function withUrlBytes(
  context: CallContext,
  url: string,
  use: (bytes: Binary) => MaybePromise<Value>,
): MaybePromise<Value> {
  if (CLASSPATH.test(url)) return use(resourceBytes(context, url.replace(CLASSPATH, '')));
  return bytesAt(url).then(use, (error: Error) => {
    const { message } = error.cause instanceof Error && error.cause.message ? error.cause : error;
    throw new RuntimeError(`Cannot read ${shownUrl(url)}: ${message}`, 'InvalidLocationException');
  });
}

function isOwnScript(url: string, type = DEFAULT_TYPE): boolean {
  return CLASSPATH.test(url) && url.endsWith('.dwl') && findFormat(mediaTypeNamed(type))?.id === 'dw';
}

/** The app's own text is code, not data, so it may hold more than literals. It has no inputs. */
function readScript(context: CallContext, bytes: Binary, url: string): MaybePromise<Value> {
  try {
    return read(bytes, DEFAULT_TYPE, undefined, url);
  } catch (error) {
    if (!(error instanceof DataError && context.compile && context.host)) throw error;
    // The writer's options do not matter to a value, and recorded test data names some that only Mule has.
    const source = decodeText(bytes.bytes(), undefined).replace(/^(output\s+application\/dw)\b.*$/m, '$1');
    const script = context.compile(source, { names: [], host: context.host });
    return script.evaluate(NO_INPUTS);
  }
}

/** Stands in for `read` where the text is one of the app's own properties, such as `now() - |P1D|`. */
export const READ_SETTING: NativeFunction = native(
  waiting(['String'], (context, text) => readScript(context, Binary.of(Buffer.from(text)), 'a property')),
);

export const READ_URL: NativeFunction = native(
  waiting(['String', 'String?', 'Object?'], (context, url, type, properties) =>
    withUrlBytes(context, url, (bytes) =>
      isOwnScript(url, type) ? readScript(context, bytes, url) : read(bytes, type, properties, shownUrl(url)),
    ),
  ),
);
