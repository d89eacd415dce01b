// Which writer a script's result goes to.
import { DECLARED_NAMESPACES, findFormat, mediaTypeOfId, type Writer, writerFor } from '../formats/index.ts';
import { Binary } from '../values/binary.ts';
import { DataError } from '../values/data-error.ts';
import { Namespace } from '../values/key.ts';
import { JAVA_TYPE, MediaType } from '../values/media-type.ts';
import { DwObject } from '../values/object.ts';
import { cursorOf, isArray } from '../values/sequence.ts';
import { untag } from '../values/tagged.ts';
import type { Value } from '../values/value.ts';
import type { Document, FormatDirective } from './syntax/tree.ts';

/** Formats that say nothing of the structure of a result. */
const UNSTRUCTURED = new Set([undefined, 'java', 'text', 'binary']);

const inferredWriters = new Map<string, Writer>();

export function mediaTypeOf({ type }: FormatDirective): MediaType {
  // Mule picks this format by the subtype alone, so apps with a misspelt `application` run there.
  if (type.endsWith('/java')) return JAVA_TYPE;
  const mediaType = type.includes('/') ? MediaType.parse(type) : mediaTypeOfId(type);
  if (mediaType) return mediaType;
  throw new DataError(`\`${type}\` is neither a MIME type nor a format such as json`);
}

export function optionsOf(options: DwObject | undefined): Map<string, Value> {
  return new Map(options?.entries().map(([name, value]) => [name, untag(value)]));
}

/** The writer of an `output` directive, which also depends on the script's version and `ns` directives. */
export function declaredWriter(document: Document, output: FormatDirective, given: DwObject): Writer {
  const mediaType = mediaTypeOf(output);
  const options = optionsOf(given);
  const namespaces = document.declarations.flatMap((declaration) =>
    declaration.kind === 'ns' ? [new Namespace(declaration.name, declaration.uri)] : [],
  );
  options.set(DECLARED_NAMESPACES, namespaces);
  const isLegacyXml = document.version === 1 && findFormat(mediaType)?.id === 'xml';
  if (isLegacyXml && !options.has('inlineCloseOn')) options.set('inlineCloseOn', 'never');
  return writerFor(mediaType, options, output.formatId);
}

/** With no `output`: the one type that was read, if it can hold the result, and otherwise Java. */
export function inferredWriter(typesRead: readonly MediaType[] | undefined, result: Value): Writer {
  if (typesRead === undefined) return plainWriterOf(JAVA_TYPE.essence);
  const types = typesRead.filter((type) => !UNSTRUCTURED.has(findFormat(type)?.id));
  const formats = new Set(types.map((type) => findFormat(type)!.id));
  const plain = untag(result);
  if (formats.size > 1 && (plain instanceof DwObject || isArray(plain))) {
    const names = types.map(({ essence }) => essence).join(' and ');
    throw new DataError(
      `Unable to infer an output type, as the script reads both ${names}. Add an \`output\` directive`,
    );
  }
  const [format] = formats;
  const { essence } = formats.size === 1 && canHold(format!, plain) ? types[0]! : JAVA_TYPE;
  return plainWriterOf(essence);
}

function plainWriterOf(essence: string): Writer {
  let writer = inferredWriters.get(essence);
  if (writer === undefined) {
    writer = writerFor(new MediaType(essence));
    if (inferredWriters.size < 100) inferredWriters.set(essence, writer);
  }
  return writer;
}

function canHold(format: string, value: Value): boolean {
  if (value === null || value instanceof Binary || typeof value === 'function') return false;
  if (format === 'json' || format === 'yaml' || format === 'dw') return true;
  if (format === 'xml') return value instanceof DwObject && value.size === 1;
  if (format === 'multipart') return value instanceof DwObject && value.get('parts') !== undefined;
  if (format !== 'csv' && format !== 'ndjson') return value instanceof DwObject;
  return isArray(value) && untag(cursorOf(value).next() ?? null) instanceof DwObject;
}

/** The type of the documents that were read, if they all have the same one. */
export function commonType(typesRead: readonly MediaType[] | undefined): MediaType {
  const [first = JAVA_TYPE, ...others] = typesRead ?? [];
  return others.every(({ essence }) => essence === first.essence) ? first : JAVA_TYPE;
}
