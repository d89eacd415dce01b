import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import { getProperty, type Scope, setProperty } from '../../../engine/message-properties.ts';
import type { Processor } from '../../../engine/processor.ts';
import { defineElement, type ElementSpec, type Fields, type Settings } from '../../../engine/spec/element.ts';
import { children, inert, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { relabel } from '../../../engine/spec/output-type.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { mediaType, text } from '../../../engine/spec/types.ts';
import { Content } from '../../../values/content.ts';
import { all, andThen } from '../../../values/maybe-promise.ts';
import type { Data } from '../../../values/value.ts';
import { SCRIPT_FIELDS, scriptOf } from '../transform.ts';

/** The payload, or a variable or property. */
interface Place {
  read(event: MuleEvent): Data | undefined;
  write(event: MuleEvent, data: Data): void;
}

interface PlaceKind {
  readonly label: string;
  readonly fields: Fields;
  placeOf(settings: Record<string, unknown>): Place;
}

const PAYLOAD: PlaceKind = {
  label: 'the payload',
  fields: {},
  placeOf: () => ({
    read: (event) => event.payload,
    write(event, data) {
      event.payload = data;
    },
  }),
};

function named(label: string, key: string, scope: Scope): PlaceKind {
  return {
    label,
    fields: { [key]: required(text) },
    placeOf: (settings) => ({
      read: (event) => getProperty(event, scope, settings[key] as string),
      write: (event, data) => setProperty(event, scope, settings[key] as string, data),
    }),
  };
}

const COMMON_PLACES = {
  payload: PAYLOAD,
  variable: named('a flow variable', 'variableName', 'invocation'),
  'session-variable': named('a session variable', 'variableName', 'session'),
  'record-variable': named('a record variable', 'variableName', 'record'),
};
const OUTBOUND = named('an outbound property', 'propertyName', 'outbound');
const INBOUND = named('an inbound property', 'propertyName', 'inbound');

const readerProperty = defineElement({
  name: 'dw:reader-property',
  summary: 'An option for the reader of an input.',
  fields: { name: required(text), value: withDefault(text, '') },
  create: (settings) => settings,
});

const INPUT_FIELDS = { mimeType: optional(mediaType), options: children(readerProperty) };

/** Yields what labels the input, or nothing for one that only gives Studio a sample. */
function input([name, kind]: [string, PlaceKind]): ElementSpec<((event: MuleEvent) => void) | undefined> {
  return defineElement({
    name: `dw:input-${name}`,
    summary: `How the scripts read ${kind.label}.`,
    fields: { ...kind.fields, ...INPUT_FIELDS },
    create(settings) {
      const { mimeType, options } = settings as Settings<typeof INPUT_FIELDS>;
      const place = kind.placeOf(settings);
      if (!mimeType && options.length === 0) return undefined;
      return (event: MuleEvent) => {
        const data = relabel(place.read(event) ?? null, mimeType, undefined);
        if (!(data instanceof Content)) return;
        const type = options.reduce((known, option) => known.with(option.name, option.value), data.mediaType);
        place.write(event, new Content(data.body, type, data.origin));
      };
    },
  });
}

function output([name, kind]: [string, PlaceKind]): ElementSpec<{ script: Expression; place: Place }> {
  return defineElement({
    name: `dw:set-${name}`,
    summary: `The script that gives ${kind.label}.`,
    fields: { ...kind.fields, ...SCRIPT_FIELDS },
    create: (settings) => ({ script: scriptOf(settings), place: kind.placeOf(settings) }),
  });
}

export const transformMessage: ElementSpec<Processor> = defineElement({
  name: 'dw:transform-message',
  summary: 'Transform Message: runs DataWeave scripts, each on the event as it came in.',
  role: PROCESSOR,
  fields: {
    mode: inert('Output is buffered, and spills to disk when it is large.'),
    inputs: children(
      Object.entries({ ...COMMON_PLACES, 'inbound-property': INBOUND, 'outbound-property': OUTBOUND }).map(
        input,
      ),
    ),
    outputs: children(
      Object.entries({ ...COMMON_PLACES, property: OUTBOUND, 'outbound-property': OUTBOUND }).map(output),
    ),
  },
  create({ inputs, outputs }): Processor {
    const labels = inputs.filter((label) => label !== undefined);
    return (event) => {
      const seen = labels.length > 0 ? event.fork() : event;
      for (const label of labels) label(seen);
      return andThen(all(outputs.map(({ script }) => script.run(seen))), (results) => {
        for (const [index, { place }] of outputs.entries()) place.write(event, results[index]!);
      });
    };
  },
});
