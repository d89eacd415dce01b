import type { XmlNode } from './xml-tree.ts';

const ELEMENTS_BY_CLASS: readonly (readonly [RegExp, string])[] = [
  [/^org\.apache\.activemq\.(spring\.)?ActiveMQ(XA)?ConnectionFactory$/, 'jms:connection-factory-bean'],
  [/^org\.apache\.activemq\.RedeliveryPolicy$/, 'jms:redelivery-policy-bean'],
  [
    /^org\.(apache\.activemq|springframework\.jms)\..*\.(Pooled|Caching)ConnectionFactory$/,
    'jms:connection-pool-bean',
  ],
];

/** A Spring bean that only holds ActiveMQ's settings needs no JVM: its properties read as an element's attributes. */
export function withBrokerBeanAsElement(node: XmlNode): XmlNode {
  const { attributes, children, location } = node;
  const className = node.name === 'spring:bean' ? (attributes.get('class')?.text ?? '') : '';
  const element = ELEMENTS_BY_CLASS.find(([pattern]) => pattern.test(className))?.[1];
  const name = attributes.get('id') ?? attributes.get('name');
  if (!element || !name) return node;

  const settings = new Map([['name', name]]);
  for (const { attributes: property } of children) {
    const [key, value] = [property.get('name')?.text, property.get('value') ?? property.get('ref')];
    if (key === undefined || !value) return node;
    settings.set(key, value);
  }
  return { name: element, location, attributes: settings, children: [], text: undefined };
}
