import { getProperty } from '../../engine/message-properties.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { optional } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { DwObject } from '../../values/object.ts';
import { queryValue } from './pairs.ts';

export const bodyToParameters: ElementSpec<Processor> = defineElement({
  name: 'http:body-to-parameter-map-transformer',
  summary: 'Makes a map of a form or, for a GET request, of the query.',
  role: PROCESSOR,
  global: true,
  fields: { name: optional(text) },
  create: () => (event) => {
    const inbound = (name: string): string => toText(getProperty(event, 'inbound', name) ?? '');
    if (inbound('http.method') === 'GET') event.payload = queryValue(inbound('http.query.string'));
    else if (!(event.payload instanceof DwObject)) event.payload = queryValue(toText(event.payload ?? ''));
  },
});
