// dw::Core: reading, writing and logging.
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import {
  toText as asJavaPrints,
  type FormatOptions,
  findFormat,
  mediaTypeOfId,
  readWith,
  type Writer,
  writeNow,
  writerFor,
} from '../../../formats/index.ts';
import { Binary } from '../../../values/binary.ts';
import { decodeText } from '../../../values/charset.ts';
import { Content } from '../../../values/content.ts';
import { DataError } from '../../../values/data-error.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import { MediaType } from '../../../values/media-type.ts';
import type { DwObject } from '../../../values/object.ts';
import { cached } from '../../../values/patterns/cache.ts';
import type { Value } from '../../../values/value.ts';
import { toText } from '../../runtime/coerce.ts';
import { equals } from '../../runtime/compare.ts';
import { force } from '../../runtime/force.ts';
import {
  type CallContext,
  effect,
  type NativeFunction,
  type NativeModule,
  native,
  overload,
  waiting,
} from '../../runtime/native.ts';
import { RuntimeError } from '../../runtime/runtime-error.ts';

export const DEFAULT_TYPE = 'application/dw';
const CLASSPATH = /^classpath:/i;
const DOWNLOAD_TIMEOUT_MS = 300_000;

export function isBinaryFormat(id: string | undefined): boolean {
  return id === 'binary' || id === 'excel' || id === 'multipart';
}

/** A MIME type, or a format's id such as `json`. */
function mediaTypeNamed(type: string): MediaType {
  return (type.includes('/') ? undefined : mediaTypeOfId(type)) ?? MediaType.parse(type);
}

export function optionsOf(properties: DwObject | undefined): FormatOptions {
  return new Map(properties?.entries());
}

export function read(
  body: Binary | string,
  type = DEFAULT_TYPE,
  properties?: DwObject,
  origin?: string,
): Value {
  return readWith(new Content(body, mediaTypeNamed(type), origin), optionsOf(properties));
}

/** By type. A script that writes for each row nearly always does so in the same way. */
const latestWriter = cached((): { properties?: DwObject | undefined; writer?: Writer } => ({}));

function writerNamed(type: string, properties: DwObject | undefined): Writer {
  const latest = latestWriter(type);
  if (latest.writer === undefined || !equals(properties ?? null, latest.properties ?? null)) {
    latest.writer = writerFor(mediaTypeNamed(type), optionsOf(properties));
    latest.properties = properties;
  }
  return latest.writer;
}

export function write(value: Value, type = DEFAULT_TYPE, properties?: DwObject): Value {
  const written = writeNow(writerNamed(type, properties), value);
  // A Java value comes back as Java prints it, since the result is always text or bytes.
  if (!(written instanceof Content)) return written instanceof Binary ? written : asJavaPrints(written);
  const { body, mediaType } = written;
  if (typeof body === 'string' || isBinaryFormat(findFormat(mediaType)?.id)) return body;
  return decodeText(body.bytes(), mediaType.charset);
}

/** A value as a script would spell it. */
export function sourceText(value: Value): string {
  return toText(write(value));
}

function log({ host }: CallContext, prefix: string, value: Value): Value {
  const line = (prefix === '' ? '' : `${prefix} - `) + sourceText(force(value));
  if (host) host.log(line);
  else console.error(line);
  return value;
}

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

async function download(url: string): Promise<Binary> {
  if (!URL.canParse(url)) throw new Error('it is not a URL such as classpath://data.json');
  const address = new URL(url);
  if (address.protocol === 'file:') return Binary.from(createReadStream(address));
  if (!/^https?:$/.test(address.protocol))
    throw new Error('only classpath, file, http and https URLs can be read');
  if (address.username || address.password) throw new Error('a URL cannot hold a login; use an HTTP request');
  const response = await fetch(address, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  if (response.ok) return response.body ? Binary.from(response.body) : Binary.of(Buffer.alloc(0));
  await response.body?.cancel();
  throw new Error(`the server answered ${response.status}`);
}

/** A resource of the app is there at once. */
export function withUrlBytes(
  context: CallContext,
  url: string,
  use: (bytes: Binary) => MaybePromise<Value>,
): MaybePromise<Value> {
  if (CLASSPATH.test(url)) return use(resourceBytes(context, url.replace(CLASSPATH, '')));
  return download(url).then(use, (error: Error) => {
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
    return script.evaluate({ binding: () => null, variable: () => undefined });
  }
}

/** Stands in for `read` where the text is one of the app's own properties, such as `now() - |P1D|`. */
export const READ_SETTING: NativeFunction = native(
  waiting(['String'], (context, text) => readScript(context, Binary.of(Buffer.from(text)), 'a property')),
);

const LOG = native(
  effect(['Raw'], (context, value) => log(context, '', value)),
  effect(['String', 'Raw'], log),
);

export const IO: NativeModule = {
  read: native(
    overload(['String', 'String?', 'Object?'], read),
    overload(['Binary', 'String?', 'Object?'], read),
  ),
  readUrl: native(
    waiting(['String', 'String?', 'Object?'], (context, url, type, properties) =>
      withUrlBytes(context, url, (bytes) =>
        isOwnScript(url, type)
          ? readScript(context, bytes, url)
          : read(bytes, type, properties, shownUrl(url)),
      ),
    ),
  ),
  write: native(overload(['Raw', 'String?', 'Object?'], write)),
  log: LOG,
  logInfo: LOG,
  logWarn: LOG,
  logError: LOG,
  // Mule's default level leaves these out.
  logDebug: native(
    overload(['Raw'], (value) => value),
    overload(['String', 'Raw'], (_, value) => value),
  ),
};
