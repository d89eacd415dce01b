import type { Element, Node } from 'slimdom';
import { melHost } from '../../../engine/bindings/mel-bindings.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { children, inert, optional, refused, required, withDefault } from '../../../engine/spec/fields.ts';
import { defineFilter } from '../../../engine/spec/filter.ts';
import { flag, integerFrom, mapped, oneOf, text } from '../../../engine/spec/types.ts';
import { toText, writerFor, writeToData } from '../../../formats/index.ts';
import { checkXPath } from '../../../formats/xml/dom.ts';
import { evaluateXPath, parseXml, XmlNode } from '../../../mel/library/xml-node.ts';
import { Content } from '../../../values/content.ts';
import { DataError } from '../../../values/data-error.ts';
import { Key } from '../../../values/key.ts';
import { MediaType } from '../../../values/media-type.ts';
import { DwObject, ObjectBuilder } from '../../../values/object.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import type { Data, Value } from '../../../values/value.ts';
import { compactJson, parseJson } from './json.ts';
import { defineTransformer } from './transformer.ts';
import { isTextOrBytes } from './transformers.ts';

const XML_TYPE = new MediaType('application/xml');
const ELEMENT_NODE = 1;
const TEXT_NODES = [3, 4];

const isXmlInput = (payload: Data): boolean => payload instanceof XmlNode || isTextOrBytes(payload);
const isElement = (node: Node): node is Element => node.nodeType === ELEMENT_NODE;
const isText = (node: Node): boolean => TEXT_NODES.includes(node.nodeType);

function xmlText(markup: string, encoding = 'UTF-8'): Content {
  const declared = markup.startsWith('<?xml')
    ? markup
    : `<?xml version="1.0" encoding="${encoding}"?>\n${markup}`;
  return new Content(declared, XML_TYPE.with('charset', encoding));
}

/** Puts each child on a line of its own, except where that would change an element's text. */
function indent(element: Element, margin: string, step: string): void {
  const texts = element.childNodes.filter(isText);
  if (texts.length === element.childNodes.length || texts.some((node) => node.textContent?.trim())) return;
  const document = element.ownerDocument!;
  for (const node of texts) element.removeChild(node);
  for (const node of [...element.childNodes]) {
    element.insertBefore(document.createTextNode(margin + step), node);
    if (isElement(node)) indent(node, margin + step, step);
  }
  element.appendChild(document.createTextNode(margin));
}

/** Attributes become `@name`, and text beside them `$`. A repeated element becomes an array. */
function jsonOfElement(element: Element): Value {
  const elements = element.childNodes.filter(isElement);
  const ownText = element.childNodes
    .filter(isText)
    .map((node) => node.textContent)
    .join('');
  if (elements.length === 0 && element.attributes.length === 0) return ownText || null;
  const object = new ObjectBuilder();
  for (const { name, value } of element.attributes) object.add(`@${name}`, value);
  if (ownText.trim()) object.add('$', ownText);
  const byName = new Map<string, Value[]>();
  for (const child of elements) {
    if (!byName.has(child.nodeName)) byName.set(child.nodeName, []);
    byName.get(child.nodeName)!.push(jsonOfElement(child));
  }
  for (const [name, values] of byName) object.add(name, values.length === 1 ? values[0]! : values);
  return object.build();
}

/** The reverse, as the values that the XML writer takes. */
function elementsOf(object: DwObject): Value {
  const fields = object.entries().filter(([name]) => !name.startsWith('@'));
  if (fields.length === 1 && fields[0]![0] === '$') return fields[0]![1];
  const elements = new ObjectBuilder();
  for (const [name, value] of fields) {
    for (const item of isArray(value) ? itemsOf(value) : [value]) {
      if (item instanceof DwObject)
        elements.add(new Key(name, undefined, attributesOf(item)), elementsOf(item));
      else elements.add(name === '$' ? '__text' : name, item);
    }
  }
  return elements.build();
}

function attributesOf(object: DwObject): DwObject | undefined {
  const attributes = new ObjectBuilder();
  for (const [name, value] of object.entries()) {
    if (name.startsWith('@')) attributes.add(name.slice(1), value);
  }
  const built = attributes.build();
  return built.size > 0 ? built : undefined;
}

function rootOf(payload: Data): Element {
  const { node } = parseXml(payload);
  return isElement(node) ? node : node.childNodes.find(isElement)!;
}

const xpath = mapped(text, (path, context) => {
  checkXPath(path);
  const { namespaces } = melHost(context).settings;
  return (payload: Data, type: string) => evaluateXPath(path, payload, type, namespaces);
});

