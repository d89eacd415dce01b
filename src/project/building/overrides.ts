import { descendantsOf, type XmlNode, type XmlText } from '../files/xml-tree.ts';

/** What `--set CONFIG.ATTRIBUTE=value` asks for. */
export class Overrides {
  private readonly unused: Map<string, string>;

  constructor(settings: Readonly<Record<string, string>>) {
    this.unused = new Map(Object.entries(settings));
  }

  /** Replaces the attributes that a top-level element, or a part of it, already has. */
  applyTo(global: XmlNode, name: string): void {
    if (this.unused.size === 0) return;
    for (const node of descendantsOf(global)) {
      for (const attribute of node.attributes.keys()) {
        if (attribute !== 'name') this.supply(name, node, attribute);
      }
    }
  }

  /** Gives the attribute to the first element of the top-level one that asks for it. */
  supply(owner: string | undefined, node: XmlNode, attribute: string): XmlText | undefined {
    if (this.unused.size === 0) return undefined;
    const key = `${owner}.${attribute}`;
    const text = this.unused.get(key);
    if (text === undefined) return undefined;
    this.unused.delete(key);
    const value = { text, location: node.attributes.get(attribute)?.location ?? node.location };
    node.attributes.set(attribute, value);
    return value;
  }

  leftOver(): string[] {
    return [...this.unused.keys()];
  }
}
