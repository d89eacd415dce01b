import type * as Slimdom from 'slimdom';
import {
  describingFaults,
  fontoxpath,
  nodeText,
  parseDocument,
  selectItems,
  slimdom,
  xmlTextOf,
  xpathOptions,
} from '../../formats/xml/dom.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import type { Data } from '../../values/value.ts';
import { finite, integer, text, textArgument } from '../runtime/convert.ts';
import { JavaError, JavaObject, type Methods, methods } from '../runtime/java-object.ts';
import { asDouble } from './numbers.ts';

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
    return nodeText(this.node);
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

export function parseXml(data: Data): XmlNode {
  if (data instanceof XmlNode) return data;
  const xml = xmlTextOf(data instanceof Content || data instanceof Binary ? data : textArgument(data));
  const known = lastParsed?.text === xml ? lastParsed.document.deref() : undefined;
  if (known) return known;
  try {
    const document = new XmlNode(parseDocument(xml));
    lastParsed = { text: xml, document: new WeakRef(document) };
    return document;
  } catch (error) {
    throw new JavaError('org.xml.sax.SAXParseException', (error as Error).message);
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
  if (type === 'BOOLEAN') {
    const options = xpathOptions(node, prefixes);
    return describingFaults(path, () => fontoxpath().evaluateXPathToBoolean(path, node, null, null, options));
  }
  const found = selectItems(path, node, prefixes).map((item) =>
    typeof item === 'object' ? new XmlNode(item) : item,
  );
  const [first = null] = found;
  const firstText = first instanceof XmlNode ? first.content : text(first ?? '');
  if (type === 'STRING') return firstText;
  if (type === 'NUMBER') return asDouble(finite(Number(firstText || Number.NaN)));
  if (type === 'NODESET' || (type === 'ANY' && found.length > 1)) return found;
  if (type === 'NODE' || type === 'ANY') return first;
  throw new DataError(`"${type}" is not one of STRING, NUMBER, BOOLEAN, NODE and NODESET`);
}
