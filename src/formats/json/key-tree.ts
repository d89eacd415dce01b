import type { FieldNames } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import type { Phrase } from '../io/phrase.ts';

/** Keys can come from data, so only so many are remembered. */
const MAX_NODES = 20_000;

let nodeCount = 0;
let root: KeyNode | undefined;

/**
 * A run of keys that has started an object. It remembers the key that came next last time, so that the
 * reader can usually match bytes in place of making a string and looking it up.
 */
export class KeyNode {
  readonly parent: KeyNode | undefined;
  readonly name: string;
  /** What last led up to this key's value: a brace or a comma, the key, the colon and any spaces. */
  lead: Phrase | undefined = undefined;
  expected: KeyNode | undefined = undefined;
  /** On a node with no parent: how many fields the last object had. */
  size = 0;
  private lastFields: FieldNames | undefined = undefined;
  private isInLastFields = false;
  private children: Map<string, KeyNode> | undefined = undefined;
  private knownInner: KeyNode | undefined = undefined;
  private knownShape: Shape | undefined = undefined;

  constructor(parent?: KeyNode, name = '') {
    this.parent = parent;
    this.name = name;
    nodeCount++;
  }

  /** Where the keys of a document, or of an item of a long array, start. */
  static root(): KeyNode {
    if (root === undefined || nodeCount > MAX_NODES) {
      nodeCount = 0;
      root = new KeyNode();
    }
    return root;
  }

  /** Where the keys of an object in this key's value start. */
  inner(): KeyNode {
    this.knownInner ??= new KeyNode();
    return this.knownInner;
  }

  /** `undefined` once the tree is full. */
  child(name: string): KeyNode | undefined {
    let child = this.children?.get(name);
    if (child === undefined) {
      if (nodeCount > MAX_NODES) return undefined;
      child = new KeyNode(this, name);
      this.children ??= new Map();
      this.children.set(name, child);
    }
    this.expected = child;
    return child;
  }

  isAmong(fields: FieldNames): boolean {
    if (fields !== this.lastFields) {
      this.lastFields = fields;
      this.isInLastFields = fields.has(this.name);
    }
    return this.isInLastFields;
  }

  names(): string[] {
    const names: string[] = [];
    for (let node: KeyNode = this; node.parent; node = node.parent) names.push(node.name);
    return names.reverse();
  }

  shape(): Shape {
    this.knownShape ??= Shape.of(this.names());
    return this.knownShape;
  }
}
