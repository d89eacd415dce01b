// The keys of a map that serves as a look-up table, so that adding or removing one does not copy the others.
import { DataError } from '../../values/data-error.ts';
import type { DwObject } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';

/** Stops a loop that adds to a map without end, before it takes all memory. */
const MAX_KEYS = 2_000_000;

/** Every key that one map has had. Each edit makes a version. */
class KeyLog {
  version = 0;
  private readonly names: string[];
  /** Where in `names` each key of the latest version is. */
  private readonly positions: Map<string, number>;
  /** The first version that lacks the key at each position. */
  private readonly removals = new Map<number, number>();
  /** Those positions, in ascending order. */
  private readonly gaps: number[] = [];

  constructor(names: readonly string[]) {
    this.names = [...names];
    this.positions = new Map(names.map((name, position) => [name, position]));
  }

  get length(): number {
    return this.names.length;
  }

  get isMostlyGaps(): boolean {
    return this.gaps.length > this.positions.size;
  }

  add(name: string): void {
    if (this.positions.size >= MAX_KEYS) {
      throw new DataError(`A map that is built by adding to it may have at most ${MAX_KEYS} keys`);
    }
    this.version++;
    this.positions.set(name, this.names.length);
    this.names.push(name);
  }

  remove(name: string): void {
    const position = this.positions.get(name)!;
    this.positions.delete(name);
    this.removals.set(position, ++this.version);
    this.gaps.splice(this.gapsBefore(position), 0, position);
  }

  /** In the latest version. */
  indexOf(name: string): number {
    const position = this.positions.get(name);
    return position === undefined ? -1 : position - this.gapsBefore(position);
  }

  namesIn(version: number, length: number): string[] {
    const isPresent = (position: number): boolean => (this.removals.get(position) ?? Infinity) > version;
    return this.names.slice(0, length).filter((_, position) => isPresent(position));
  }

  private gapsBefore(position: number): number {
    let low = 0;
    let high = this.gaps.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.gaps[middle]! < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** One version of a log. Its owner has the `values` to itself, and edits them in place. */
export class OwnedShape extends Shape {
  readonly owner: DwObject;
  private readonly log: KeyLog;
  private readonly version: number;
  private readonly logLength: number;
  private copy: string[] | undefined = undefined;

  static {
    Object.defineProperty(OwnedShape.prototype, 'names', {
      get(this: OwnedShape) {
        this.copy ??= this.log.namesIn(this.version, this.logLength);
        return this.copy;
      },
      set() {},
    });
  }

  private constructor(owner: DwObject, log: KeyLog) {
    super([]);
    this.owner = owner;
    this.log = log;
    this.version = log.version;
    this.logLength = log.length;
  }

  /** The owner's keys must be distinct. */
  static for(owner: DwObject): OwnedShape {
    return new OwnedShape(owner, new KeyLog(owner.shape.names));
  }

  override indexOf(name: string): number {
    return this.version === this.log.version ? this.log.indexOf(name) : super.indexOf(name);
  }

  with(name: string): OwnedShape {
    this.log.add(name);
    return new OwnedShape(this.owner, this.log);
  }

  without(name: string): OwnedShape {
    const log = this.log.isMostlyGaps ? new KeyLog(this.names) : this.log;
    log.remove(name);
    return new OwnedShape(this.owner, log);
  }
}
