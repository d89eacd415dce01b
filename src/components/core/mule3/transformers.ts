import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { children, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { expression, flag, mapped, resource, text } from '../../../engine/spec/types.ts';
import { toBinary } from '../../../formats/index.ts';
import { base64Bytes, base64Text } from '../../../mel/library/services.ts';
import { conversionTo } from '../../../mel/runtime/classes.ts';
import { text as javaText, storable } from '../../../mel/runtime/convert.ts';
import { Binary } from '../../../values/binary.ts';
import { decodeText } from '../../../values/charset.ts';
import { Content } from '../../../values/content.ts';
import { DataError } from '../../../values/data-error.ts';
import { gunzip, gzip } from '../../../values/gzip.ts';
import { all, andThen } from '../../../values/maybe-promise.ts';
import { BINARY_TYPE } from '../../../values/media-type.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import type { Data } from '../../../values/value.ts';
import { settingPayload } from '../setters.ts';
import { EVALUATOR_FIELDS, expressionIn, melScript, present, withEvaluator } from './expression-types.ts';
import { defineTransformer } from './transformer.ts';

export function isTextOrBytes(payload: Data): boolean {
  return typeof payload === 'string' || payload instanceof Content || payload instanceof Binary;
}

/** The new body keeps the media type of the payload that it came from. */
function sameType(payload: Data, body: string | Binary): Data {
  const keeps = payload instanceof Content && payload.mediaType.essence !== BINARY_TYPE.essence;
  return keeps ? new Content(body, payload.mediaType, payload.origin) : body;
}

function asString(payload: Data, encoding?: string): Data {
  const body = payload instanceof Content ? payload.body : payload;
  return sameType(
    payload,
    encoding && body instanceof Binary ? decodeText(body.bytes(), encoding) : javaText(payload),
  );
}

function simple(
  name: string,
  summary: string,
  convert: (payload: Data, encoding: string | undefined) => Data,
  accepts?: (payload: Data) => boolean,
): ElementSpec<Processor> {
  return defineTransformer({
    name: `${name}-transformer`,
    summary,
    ...(accepts && { accepts }),
    create:
      ({ encoding }) =>
      (event) =>
        convert(event.payload, encoding),
  });
}

const asBytes = (payload: Data, encoding: string | undefined): Data =>
  sameType(payload, toBinary(payload, encoding));

function hexBytes(payload: Data): Binary {
  const digits = javaText(payload).trim();
  if (digits.length % 2 === 0 && !/[^\da-f]/i.test(digits)) return Binary.of(Buffer.from(digits, 'hex'));
  throw new DataError('The payload is not pairs of hexadecimal digits');
}

const XML_ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }));
const ENTITY_NAMES = new Map([...XML_ENTITIES].map(([name, character]) => [character, name]));

