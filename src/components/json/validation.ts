// What `json:validate-schema` is in both versions of Mule.
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import { defineElement } from '../../engine/spec/element.ts';
import { child, children, inert, required } from '../../engine/spec/fields.ts';
import { text } from '../../engine/spec/types.ts';
import { readContent, toText, writeNow, writerFor } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import type { Data, Value } from '../../values/value.ts';
import { type JsonCheck, JsonErrors, type Violation } from './schema.ts';

const JAVA_CLASS = 'org.mule.module.json.validation.JsonSchemaValidationException';

const redirect = defineElement({
  name: 'json:schema-redirect',
  summary: "Puts one of the app's files in the place of a schema's address.",
  fields: { from: required(text), to: required(text) },
  create: ({ from, to }) => [from, to] as const,
});

const redirects = defineElement({
  name: 'json:schema-redirects',
  summary: "Addresses of schemas that are among the app's files.",
  fields: { all: children(redirect) },
  create: ({ all }) => new Map(all),
});

export const SCHEMA_FIELDS = {
  dereferencing: inert("A reference is found both by a schema's place and by its id."),
  redirects: child(redirects),
};

function refuseRepeatedKeys(value: Value): void {
  if (isArray(value)) itemsOf(value).forEach(refuseRepeatedKeys);
  if (!(value instanceof DwObject)) return;
  const seen = new Set<string>();
  for (const [name, field] of value.entries()) {
    if (seen.has(name)) throw new Error(`The key "${name}" is repeated`);
    seen.add(name);
    refuseRepeatedKeys(field);
  }
}

function instanceOf(data: Data, allowsRepeatedKeys: boolean): unknown {
  const isWritten = data instanceof Content || data instanceof Binary || typeof data === 'string';
  const json = toText(isWritten ? data : writeNow(writerFor(JSON_TYPE), data)).trimStart();
  try {
    if (!allowsRepeatedKeys) refuseRepeatedKeys(readContent(new Content(json, JSON_TYPE)));
    return JSON.parse(json);
  } catch (error) {
    throw invalidInput(`The JSON cannot be read: ${messageOf(error)}`);
  }
}

/** The validator calls itself for each level. */
function violationsOf(instance: unknown, check: JsonCheck): Violation[] {
  try {
    return check(instance);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalidInput(
      'The JSON is nested too deeply to be checked, or the schema refers to itself without end',
    );
  }
}

function invalidInput(message: string): MuleError {
  return new MuleError(JsonErrors.INVALID_INPUT_JSON, message, { javaClass: JAVA_CLASS });
}

export function requireValid(data: Data, check: JsonCheck, allowsRepeatedKeys = true): void {
  const violations = violationsOf(instanceOf(data, allowsRepeatedKeys), check);
  if (violations.length === 0) return;
  const reasons = violations.map(({ instance, message }) => `${instance.pointer || '/'}: ${message}`);
  throw new MuleError(
    JsonErrors.SCHEMA_NOT_HONOURED,
    `Json content is not compliant with schema.\n${reasons.join('\n')}`,
    {
      errorMessage: {
        payload: new Content(JSON.stringify(violations, null, 2), JSON_TYPE),
        attributes: null,
      },
      javaClass: JAVA_CLASS,
    },
  );
}
