// The parts of an event, as `set-event` and `then-return` give them.
import type { MuleEvent } from '../../engine/event.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec, type Field, type Settings } from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { relabel } from '../../engine/spec/output-type.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, expression, flag, text } from '../../engine/spec/types.ts';
import { Variables } from '../../engine/variables.ts';
import { findFormat, writeNow, writerFor } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { MediaType } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data } from '../../values/value.ts';
import { exception, mockedType } from '../errors.ts';

type Part<T> = (event: MuleEvent) => Promise<T>;

type EventFields = {
  readonly payload: Field<Part<Data> | undefined>;
  readonly attributes: Field<Part<Data> | undefined>;
  readonly variables: Field<Part<[string, Data]>[] | undefined>;
  readonly error: Field<Part<() => MuleError> | undefined>;
};

export interface EventParts {
  /** Sets the parts that were given, and leaves the others. */
  applyTo(event: MuleEvent): void;
  readonly newError: (() => MuleError) | undefined;
}

/** An object that is said to be JSON becomes a JSON document, and still reads as the very same values. */
export function labelled(data: Data, type: MediaType | undefined, encoding: string | undefined): Data {
  const value = data instanceof Content ? null : untag(data);
  const isStructure = value instanceof DwObject || isArray(value);
  if (!isStructure || !type || findFormat(type)?.id !== 'json') return relabel(data, type, encoding);
  const document = writeNow(writerFor(encoding ? type.with('charset', encoding) : type), value) as Content;
  document.parsed = value;
  return document;
}

const VALUE_FIELDS = {
  value: optional(expression),
  mediaType: optional(dynamic(text)),
  encoding: optional(dynamic(text)),
};

function dataOf({ value, mediaType, encoding }: Settings<typeof VALUE_FIELDS>): Part<Data> {
  return async (event) => {
    const type = (await mediaType?.(event))?.trim();
    const data = (await value?.run(event)) ?? null;
    return labelled(
      data,
      type ? MediaType.parse(type) : undefined,
      (await encoding?.(event))?.trim() || undefined,
    );
  };
}

export function eventFields(prefix: string): EventFields {
  const part = (name: string): ElementSpec<Part<Data>> =>
    defineElement({
      name: `${prefix}:${name}`,
      summary: `The ${name}.`,
      fields: VALUE_FIELDS,
      create: dataOf,
    });
  const variable = defineElement({
    name: `${prefix}:variable`,
    summary: 'A variable.',
    fields: { key: required(dynamic(text)), ...VALUE_FIELDS },
    create:
      (settings): Part<[string, Data]> =>
      async (event) => [await settings.key(event), await dataOf(settings)(event)],
  });
  const error = defineElement({
    name: `${prefix}:error`,
    summary: 'An error, by its type, its cause or both.',
    fields: {
      typeId: optional(dynamic(text)),
      id: optional(dynamic(text)),
      cause: optional(exception),
      exception: optional(exception),
    },
    create:
      (settings): Part<() => MuleError> =>
      async (event) => {
        const type = mockedType((await (settings.typeId ?? settings.id)?.(event)) || 'UNKNOWN');
        const { description = '', ...details } =
          (await (settings.cause ?? settings.exception)?.(event)) ?? {};
        return () => new MuleError(type, description, details);
      },
  });
  return {
    payload: child(part('payload')),
    attributes: child(part('attributes')),
    variables: child(listElement(`${prefix}:variables`, variable)),
    error: child(error),
  };
}

export async function evaluateParts(settings: Settings<EventFields>, event: MuleEvent): Promise<EventParts> {
  const payload = await settings.payload?.(event);
  const attributes = await settings.attributes?.(event);
  const variables = await Promise.all((settings.variables ?? []).map((variable) => variable(event)));
  return {
    newError: await settings.error?.(event),
    applyTo(target) {
      if (payload !== undefined) target.payload = payload;
      if (attributes !== undefined) target.attributes = attributes;
      for (const [name, data] of variables) target.setVariable(name, data);
    },
  };
}

export const setEvent: ElementSpec<Processor> = defineElement({
  name: 'munit:set-event',
  summary: 'Replaces the event, or with `cloneOriginalEvent` just the parts that it gives.',
  role: PROCESSOR,
  fields: { cloneOriginalEvent: withDefault(flag, 'false'), ...eventFields('munit') },
  create:
    (settings): Processor =>
    async (event) => {
      const parts = await evaluateParts(settings, event);
      if (!settings.cloneOriginalEvent) {
        event.payload = '';
        event.attributes = null;
        event.vars = Variables.NONE;
        event.error = undefined;
      }
      parts.applyTo(event);
      if (parts.newError) event.error = parts.newError();
    },
});
