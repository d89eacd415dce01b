import { Binary, BinaryBuilder } from '../values/binary.ts';
import { encodeText } from '../values/charset.ts';
import { Content } from '../values/content.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import { JSON_TYPE, type MediaType } from '../values/media-type.ts';
import { drive, finish, type Steps } from '../values/steps.ts';
import { untag } from '../values/tagged.ts';
import type { Data, Value } from '../values/value.ts';
import type { FormatOptions, Writer } from './format.ts';
import { java, toText } from './java.ts';
import { Options } from './options.ts';
import { checkOptionNames, requireFormat } from './read.ts';

/** Every writer takes these. Output is buffered and spilled to disk whatever the last two say. */
const COMMON_OPTIONS = ['encoding', 'bufferSize', 'deferred'];

/** Checks the options. `formatId` is for `output application/problem+json with json`. */
export function writerFor(
  mediaType: MediaType,
  options: FormatOptions = new Map(),
  formatId?: string,
): Writer {
  const format = requireFormat(formatId ?? mediaType.essence);
  checkOptionNames(options, [...format.writerOptions, ...COMMON_OPTIONS], `${format.id} writer`);
  return format.writer(mediaType, new Options(mediaType, options));
}

/** What a flow stores: content, or for `application/java` a value whose lazy arrays have been spooled. */
export function writeToData(writer: Writer, value: Value): MaybePromise<Data> {
  return drive(dataSteps(writer, value));
}

/** As `writeToData`, without ever pausing, for DataWeave's `write`. */
export function writeNow(writer: Writer, value: Value): Data {
  return finish(dataSteps(writer, value));
}

/** Always bytes: `application/java` is written as Java prints it. */
export function writeToContent(writer: Writer, value: Value): MaybePromise<Content> {
  const isJava = java.accepts.test(writer.mediaType.essence);
  return drive(isJava ? contentSteps(writer, value) : (dataSteps(writer, value) as Steps<Content>));
}

/** The bytes to send or store. Content that is already bytes is left as it is, whatever `charset` says. */
export function toBinary(data: Data, charset?: string): Binary {
  const body = data instanceof Content ? data.body : untag(data);
  if (body instanceof Binary) return body;
  if (body === null) return Binary.of(Buffer.alloc(0));
  const ownCharset = data instanceof Content ? data.mediaType.charset : undefined;
  return Binary.of(encodeText(toText(data), charset ?? ownCharset));
}

function dataSteps(writer: Writer, value: Value): Steps<Data> {
  return writer.produce ? writer.produce(value) : contentSteps(writer, value);
}

function* contentSteps(writer: Writer, value: Value): Steps<Content> {
  const bytes = new BinaryBuilder();
  yield* writer.write(value, bytes);
  return new Content(bytes.build(), writer.mediaType);
}

let jsonWriter: Writer | undefined;

/** A part of a JSON document as a document of its own, as a loop hands it to its processors. */
export function asJsonContent(value: Value): Content {
  jsonWriter ??= writerFor(JSON_TYPE);
  const content = finish(contentSteps(jsonWriter, value));
  content.parsed = value;
  return content;
}
