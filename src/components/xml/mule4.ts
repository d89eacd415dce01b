import type { ErrorType } from '../../engine/error-type.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import { defineElement, defineRole, type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { child, optional, required } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { dynamic, expression, ref, text } from '../../engine/spec/types.ts';
import { toJs } from '../../formats/index.ts';
import { checkXPath, parseDocument, selectTexts } from '../../formats/xml/dom.ts';
import type { Value } from '../../values/value.ts';
import {
  expandEntities,
  INPUT_FIELDS,
  inputText,
  namespaceList,
  type Prefixes,
  XML_CONFIG,
  XmlErrors,
} from './shared.ts';

const NAMESPACE_DIRECTORY = defineRole<Prefixes>('namespace directory');

const config = defineElement({
  name: 'xml-module:config',
  summary: "What the XML module's operations share.",
  role: XML_CONFIG,
  global: true,
  fields: { expandEntities, namespaces: child(namespaceList) },
  create: (settings) => settings,
});

const namespaceDirectory = defineElement({
  name: 'xml-module:namespace-directory',
  summary: 'Prefixes that several XPath expressions share.',
  role: NAMESPACE_DIRECTORY,
  global: true,
  fields: { namespaces: child(namespaceList) },
  create: ({ namespaces = [] }) => namespaces,
});

function failingAs<T>(type: ErrorType, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new MuleError(type, messageOf(cause), { cause });
  }
}

function variablesOf(properties: Value): Record<string, unknown> {
  const variables = (toJs(properties) ?? {}) as Record<string, unknown>;
  const unset = Object.keys(variables).find((name) => variables[name] === null);
  if (unset === undefined) return variables;
  throw new MuleError(XmlErrors.NULL_CONTEXT_PROPERTY, `The context property "${unset}" is null`);
}

const xpathExtract = defineOperation({
  name: 'xml-module:xpath-extract',
  summary: 'Gives what an XPath 3.1 expression finds, as a list of texts.',
  errors: [XmlErrors.INVALID_INPUT_XML, XmlErrors.INVALID_XPATH_EXPRESSION, XmlErrors.NULL_CONTEXT_PROPERTY],
  fields: {
    ...INPUT_FIELDS,
    xpath: required(dynamic(text)),
    contextProperties: optional(expression, { in: 'xml-module:context-properties' }),
    namespaceDirectory: optional(ref(NAMESPACE_DIRECTORY)),
    namespaces: child(namespaceList),
  },
  create(settings) {
    if (settings.xpath.constant !== undefined) checkXPath(settings.xpath.constant);
    const lists = [settings['config-ref']?.namespaces, settings.namespaceDirectory, settings.namespaces];
    const prefixes = new Map(lists.flatMap((list) => list ?? []));
    return async (event) => {
      const xml = await inputText(settings, event);
      const path = await settings.xpath(event);
      const variables = variablesOf((await settings.contextProperties?.evaluate(event)) ?? null);
      const document = failingAs(XmlErrors.INVALID_INPUT_XML, () => parseDocument(xml));
      const payload = failingAs(XmlErrors.INVALID_XPATH_EXPRESSION, () =>
        selectTexts(path, document, prefixes, variables),
      );
      return { payload, attributes: null };
    };
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  namespaceDirectory,
  xpathExtract,
  ...['xslt', 'xquery'].map((kind) =>
    refusedElement(`xml-module:${kind}-transform`, 'Rewrite it in DataWeave.'),
  ),
];
