import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
} from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { expression, mapped, oneOf, ref, text } from '../../engine/spec/types.ts';
import { writerFor, writeToContent } from '../../formats/index.ts';
import { xmlTextOf } from '../../formats/xml/dom.ts';
import { Content } from '../../values/content.ts';
import { MediaType } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';

export const XmlErrors = defineErrors('XML-MODULE', {
  INVALID_INPUT_XML: CoreErrors.ANY,
  INVALID_SCHEMA: CoreErrors.ANY,
  INVALID_XPATH_EXPRESSION: CoreErrors.ANY,
  NULL_CONTEXT_PROPERTY: CoreErrors.ANY,
  SCHEMA_NOT_FOUND: CoreErrors.ANY,
  SCHEMA_NOT_HONOURED: CoreErrors.VALIDATION,
});

const XML_WRITER = writerFor(new MediaType('application/xml'));

export type Prefixes = readonly (readonly [prefix: string, uri: string])[];

export interface XmlConfig {
  readonly namespaces: Prefixes | undefined;
  readonly expandEntities: boolean | undefined;
}

export const XML_CONFIG: Role<XmlConfig> = defineRole('XML module configuration');

const namespace = defineElement({
  name: 'xml-module:namespace',
  summary: 'A prefix for XPath to use.',
  fields: { prefix: required(text), uri: required(text) },
  create: ({ prefix, uri }) => [prefix, uri] as const,
});

export const namespaceList: ElementSpec<Prefixes> = listElement(
  'xml-module:namespaces',
  namespace,
  'Prefixes for XPath to use.',
);

export const expandEntities = optional(
  mapped(oneOf(['NEVER', 'INTERNAL', 'ALL']), (choice) => {
    if (choice !== 'ALL') return choice === 'INTERNAL';
    throw new ConfigError('External entities are never fetched. Use INTERNAL', { code: 'unsupported' });
  }),
);

export const INPUT_FIELDS = {
  'config-ref': optional(ref(XML_CONFIG)),
  content: withDefault(expression, '#[payload]', { in: 'xml-module:content' }),
  expandEntities,
};

interface Input {
  readonly 'config-ref': XmlConfig | undefined;
  readonly content: Expression;
  readonly expandEntities: boolean | undefined;
}

export async function inputText(input: Input, event: MuleEvent): Promise<string> {
  const data = await input.content.run(event);
  const isTree = !(data instanceof Content) && untag(data) instanceof DwObject;
  const xml = xmlTextOf(isTree ? await writeToContent(XML_WRITER, data) : data);
  const mayExpand = input.expandEntities ?? input['config-ref']?.expandEntities;
  if (mayExpand || !(xml.includes('<!DOCTYPE') && xml.includes('<!ENTITY'))) return xml;
  throw new MuleError(XmlErrors.INVALID_INPUT_XML, 'The XML declares entities, and expandEntities is NEVER');
}
