import type * as Fonto from 'fontoxpath';
import type * as Slimdom from 'slimdom';
import { mediaTypeOf } from '../../formats/index.ts';
import { markedCharset } from '../../formats/io/input.ts';
import { declaredCharset } from '../../formats/xml/reader.ts';
import { Binary } from '../../values/binary.ts';
import { decodeText } from '../../values/charset.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Data } from '../../values/value.ts';
import { finite, integer, text, textArgument } from '../runtime/convert.ts';
import { JavaError, JavaObject, type Methods, methods } from '../runtime/java-object.ts';
import { asDouble } from './numbers.ts';

const slimdom = onDemand<typeof Slimdom>('slimdom');
const fontoxpath = onDemand<typeof Fonto>('fontoxpath');

/** A node of a parsed document. Its text is its XML. */
export class XmlNode extends JavaObject {
  readonly typeName = 'org.w3c.dom.Node';
  readonly node: Slimdom.Node;

  constructor(node: Slimdom.Node) {
    super();
    this.node = node;
  }

  get methods(): Methods<XmlNode> {
    return NODE_METHODS;
  }

  get content(): string {
    return (this.node.textContent ?? (this.node as Slimdom.Document).documentElement?.textContent) || '';
  }

  toString(): string {
    const { Element, Document, serializeToWellFormedString } = slimdom();
    const isMarkup = this.node instanceof Element || this.node instanceof Document;
    return isMarkup ? serializeToWellFormedString(this.node) : this.content;
  }
}

const wrap = (node: Slimdom.Node | null | undefined): XmlNode | null => (node ? new XmlNode(node) : null);
const attribute = ({ node }: XmlNode, name: Data): string | null =>
  node instanceof slimdom().Element ? node.getAttribute(textArgument(name)) : null;

/** Those of W3C's DOM and of dom4j that read. */
export const NODE_METHODS: Methods<XmlNode> = methods<XmlNode>({
  getText: (self) => self.content,
  getTextTrim: (self) => self.content.trim(),
  getTextContent: (self) => self.content,
  getStringValue: (self) => self.content,
  getValue: (self) => self.content,
  getNodeValue: (self) => self.node.nodeValue,
  getNodeName: (self) => self.node.nodeName,
  getName: (self) => self.node.nodeName.replace(/.*:/, ''),
  getLocalName: (self) => self.node.nodeName.replace(/.*:/, ''),
  getAttribute: (self, name) => attribute(self, name) ?? '',
  attributeValue: attribute,
  getFirstChild: (self) => wrap(self.node.firstChild),
  getParentNode: (self) => wrap(self.node.parentNode),
  getChildNodes: (self) => self.node.childNodes.map(wrap),
  item: (self, index) => wrap(self.node.childNodes[integer(index)]),
  asXML: (self) => self.toString(),
});

/** A flow tends to ask several things of one document. */
let lastParsed: { readonly text: string; readonly document: WeakRef<XmlNode> } | undefined;

function xmlTextOf(data: Data): string {
  const body = data instanceof Content ? data.body : data;
  if (!(body instanceof Binary)) return textArgument(data);
  return decodeText(body.bytes(), markedCharset(body) ?? mediaTypeOf(data).charset ?? declaredCharset(body));
}

/** No external entity or DTD is ever fetched, and the expansion of internal ones is limited. */
export function parseXml(data: Data): XmlNode {
  if (data instanceof XmlNode) return data;
  const xml = xmlTextOf(data);
  const known = lastParsed?.text === xml ? lastParsed.document.deref() : undefined;
  if (known) return known;
  try {
    const document = new XmlNode(slimdom().parseXmlDocument(xml.replace(/^\uFEFF?\s*/, '')));
    lastParsed = { text: xml, document: new WeakRef(document) };
    return document;
  } catch (error) {
    const reason = (error as Error).message.split('\n').slice(0, 2).join(' ');
    throw new JavaError('org.xml.sax.SAXParseException', `The XML cannot be read: ${reason}`);
  }
}

/** `type` is one of `xpath3`'s, or ANY for whatever the path yields. */
export function evaluateXPath(
  path: string,
  data: Data,
  type: string,
  prefixes: ReadonlyMap<string, string>,
): Data {
  const { node } = parseXml(data);
  const { evaluateXPath: evaluate, evaluateXPathToBoolean } = fontoxpath();
  const namespaceResolver = (prefix: string): string | null =>
    prefix ? (prefixes.get(prefix) ?? node.lookupNamespaceURI(prefix)) : null;
  const options = { namespaceResolver };
  const found = describingFaults(path, () =>
    type === 'BOOLEAN'
      ? [evaluateXPathToBoolean(path, node, null, null, options)]
      : evaluate(path, node, null, null, evaluate.ALL_RESULTS_TYPE, options),
  ).map((item) => (item instanceof slimdom().Node ? new XmlNode(item) : atom(item)));
  const [first = null] = found;
  const firstText = first instanceof XmlNode ? first.content : text(first ?? '');
  if (type === 'STRING') return firstText;
  if (type === 'NUMBER') return asDouble(finite(Number(firstText || Number.NaN)));
  if (type === 'NODESET' || (type === 'ANY' && found.length > 1)) return found;
  if (type === 'NODE' || type === 'BOOLEAN' || type === 'ANY') return first;
  throw new DataError(`"${type}" is not one of STRING, NUMBER, BOOLEAN, NODE and NODESET`);
}

function atom(item: unknown): string | number | boolean {
  if (typeof item === 'boolean' || Number.isFinite(item)) return item as boolean | number;
  return item instanceof Date ? item.toISOString() : String(item);
}

function describingFaults<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { message } = error as Error;
    throw new DataError(`The XPath ${path} failed: ${/\b[A-Z]{4}\d{4}.*/.exec(message)?.[0] ?? message}`);
  }
}

/** Finds faults of syntax, and nothing that depends on a document. */
export function checkXPath(path: string): void {
  describingFaults(path, () => fontoxpath().parseScript(path, {}, new (slimdom().Document)()));
}
