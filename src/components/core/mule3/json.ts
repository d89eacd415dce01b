import { countItems } from '../../../dataweave/runtime/streams.ts';
import type { ElementSpec } from '../../../engine/spec/element.ts';
import { inert, refused, withDefault } from '../../../engine/spec/fields.ts';
import { defineFilter } from '../../../engine/spec/filter.ts';
import { flag } from '../../../engine/spec/types.ts';
import { readContent, toText, writeToContent } from '../../../formats/index.ts';
import { tightJsonWriter } from '../../../formats/json/index.ts';
import { NO_JVM } from '../../../mel/emit/names.ts';
import { Calendar } from '../../../mel/library/calendar.ts';
import { instanceTest } from '../../../mel/runtime/classes.ts';
import { describe, fieldsOf, storable } from '../../../mel/runtime/convert.ts';
import { zoned } from '../../../mel/runtime/dates.ts';
import { JavaError } from '../../../mel/runtime/java-object.ts';
import { add, divide } from '../../../values/arithmetic.ts';
import { Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import { Content } from '../../../values/content.ts';
import { DataError } from '../../../values/data-error.ts';
import { andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import { JSON_TYPE } from '../../../values/media-type.ts';
import { DwObject } from '../../../values/object.ts';
import { isArray, Sequence, sequenceOf } from '../../../values/sequence.ts';
import { LocalDateTime, ZonedDateTime } from '../../../values/time.ts';
import type { Data, Value } from '../../../values/value.ts';
import { defineTransformer } from './transformer.ts';
import { isTextOrBytes } from './transformers.ts';

const TIGHT_JSON = tightJsonWriter();

/** Parsed afresh whatever its label says, so that the result is shared with nothing. */
export function parseJson(payload: Data, encoding?: string): Value {
  const content = payload instanceof Content ? payload : undefined;
  const charset = encoding ?? content?.mediaType.charset;
  const body = content?.body ?? (payload as string | Binary);
  try {
    return readContent(
      new Content(body, charset ? JSON_TYPE.with('charset', charset) : JSON_TYPE, content?.origin),
    );
  } catch (error) {
    throw error instanceof DataError
      ? new JavaError('org.codehaus.jackson.JsonParseException', error.message)
      : error;
  }
}

/** As Jackson writes it: with no spaces. It is text, unless it is too large to hold. */
export function compactJson(value: Value): MaybePromise<Content> {
  return andThen(writeToContent(TIGHT_JSON, value), (content) =>
    content.body.length > IN_MEMORY_BYTES ? content : new Content(toText(content), JSON_TYPE),
  );
}

/** Jackson writes points in time as epoch milliseconds, and bytes as Base64. */
function forJackson(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof DwObject) {
    return new DwObject(
      value.shape,
      fieldsOf(value).map((field) => forJackson(storable(field))),
    );
  }
  if (Array.isArray(value)) return value.map(forJackson);
  if (value instanceof Sequence) {
    return sequenceOf(() => {
      const cursor = value.open();
      return {
        next() {
          const item = cursor.next();
          return item === undefined ? undefined : forJackson(item);
        },
      };
    });
  }
  if (value instanceof Calendar) return forJackson(value.time);
  if (value instanceof ZonedDateTime || value instanceof LocalDateTime) {
    return add(zoned(value).toEpochSecond() * 1000, divide(value.nano(), 1e6));
  }
  return value instanceof Binary ? value.bytes().toString('base64') : value;
}

function isJson(payload: Data, parses: boolean): boolean {
  if (!isTextOrBytes(payload) || !/^\s*[[{].*[\]}]\s*$/s.test(toText(payload))) return false;
  try {
    const value = parses ? parseJson(payload) : null;
    return !isArray(value) || countItems(value) >= 0;
  } catch (error) {
    if (error instanceof DataError) return false;
    throw error;
  }
}

const mapper = { 'mapper-ref': refused(NO_JVM) };

export const jsonElements: readonly ElementSpec<unknown>[] = [
  defineTransformer({
    name: 'json:json-to-object-transformer',
    summary: 'Parses JSON into maps and lists.',
    fields: mapper,
    accepts: isTextOrBytes,
    create({ returnClass = '', encoding }) {
      const isWanted = /^java\.util\./.test(returnClass) ? instanceTest(returnClass) : undefined;
      return ({ payload }) => {
        const value = parseJson(payload, encoding);
        if (value === null || (isWanted?.(value) ?? true)) return value;
        throw new JavaError(
          'org.codehaus.jackson.map.JsonMappingException',
          `The JSON holds ${describe(value)}, not a ${returnClass}`,
        );
      };
    },
  }),
  defineTransformer({
    name: 'json:object-to-json-transformer',
    summary: 'Writes the payload as JSON.',
    fields: { ...mapper, sourceClass: inert('Any payload is written.') },
    create:
      () =>
      ({ payload }) => {
        const isWritten =
          payload instanceof Content &&
          payload.body instanceof Binary &&
          /json$/.test(payload.mediaType.essence);
        return isWritten ? payload : compactJson(forJackson(storable(payload)));
      },
  }),
  defineFilter({
    name: 'json:is-json-filter',
    summary: 'Accepts a payload that is a JSON object or array.',
    fields: { validateParsing: withDefault(flag, 'false') },
    create:
      ({ validateParsing }) =>
      ({ payload }) =>
        isJson(payload, validateParsing),
  }),
];
