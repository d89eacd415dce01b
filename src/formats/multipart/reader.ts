import { Binary } from '../../values/binary.ts';
import { decodeText } from '../../values/charset.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import { BINARY_TYPE, MediaType } from '../../values/media-type.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { Value } from '../../values/value.ts';
import type { Options } from '../options.ts';
import { readContent } from '../read.ts';
import { positionsOf } from './positions.ts';

const MAX_HEADER_BYTES = 1 << 16;
const MAX_PARTS = 100_000;
const PART_SHAPE = Shape.of(['headers', 'content']);
const AFTER_BOUNDARY = /^(?:(--)|[ \t]*\r?\n)/;
const BLANK_LINE = /^\r?\n|\r?\n\r?\n/;
const HEADER_LINE = /^[^:\r\n]+:/;

/** Gives `{preamble, parts: {name: {headers, content}}}`. A part is parsed only when its content is used. */
export function readMultipart(content: Content, options: Options): Value {
  const body = typeof content.body === 'string' ? Binary.of(Buffer.from(content.body)) : content.body;
  const boundary =
    options.text('boundary') ?? /^--(\S+)\r?$/m.exec(body.bytes(0, MAX_HEADER_BYTES).toString())?.[1];
  if (!boundary) throw failure('its boundary is not known. Give it as the MIME parameter boundary');
  const defaultType = MediaType.parse(options.text('defaultContentType') ?? BINARY_TYPE.essence);
  const delimiter = Buffer.from(`--${boundary}`);
  const message = new ObjectBuilder();
  const parts = new ObjectBuilder();
  let count = 0;
  let start: number | undefined;
  let lineEnd = '';
  for (const position of positionsOf(delimiter, body)) {
    const after = position + delimiter.length;
    const tail = AFTER_BOUNDARY.exec(body.bytes(after, after + 80).toString('latin1'));
    if (!tail || (position > 0 && body.bytes(position - 1, position)[0] !== 10)) continue;
    if (start === undefined) {
      lineEnd = tail[0].includes('\r') ? '\r\n' : '\n';
      const preamble = body.bytes(0, position).toString().trimEnd();
      if (preamble !== '') message.add('preamble', preamble);
    } else {
      const hasCr = lineEnd === '\r\n' && body.bytes(position - 2, position)[0] === 13;
      if (count === MAX_PARTS) throw failure(`it has over ${MAX_PARTS} parts`);
      parts.add(...readPart(body.slice(start, position - (hasCr ? 2 : 1)), count++, defaultType));
    }
    if (tail[1]) return message.add('parts', parts.build()).build();
    start = after + tail[0].length;
  }
  throw failure(`it ends without the closing line --${boundary}--`);
}

function readPart(part: Binary, index: number, defaultType: MediaType): [string, Value] {
  const { head, bytes } = splitAtBlankLine(part, index);
  const headers = readHeaders(head, index);
  const disposition = headers.get('Content-Disposition') as DwObject | undefined;
  const name = disposition?.get('name') as string | undefined;
  const type = headers.get('Content-Type') as string | undefined;
  const content = new Content(bytes, type ? MediaType.parse(type) : defaultType, `part ${name ?? index + 1}`);
  return [name ?? `${index}`, new DataObject(PART_SHAPE, [headers, content], readContent)];
}

/** A part with no content needs no blank line. */
function splitAtBlankLine(part: Binary, index: number): { head: string; bytes: Binary } {
  const start = part.bytes(0, MAX_HEADER_BYTES + '\r\n\r\n'.length);
  const gap = BLANK_LINE.exec(start.toString('latin1'));
  const headLength = gap?.index ?? part.length;
  const head = start.toString('utf8', 0, headLength);
  if (headLength > MAX_HEADER_BYTES) {
    const wholeLines = headerLines(head).slice(0, -1);
    if (!HEADER_LINE.test(head) || !wholeLines.every((line) => HEADER_LINE.test(line)))
      throw lacksBlankLine(index);
    throw failure(`the headers of part ${index + 1} are longer than ${MAX_HEADER_BYTES >> 10} KiB`);
  }
  return { head, bytes: part.slice(headLength + (gap?.[0].length ?? 0), part.length) };
}

/** A line that starts with white space continues the one before. */
function headerLines(head: string): string[] {
  return head
    .replace(/\r?\n[ \t]+/g, ' ')
    .split(/\r?\n/)
    .filter((line) => line !== '');
}

function readHeaders(head: string, index: number): DwObject {
  const names: string[] = [];
  const values: Value[] = [];
  for (const line of headerLines(head)) {
    if (!HEADER_LINE.test(line)) throw lacksBlankLine(index);
    const colon = line.indexOf(':');
    const name = line.slice(0, colon).trim();
    const text = line.slice(colon + 1).trim();
    names.push(name);
    values.push(name.toLowerCase() === 'content-disposition' ? readDisposition(text) : text);
  }
  return new DwObject(Shape.of(names, true), values);
}

/** Its parameters are spelt as a MIME type's are. `filename*` holds an encoded `filename`. */
function readDisposition(text: string): DwObject {
  const [subtype = ''] = text.split(';', 1);
  const parameters = new Map(MediaType.parse(`any/any${text.slice(subtype.length)}`).parameters);
  const [, charset, encoded] = /^([\w-]+)'[\w-]*'(.*)$/.exec(parameters.get('filename*') ?? '') ?? [];
  if (encoded !== undefined) {
    parameters.delete('filename*');
    parameters.set('filename', decodeText(unescapeBuffer(encoded), charset));
  }
  const fields = new ObjectBuilder();
  for (const [name, value] of parameters) fields.add(name, value);
  return fields.add('subtype', subtype.trim()).build();
}

function unescapeBuffer(text: string): Buffer {
  return Buffer.from(
    text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    'latin1',
  );
}

function lacksBlankLine(index: number): DataError {
  return failure(`part ${index + 1} has no blank line after its headers`);
}

function failure(problem: string): DataError {
  return new DataError(`Cannot read multipart data: ${problem}`);
}
