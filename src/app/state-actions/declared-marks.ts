import { DEFAULT_STORE, persistentNameOf } from '../../engine/stores/store-registry.ts';
import { Diagnostics } from '../../project/diagnostics.ts';
import { ClassPath } from '../../project/files/class-path.ts';
import { ConfigFiles } from '../../project/files/config-files.ts';
import { locate } from '../../project/files/layout.ts';
import { descendantsOf, type XmlNode } from '../../project/files/xml-tree.ts';
import type { MarkPlace } from './watermarks.ts';

/** The marks that an app's files speak of, so that one can be set before it has ever been saved. */
export function declaredMarks(app: string): MarkPlace[] {
  const layout = locate(app);
  const elements = new ConfigFiles(new ClassPath([layout], []), new Diagnostics()).ofApp(layout);
  return elements.flatMap((owner) => descendantsOf(owner).flatMap((node) => markOf(node, owner) ?? []));
}

function markOf(node: XmlNode, owner: XmlNode): MarkPlace | undefined {
  const flow = owner.attributes.get('name')?.text;
  if (flow === undefined) return undefined;
  const attribute = (name: string): string | undefined => node.attributes.get(name)?.text;
  if (node.name === 'watermark') {
    return storedMark(attribute('variable'), attribute('object-store-ref'), flow);
  }
  if (node.name === 'os:retrieve') return storedMark(attribute('key'), attribute('objectStore'), flow);
  const polls = node.name !== 'scheduler' && node.children.some(({ name }) => name === 'scheduling-strategy');
  return polls ? { name: flow, flow } : undefined;
}

function storedMark(key: string | undefined, store: string | undefined, flow: string): MarkPlace | undefined {
  if (key === undefined || /[#$][[{]/.test(key)) return undefined;
  return { name: key, flow, store: store === undefined ? DEFAULT_STORE : persistentNameOf(store) };
}
