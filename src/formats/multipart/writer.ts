import { Binary, BinaryBuilder, type ByteSink } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import { MediaType } from '../../values/media-type.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { findFormat } from '../registry.ts';
import { eachItem, requireObject } from '../reshape.ts';
import { scalarText } from '../scalar-text.ts';
import { toBinary, writerFor } from '../write.ts';
import { positionsOf } from './positions.ts';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** With `isForm`, a part that has no name takes its key as one. */
export function* writeMultipart(value: Value, sink: ByteSink, boundary: string, isForm: boolean): Steps {
  const message = requireObject(value, 'Multipart output');
  const parts = untag(message.get('parts') ?? null);
  const preamble = message.get('preamble') ?? null;
  const write = (text: string): void => sink.append(Buffer.from(text));
  if (preamble !== null) write(`${scalarText(preamble, 'The preamble')}\r\n`);
  const entries = isArray(parts)
    ? [...eachItem(parts)].map((part, index): [string, Value] => [`${index}`, part])
    : requireObject(parts, 'The field "parts" of multipart output').entries();
  for (const [key, item] of entries) {
    const part = requireObject(item, `The part "${key}"`);
    const given = part.get('headers') ?? EMPTY_OBJECT;
    const headers = requireObject(given, `The headers of the part "${key}"`).entries();
    const body = yield* bodyOf(part, key, headerNamed(headers, 'content-type'));
    if (!positionsOf(Buffer.from(`--${boundary}`), body).next().done) {
      throw new DataError(
        `The part "${key}" holds the boundary. Leave out the option boundary, to get a random one`,
      );
    }
    write(`--${boundary}\r\n${headerLines(headers, key, isForm)}\r\n`);
    for (const chunk of body.chunks()) yield sink.append(chunk);
    write('\r\n');
  }
  write(`--${boundary}--\r\n`);
}

function headerNamed(headers: readonly [string, Value][], wanted: string): Value {
  return untag(headers.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? null);
}

/** Bytes, and a part that was read and not changed, are written as they are. */
function* bodyOf(part: DwObject, key: string, typeHeader: Value): Steps<Binary> {
  const data = (part instanceof DataObject ? part.dataOf('content') : part.get('content')) ?? null;
  if (data instanceof Content || untag(data) instanceof Binary) return toBinary(data);
  const type = typeHeader === null ? undefined : MediaType.parse(scalarText(typeHeader, 'A Content-Type'));
  const format = type && findFormat(type);
  const plain = untag(data);
  if (!(plain instanceof DwObject || isArray(plain)) && format?.id !== 'json')
    return toBinary(data, type?.charset);
  if (!type || !format) {
    throw new DataError(
      `The part "${key}" needs a Content-Type header, such as application/json, to write its content in`,
    );
  }
  const bytes = new BinaryBuilder();
  yield* writerFor(type).write(data, bytes);
  return bytes.build();
}

function headerLines(headers: readonly [string, Value][], key: string, isForm: boolean): string {
  const lines = headers
    .filter(([name, value]) => name.toLowerCase() !== 'content-disposition' && untag(value) !== null)
    .map(([name, value]) => headerLine(name, scalarText(value, `The header ${name}`)));
  const disposition = headerNamed(headers, 'content-disposition') ?? (isForm ? EMPTY_OBJECT : null);
  if (disposition !== null) lines.push(headerLine('Content-Disposition', dispositionText(disposition, key)));
  return lines.join('');
}

function dispositionText(disposition: Value, key: string): string {
  if (!(disposition instanceof DwObject)) return scalarText(disposition, 'A Content-Disposition');
  const parameters = new Map([['name', key]]);
  for (const [name, value] of disposition.entries()) {
    if (untag(value) !== null)
      parameters.set(name, scalarText(value, `The ${name} of a Content-Disposition`));
  }
  const subtype = parameters.get('subtype') ?? 'form-data';
  parameters.delete('subtype');
  const quoted = (text: string): string =>
    text.replace(/["\\]/g, '\\$&').replace(/[\r\n]/g, encodeURIComponent);
  return [subtype, ...[...parameters].map(([name, text]) => `${name}="${quoted(text)}"`)].join('; ');
}

function headerLine(name: string, text: string): string {
  if (HEADER_NAME.test(name) && !/[\r\n]/.test(text)) return `${name}: ${text}\r\n`;
  throw new DataError(
    `The part header ${JSON.stringify(name)} has an invalid name, or a line break in its value`,
  );
}
