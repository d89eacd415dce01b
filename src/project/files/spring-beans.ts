// A Spring bean that only holds settings needs no JVM: its properties read as the attributes of an element.
import type { XmlNode, XmlText } from './xml-tree.ts';

const BROKER_ELEMENTS_BY_CLASS: readonly (readonly [RegExp, string])[] = [
  [/^org\.apache\.activemq\.(spring\.)?ActiveMQ(XA)?ConnectionFactory$/, 'jms:connection-factory-bean'],
  [/^org\.apache\.activemq\.RedeliveryPolicy$/, 'jms:redelivery-policy-bean'],
  [
    /^org\.(apache\.activemq|springframework\.jms)\..*\.(Pooled|Caching)ConnectionFactory$/,
    'jms:connection-pool-bean',
  ],
];
const MULE_STORE_CLASS = /^org\.mule\.util\.store\.\w*(Memory|TextFile|Persistent|Persistence)\w*Store$/;
/** Where Mule would keep a store's entries. Hinny keeps them in the app's state. */
const PLACE_PROPERTIES = ['name', 'directory'];

/** The element that a bean of ActiveMQ or of one of Mule's object stores stands for. Any other node stays. */
export function withBeanAsElement(node: XmlNode): XmlNode {
  if (node.name !== 'spring:bean') return node;
  const { attributes, location } = node;
  const name = attributes.get('id') ?? attributes.get('name');
  if (!name) return node;
  const className = attributes.get('class')?.text ?? '';

  const brokerElement = BROKER_ELEMENTS_BY_CLASS.find(([pattern]) => pattern.test(className))?.[1];
  if (brokerElement) {
    const properties = propertiesOf(node, { withReferences: true });
    return properties ? elementAt(node, brokerElement, [['name', name], ...properties]) : node;
  }

  const storeKind = MULE_STORE_CLASS.exec(className)?.[1];
  const properties = storeKind && propertiesOf(node, { withReferences: false });
  if (!properties) return node;
  return elementAt(node, 'managed-store', [
    ['name', name],
    ['storeName', name],
    ['persistent', { text: String(storeKind !== 'Memory'), location }],
    ...properties.filter(([key]) => !PLACE_PROPERTIES.includes(key)),
  ]);
}

type Setting = readonly [key: string, value: XmlText];

/** Nothing, if the bean holds more than plain properties. */
function propertiesOf(bean: XmlNode, { withReferences }: { withReferences: boolean }): Setting[] | undefined {
  const properties: Setting[] = [];
  for (const { attributes } of bean.children) {
    const key = attributes.get('name')?.text;
    const value = attributes.get('value') ?? (withReferences ? attributes.get('ref') : undefined);
    if (key === undefined || !value) return undefined;
    properties.push([key, value]);
  }
  return properties;
}

function elementAt({ location }: XmlNode, name: string, settings: readonly Setting[]): XmlNode {
  return { name, location, attributes: new Map(settings), children: [], text: undefined };
}
