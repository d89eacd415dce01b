import { findFormat, toBinary, writerFor, writeToContent } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { BINARY_TYPE, JSON_TYPE, MediaType } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';

export const FORM_TYPE: MediaType = new MediaType('application/x-www-form-urlencoded');

/** The parameters that a peer may set. The others would be reader options, which are the app's to choose. */
const WIRE_PARAMETERS = ['charset', 'boundary', 'type', 'header'];

export interface OutgoingBody {
  readonly bytes: Binary;
  readonly contentType: string | undefined;
}

/** Objects and arrays are written in the declared type or, if there is none, in `fallback` if they are flat. */
export function outgoingBody(
  data: Data,
  declared: string | undefined,
  fallback: MediaType = JSON_TYPE,
): MaybePromise<OutgoingBody> {
  if (data instanceof Content) return bodyOfContent(data, declared);
  const value = untag(data);
  const type = declared === undefined ? undefined : incomingType(declared);
  if (value instanceof DwObject || isArray(value)) {
    const writer = writerFor(type && findFormat(type) ? type : undeclaredType(value, fallback));
    return andThen(writeToContent(writer, value), (content) => bodyOfContent(content, declared));
  }
  const ownType = value instanceof Binary ? BINARY_TYPE.essence : 'text/plain; charset=UTF-8';
  return {
    bytes: toBinary(value, type?.charset),
    contentType: declared ?? (value === null ? undefined : ownType),
  };
}

/** A fallback such as a form can hold only a flat object. */
function undeclaredType(value: Value, fallback: MediaType): MediaType {
  return fallback !== JSON_TYPE && isFlat(value) ? fallback : JSON_TYPE;
}

function isFlat(value: Value): boolean {
  const isField = (field: Value): boolean =>
    isArray(field) ? itemsOf(field).every(isField) : !(untag(field) instanceof DwObject);
  return value instanceof DwObject && value.values.every(isField);
}

const typeTexts = new WeakMap<MediaType, string>();

function bodyOfContent(content: Content, declared: string | undefined): OutgoingBody {
  const isUnlabelledText = typeof content.body === 'string' && content.mediaType.essence.startsWith('text/');
  const mediaType =
    isUnlabelledText && !content.mediaType.charset
      ? content.mediaType.with('charset', 'UTF-8')
      : content.mediaType;
  // A multipart body cannot be read without the boundary that it was written with.
  const keepsOwnType = declared === undefined || mediaType.parameters.has('boundary');
  if (keepsOwnType && !typeTexts.has(mediaType)) {
    typeTexts.set(mediaType, onlyWireParameters(mediaType).toString());
  }
  return { bytes: toBinary(content), contentType: keepsOwnType ? typeTexts.get(mediaType) : declared };
}

export function incomingPayload(bytes: Binary, contentType: string | undefined): Data {
  const type = contentType === undefined ? BINARY_TYPE : incomingType(contentType);
  if (bytes.length > 0) return new Content(bytes, type);
  return type.essence.endsWith('json') ? null : '';
}

let lastType = { text: '', type: BINARY_TYPE };

function incomingType(text: string): MediaType {
  if (text !== lastType.text) {
    const type = /^\s*[^\s/;]+\/[^\s/;]+\s*(;|$)/.test(text)
      ? onlyWireParameters(MediaType.parse(text))
      : BINARY_TYPE;
    lastType = { text, type };
  }
  return lastType.type;
}

function onlyWireParameters({ essence, parameters }: MediaType): MediaType {
  return new MediaType(essence, new Map([...parameters].filter(([name]) => WIRE_PARAMETERS.includes(name))));
}
