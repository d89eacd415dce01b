// A message, as `munit:set` and `mock:then-return` give it.
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { type Scope, setProperty } from '../../engine/message-properties.ts';
import { defineElement, type ElementSpec, type Field, type Settings } from '../../engine/spec/element.ts';
import { children, optional, required } from '../../engine/spec/fields.ts';
import { relabel } from '../../engine/spec/output-type.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { expression, mediaType, text, type ValueType } from '../../engine/spec/types.ts';
import { detached } from '../../mel/runtime/edit.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { Data } from '../../values/value.ts';
import { SAME_PAYLOAD } from './functions.ts';

type Property = (event: MuleEvent) => Promise<[Scope, string, Data]>;

type MessageFields = {
  readonly payload: Field<Expression | undefined>;
  readonly 'payload-ref': Field<Expression | undefined>;
  readonly mimeType: Field<MediaType | undefined>;
  readonly encoding: Field<string | undefined>;
  readonly properties: Field<Property[][]>;
};

const PROPERTY_SCOPES = ['invocation', 'inbound', 'outbound', 'session'] as const;

/** Studio fills a new element in with `#[]`, which stands for null. */
const valueOrNull: ValueType<Expression> = {
  ...expression,
  parse: (written, context) => context.template(/^\s*#\[\s*\]\s*$/.test(written) ? '#[null]' : written),
};

/** Early versions of MUnit 1 end the name of each attribute that holds a value with `-ref`. */
export function valueField(name: string): Field<Expression> {
  const [plain, older] = [required(valueOrNull), optional(valueOrNull)];
  return { ...plain, read: (reader) => older.read(reader, `${name}-ref`) ?? plain.read(reader, name) };
}

const LABEL_FIELDS = { mimeType: optional(mediaType), encoding: optional(text) };

function propertyList(prefix: string, scope: Scope): ElementSpec<Property[]> {
  const property = defineElement({
    name: `${prefix}:${scope}-property`,
    summary: 'A property of the message.',
    fields: { key: required(text), value: valueField('value'), ...LABEL_FIELDS },
    create:
      ({ key, value, mimeType, encoding }): Property =>
      async (event) => {
        const data = await value.run(event);
        return [scope, key, mimeType ? relabel(data, mimeType, encoding) : data];
      },
  });
  return listElement(`${prefix}:${scope}-properties`, property);
}

export function messageFields(prefix: string): MessageFields {
  return {
    payload: optional(valueOrNull),
    'payload-ref': optional(valueOrNull),
    ...LABEL_FIELDS,
    properties: children(PROPERTY_SCOPES.map((scope) => propertyList(prefix, scope))),
  };
}

/** Works the values out now, and gives what sets them. MEL edits in place, so each use gets a copy. */
export async function evaluateMessage(
  settings: Settings<MessageFields>,
  event: MuleEvent,
): Promise<(target: MuleEvent) => void> {
  const payload = await (settings.payload ?? settings['payload-ref'])?.run(event);
  const properties = await Promise.all(settings.properties.flat().map((property) => property(event)));
  return (target) => {
    if (payload !== undefined && payload !== SAME_PAYLOAD) {
      target.payload = relabel(detached(payload), settings.mimeType, settings.encoding);
    }
    for (const [scope, name, data] of properties) setProperty(target, scope, name, detached(data));
  };
}
