import type { XmlNode } from './xml-tree.ts';

const MULE_STORE_CLASS = /^org\.mule\.util\.store\.\w*(Memory|TextFile|Persistent|Persistence)\w*Store$/;
/** Where Mule would keep the entries. Hinny keeps them in the app's state. */
const PLACE_PROPERTIES = ['name', 'directory'];

/** A Spring bean of one of Mule's own object store classes needs no JVM: it reads as a `managed-store`. */
export function withStoreBeanAsElement(node: XmlNode): XmlNode {
  const { attributes, children, location } = node;
  const kind = node.name === 'spring:bean' && MULE_STORE_CLASS.exec(attributes.get('class')?.text ?? '')?.[1];
  const name = attributes.get('id') ?? attributes.get('name');
  if (!kind || !name) return node;

  const settings = new Map([
    ['name', name],
    ['storeName', name],
    ['persistent', { text: String(kind !== 'Memory'), location }],
  ]);
  for (const property of children) {
    const [key, value] = [property.attributes.get('name')?.text, property.attributes.get('value')];
    if (key === undefined || !value) return node;
    if (!PLACE_PROPERTIES.includes(key)) settings.set(key, value);
  }
  return { name: 'managed-store', location, attributes: settings, children: [], text: undefined };
}