const namespace = defineElement({
  name: 'mulexml:namespace',
  summary: 'A prefix for XPath.',
  fields: { prefix: required(text), uri: required(text) },
  create({ prefix, uri }, context) {
    melHost(context).settings.namespaces.set(prefix, uri);
  },
});

const NEVER_FETCHED = 'External entities are never fetched.';
const XML_FIELDS = {
  outputEncoding: optional(text),
  acceptExternalEntities: refused(NEVER_FETCHED, 'false'),
  expandInternalEntities: refused('Internal entities are always expanded, up to a limit.', 'true'),
};

export const xmlElements: readonly ElementSpec<unknown>[] = [
  defineElement({
    name: 'mulexml:namespace-manager',
    summary: "Prefixes for XPath. The document's own prefixes work too.",
    global: true,
    fields: {
      includeConfigNamespaces: inert('A prefix that is not listed is looked up in the document.'),
      namespaces: children(namespace),
    },
    create: () => undefined,
  }),
  defineTransformer({
    name: 'mulexml:xml-to-dom-transformer',
    summary: 'Parses XML once, for XPath.',
    fields: XML_FIELDS,
    accepts: isXmlInput,
    create:
      () =>
      ({ payload }) =>
        parseXml(payload),
  }),
  ...['dom-to-xml', 'dom-to-output-handler'].map((name) =>
    defineTransformer({
      name: `mulexml:${name}-transformer`,
      summary: 'Turns a parsed document, or a node of one, into text.',
      fields: XML_FIELDS,
      accepts: isXmlInput,
      create:
        ({ outputEncoding }) =>
        ({ payload }) =>
          xmlText(toText(payload), outputEncoding),
    }),
  ),
  defineTransformer({
    name: 'mulexml:xml-prettyprinter-transformer',
    summary: 'Indents XML.',
    fields: {
      ...XML_FIELDS,
      indentEnabled: withDefault(flag, 'true'),
      indentSize: withDefault(integerFrom(0), '2'),
      indentString: optional(text),
      newlines: withDefault(flag, 'true'),
      suppressDeclaration: withDefault(flag, 'false'),
    },
    accepts: isXmlInput,
    create:
      (settings) =>
      ({ payload }) => {
        const root = rootOf(payload).cloneNode(true);
        const step =
          settings.indentEnabled && settings.newlines
            ? (settings.indentString ?? ' '.repeat(settings.indentSize))
            : '';
        indent(root, settings.newlines ? '\n' : '', step);
        const markup = new XmlNode(root).toString();
        return settings.suppressDeclaration
          ? new Content(markup, XML_TYPE)
          : xmlText(markup, settings.outputEncoding);
      },
  }),
  defineTransformer({
    name: 'mulexml:xpath-extractor-transformer',
    summary: 'Replaces the payload with the result of an XPath.',
    fields: {
      expression: required(xpath),
      resultType: withDefault(oneOf(['STRING', 'NUMBER', 'BOOLEAN', 'NODE', 'NODESET']), 'STRING'),
    },
    accepts: isXmlInput,
    create:
      ({ expression, resultType }) =>
      ({ payload }) =>
        expression(payload, resultType),
  }),
  defineTransformer({
    name: 'json:xml-to-json-transformer',
    summary: 'Turns XML into JSON, with attributes as `@name`.',
    accepts: isXmlInput,
    create:
      () =>
      ({ payload }) => {
        const root = rootOf(payload);
        return compactJson(new ObjectBuilder().add(root.nodeName, jsonOfElement(root)).build());
      },
  }),
  defineTransformer({
    name: 'json:json-to-xml-transformer',
    summary: 'Turns a JSON object with one field into XML.',
    accepts: isTextOrBytes,
    create:
      () =>
      ({ payload }) => {
        const value = parseJson(payload);
        if (!(value instanceof DwObject)) throw new DataError('Only a JSON object can become XML');
        return writeToData(writerFor(XML_TYPE, new Map([['indent', false]])), elementsOf(value));
      },
  }),
  defineFilter({
    name: 'mulexml:xpath-filter',
    summary: 'Accepts XML in which an XPath finds something, or a given value.',
    fields: { pattern: required(xpath), expectedValue: optional(text) },
    create:
      ({ pattern, expectedValue }) =>
      ({ payload }) =>
        expectedValue === undefined
          ? pattern(payload, 'BOOLEAN') === true
          : pattern(payload, 'STRING') === expectedValue,
  }),
  defineFilter({
    name: 'mulexml:is-xml-filter',
    summary: 'Accepts well-formed XML.',
    fields: {},
    create:
      () =>
      ({ payload }) => {
        try {
          return parseXml(payload) instanceof XmlNode;
        } catch (error) {
          if (error instanceof DataError) return false;
          throw error;
        }
      },
  }),
];