function encodeEntities(payload: Data): string {
  return javaText(payload).replace(
    /[&<>"']|\P{ASCII}/gu,
    (found) => `&${ENTITY_NAMES.get(found) ?? `#${found.codePointAt(0)}`};`,
  );
}

function decodeEntities(payload: Data): string {
  return javaText(payload).replace(/&(#x[\da-f]{1,5}|#\d{1,6}|[a-z]+);/gi, (whole, name: string) =>
    name.startsWith('#')
      ? String.fromCodePoint(Number(name.replace('#', '0')))
      : (XML_ENTITIES.get(name) ?? whole),
  );
}

function gzipTransformer(direction: 'compress' | 'uncompress'): ElementSpec<Processor> {
  const convert = direction === 'compress' ? gzip : gunzip;
  return defineTransformer({
    name: `gzip-${direction}-transformer`,
    summary: `${direction === 'compress' ? 'Compresses' : 'Uncompresses'} the payload with gzip.`,
    accepts: isTextOrBytes,
    create:
      ({ encoding, returnClass }) =>
      async ({ payload }) => {
        const bytes = await convert(toBinary(payload, encoding)).catch((error) => {
          throw new DataError(`The payload cannot be ${direction}ed: ${messageOf(error)}`);
        });
        return returnClass === 'java.lang.String' ? asString(bytes, encoding) : bytes;
      },
  });
}

const returnArgument = defineElement({
  name: 'return-argument',
  summary: 'One value of the new payload.',
  fields: {
    ...EVALUATOR_FIELDS,
    expression: withEvaluator(expressionIn),
    optional: withDefault(flag, 'false'),
    required: withDefault(flag, 'true'),
  },
  create: (settings): Expression['run'] => {
    const compiled = present(settings.expression);
    return (event) =>
      andThen(compiled.run(event), (data) => {
        if (data !== null || settings.optional || !settings.required) return data;
        throw new DataError('A return argument is null, and is not optional');
      });
  },
});

const expressionTransformer = defineTransformer({
  name: 'expression-transformer',
  summary: 'Replaces the payload with the value of an expression, or a list of several.',
  fields: {
    ...EVALUATOR_FIELDS,
    expression: withEvaluator(expressionIn),
    returnSourceIfNull: withDefault(flag, 'false'),
    parts: children(returnArgument),
  },
  create({ expression: whole, parts, returnSourceIfNull }) {
    const computes = parts.length > 0 ? parts : [present(whole).run];
    return (event: MuleEvent) =>
      andThen(all(computes.map((compute) => compute(event))), (results) => {
        if (returnSourceIfNull && results.every((data) => data === null)) return event.payload;
        return results.length === 1 ? results[0]! : results.map(storable);
      });
  },
});

const resourceText = mapped(text, (path, context) => ({
  context,
  bytes: Buffer.from(resource.parse(path, context)),
}));
const scriptFile = mapped(resourceText, ({ bytes, context }) => melScript.parse(decodeText(bytes), context));

const returnData = defineElement({
  name: 'return-data',
  summary: 'The text to return.',
  fields: { file: optional(resourceText), data: optional(text, { in: '#text' }) },
  create: ({ file, data = '' }) => (file ? decodeText(file.bytes) : data),
});

export const transformerElements: readonly ElementSpec<unknown>[] = [
  simple('object-to-string', 'Turns the payload into text.', asString),
  simple('byte-array-to-string', 'Reads bytes as text.', asString),
  simple(
    'byte-array-to-object',
    'Reads bytes as text. Serialized Java objects are not read.',
    (payload, encoding) => (isTextOrBytes(payload) ? asString(payload, encoding) : payload),
  ),
  simple(
    'object-to-byte-array',
    'Turns text into bytes. Objects are not serialized.',
    asBytes,
    isTextOrBytes,
  ),
  simple('string-to-byte-array', 'Turns text into bytes.', asBytes, isTextOrBytes),
  simple(
    'base64-encoder',
    'Encodes the payload as Base64 text.',
    (payload, encoding) => base64Text(toBinary(payload, encoding)),
    isTextOrBytes,
  ),
  simple('base64-decoder', 'Decodes Base64 text.', base64Bytes, isTextOrBytes),
  simple(
    'byte-array-to-hex-string',
    'Spells bytes in hexadecimal.',
    (payload) => toBinary(payload).bytes().toString('hex'),
    isTextOrBytes,
  ),
  simple('hex-string-to-byte-array', 'Reads hexadecimal digits as bytes.', hexBytes, isTextOrBytes),
  simple('xml-entity-encoder', 'Escapes text for XML.', encodeEntities, isTextOrBytes),
  simple(
    'xml-entity-decoder',
    "Replaces XML's entities with their characters.",
    decodeEntities,
    isTextOrBytes,
  ),
  simple('combine-collections', 'Joins the lists in a list.', (payload) =>
    isArray(payload)
      ? itemsOf(payload).flatMap((item) => (isArray(item) ? itemsOf(item) : [item]))
      : [storable(payload)],
  ),
  gzipTransformer('compress'),
  gzipTransformer('uncompress'),
  expressionTransformer,
  defineTransformer({
    name: 'auto-transformer',
    summary: 'Converts the payload to text, bytes, a number or a Boolean.',
    create({ returnClass = '' }) {
      const convert = conversionTo(returnClass);
      if (convert) return ({ payload }) => convert(payload);
      throw new ConfigError(
        'Its returnClass must be String, byte[], Boolean or a number. Use DataWeave for others',
      );
    },
  }),
  defineTransformer({
    name: 'append-string-transformer',
    summary: 'Adds text to the end of the payload.',
    fields: { message: required(expression) },
    create:
      ({ message }) =>
      (event) =>
        andThen(message.run(event), (suffix) =>
          sameType(event.payload, javaText(event.payload) + javaText(suffix)),
        ),
  }),
  defineTransformer({
    name: 'parse-template',
    summary: 'Fills in the expressions of a file.',
    fields: { location: required(resourceText) },
    create({ location, encoding }) {
      const template = location.context.template(decodeText(location.bytes, encoding));
      return (event) => andThen(template.run(event), javaText);
    },
  }),
  defineElement({
    name: 'expression-component',
    summary: 'Runs MEL statements. The payload changes only if they assign to it.',
    role: PROCESSOR,
    fields: { file: optional(scriptFile), script: optional(melScript, { in: '#text' }) },
    create({ file, script = file }): Processor {
      if (!script) {
        throw new ConfigError('It needs a script, or a "file" that holds one', { code: 'missing-value' });
      }
      return (event) => andThen(script.run(event), () => undefined);
    },
  }),
  defineElement({
    name: 'static-component',
    summary: 'Replaces the payload with fixed text.',
    role: PROCESSOR,
    fields: { data: children(returnData) },
    create: ({ data: [data] }) => settingPayload((event) => data ?? event.payload),
  }),
  ...['echo-component', 'log-component'].map((name) =>
    defineElement({
      name,
      summary: 'Logs the payload.',
      role: PROCESSOR,
      fields: {},
      create: (_, { runtime }): Processor => {
        const log = runtime.logger('org.mule.component.simple.LogComponent');
        return (event) =>
          log.info(
            `Message received in service: ${event.run.flow}. Content is: '${javaText(event.payload)}'`,
            event.run,
          );
      },
    }),
  ),
  defineElement({
    name: 'null-component',
    summary: 'Fails every message.',
    role: PROCESSOR,
    fields: {},
    create: (): Processor => () => {
      throw new MuleError(CoreErrors.UNKNOWN, 'This service cannot receive messages', {
        javaClass: 'java.lang.UnsupportedOperationException',
      });
    },
  }),
];
