// Stored data as people see it, and what they type in its place.
import { mediaTypeOf, readData, toJs, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { isNumber, numberToText, parseNumber } from '../../values/decimal.ts';
import type { MediaType } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { isTemporal, temporalTypeOf } from '../../values/time.ts';
import { parseTemporal } from '../../values/time-parse.ts';
import type { Data } from '../../values/value.ts';

/** A document that is longer is shown cut short. */
const MOST_SHOWN_BYTES = 1 << 16;

/** Safe for `JSON.stringify`. A document is its text, and a number that a double cannot hold is text too. */
export function plainOf(data: Data): unknown {
  const body = data instanceof Content ? data.body : data;
  if (body instanceof Binary) {
    const start = Binary.of(body.bytes(0, MOST_SHOWN_BYTES));
    const text = toText(new Content(start, mediaTypeOf(data)));
    return start.length < body.length ? `${text}… (${body.length} bytes in all)` : text;
  }
  return JSON.parse(JSON.stringify(toJs(body), withoutExotics));
}

function withoutExotics(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (Buffer.isBuffer(original)) return original.toString('base64');
  return typeof value === 'bigint' ? String(value) : value;
}

/** Reads typed text as the same kind of thing as the value that it replaces, since flows depend on the type. */
export function dataFromText(text: string, old: Data | undefined, mediaType?: MediaType): Data {
  if (mediaType) return checked(new Content(text, mediaType));
  if (old instanceof Content) {
    const wantsQuotes = old.mediaType.essence.endsWith('json') && typeof readData(old) === 'string';
    return checked(
      new Content(wantsQuotes && !text.startsWith('"') ? JSON.stringify(text) : text, old.mediaType),
    );
  }
  const number = parseNumber(text);
  if (old === undefined) return number !== undefined && numberToText(number) === text ? number : text;
  const model = untag(old);
  if (isNumber(model)) return number ?? mismatch(text, 'a number', model);
  if (typeof model === 'boolean') {
    return /^(true|false)$/.test(text) ? text === 'true' : mismatch(text, 'a boolean', model);
  }
  if (isTemporal(model)) {
    const time = parseTemporal(text);
    return time && temporalTypeOf(time) === temporalTypeOf(model)
      ? time
      : mismatch(text, `a ${temporalTypeOf(model)}`, model);
  }
  if (!(model instanceof DwObject) && !isArray(model)) return text;
  throw new DataError(
    'The stored value is an object or an array. Give the new one as JSON, with --type application/json.',
  );
}

function checked(content: Content): Content {
  readData(content);
  return content;
}

function mismatch(text: string, kind: string, model: Data): never {
  throw new DataError(`"${text}" is not ${kind}, as the stored value (${toText(model)}) is`);
}
