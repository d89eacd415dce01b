/** Keys can come from data, so only so many shapes, of so many keys, are remembered. */
const MAX_SHARED_SHAPES = 20_000;
const MAX_SHARED_KEYS = 512;
const MAX_SCANNED_KEYS = 8;

interface ShapeNode {
  shape?: Shape;
  caselessShape?: Shape;
  next?: Map<string, ShapeNode>;
}

let sharedShapes: ShapeNode = {};
let sharedNodeCount = 0;

/**
 * The ordered key names of an object, duplicates included. Like objects share one, so a selector or a
 * writer can cache its work by shape. Equal shapes are usually, but not always, the same instance.
 */
export class Shape {
  // With `declare`, a subclass can compute it on demand.
  declare readonly names: readonly string[];
  /** Whether a name that matches no key exactly may match in another letter case, as in a database row. */
  readonly caseless: boolean;
  private duplicates: boolean | undefined = undefined;
  private positions: Map<string, number> | undefined = undefined;
  private foldedPositions: Map<string, number> | undefined = undefined;

  constructor(names: readonly string[], caseless = false) {
    this.names = names;
    this.caseless = caseless;
  }

  /** The shared shape with these names. */
  static of(names: readonly string[], caseless = false): Shape {
    if (names.length > MAX_SHARED_KEYS) return new Shape(names, caseless);
    const node = sharedNode(names);
    const kind = caseless ? 'caselessShape' : 'shape';
    node[kind] ??= new Shape([...names], caseless);
    return node[kind];
  }

  get hasDuplicates(): boolean {
    this.duplicates ??= new Set(this.names).size < this.names.length;
    return this.duplicates;
  }

  /** The position of the first key with this name, or -1. */
  indexOf(name: string): number {
    const exact = this.exactIndexOf(name);
    if (exact >= 0 || !this.caseless) return exact;
    this.foldedPositions ??= firstPositions(this.names.map(fold));
    return this.foldedPositions.get(fold(name)) ?? -1;
  }

  private exactIndexOf(name: string): number {
    if (this.names.length <= MAX_SCANNED_KEYS || this.names[0] === name) return this.names.indexOf(name);
    this.positions ??= firstPositions(this.names);
    return this.positions.get(name) ?? -1;
  }
}

function sharedNode(names: readonly string[]): ShapeNode {
  if (sharedNodeCount > MAX_SHARED_SHAPES) {
    sharedShapes = {};
    sharedNodeCount = 0;
  }
  let node = sharedShapes;
  for (const name of names) {
    node.next ??= new Map();
    let next = node.next.get(name);
    if (next === undefined) {
      next = {};
      node.next.set(name, next);
      sharedNodeCount++;
    }
    node = next;
  }
  return node;
}

function firstPositions(names: readonly string[]): Map<string, number> {
  const positions = new Map<string, number>();
  for (let index = names.length - 1; index >= 0; index--) positions.set(names[index]!, index);
  return positions;
}

function fold(name: string): string {
  return name.trim().toLowerCase();
}
