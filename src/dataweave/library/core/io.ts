import {
  toText as asJavaPrints,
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
import { MediaType } from '../../../values/media-type.ts';
import type { DwObject } from '../../../values/object.ts';
import { cached } from '../../../values/patterns/cache.ts';
import type { Value } from '../../../values/value.ts';
import { optionsOf } from '../../output.ts';
import { toText } from '../../runtime/coerce.ts';
import { equals } from '../../runtime/compare.ts';
import { force } from '../../runtime/force.ts';
import { type CallContext, effect, type NativeModule, native, overload } from '../../runtime/native.ts';

export const DEFAULT_TYPE = 'application/dw';

export function isBinaryFormat(id: string | undefined): boolean {
  return id === 'binary' || id === 'excel' || id === 'multipart';
}

/** A MIME type, or a format's id such as `json`. */
export function mediaTypeNamed(type: string): MediaType {
  return (type.includes('/') ? undefined : mediaTypeOfId(type)) ?? MediaType.parse(type);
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

const LOG = native(
  effect(['Raw'], (context, value) => log(context, '', value)),
  effect(['String', 'Raw'], log),
);

export const IO: NativeModule = {
  read: native(
    overload(['String', 'String?', 'Object?'], read),
    overload(['Binary', 'String?', 'Object?'], read),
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
