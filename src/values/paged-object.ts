import { DwObject } from './object.ts';
import { Shape } from './shape.ts';

const MAX_HELD_PAGES = 8;

/** A run of an object's fields. */
export interface Page {
  readonly size: number;
  load(): DwObject;
}

/**
 * An object too large to hold, such as an XML element with a million children. It works wherever a
 * `DwObject` does, by loading the page that a position falls in. `.*name` goes through `pages` instead,
 * which lets it give a lazy array.
 */
export class PagedObject extends DwObject {
  readonly pages: readonly Page[];

  /** `firstPositions` says where each name first occurs. */
  constructor(pages: readonly Page[], firstPositions: ReadonlyMap<string, number>) {
    const table = new PageTable(pages);
    super(
      new PagedShape(
        table.view((page, index) => page.shape.names[index]!),
        firstPositions,
      ),
      table.view((page, index) => page.values[index]!),
      table.view((page, index) => page.keys?.[index]),
    );
    this.pages = pages;
  }
}

class PagedShape extends Shape {
  private readonly firstPositions: ReadonlyMap<string, number>;

  constructor(names: readonly string[], firstPositions: ReadonlyMap<string, number>) {
    super(names);
    this.firstPositions = firstPositions;
  }

  override indexOf(name: string): number {
    return this.firstPositions.get(name) ?? -1;
  }
}

class PageTable {
  private readonly pages: readonly Page[];
  private readonly starts: number[] = [];
  private readonly held = new Map<number, DwObject>();
  private size = 0;

  constructor(pages: readonly Page[]) {
    this.pages = pages;
    for (const page of pages) {
      this.starts.push(this.size);
      this.size += page.size;
    }
  }

  /** A read-only array with one item for each field. */
  view<T>(pick: (page: DwObject, index: number) => T): readonly T[] {
    return new Proxy<T[]>([], {
      has: (target, property) => this.positionOf(property) >= 0 || property in target,
      get: (target, property) => {
        if (property === 'length') return this.size;
        const position = this.positionOf(property);
        if (position < 0) return Reflect.get(target, property);
        const number = this.pageAt(position);
        return pick(this.load(number), position - this.starts[number]!);
      },
    });
  }

  private positionOf(property: string | symbol): number {
    const position = typeof property === 'string' ? Number(property) : -1;
    return position < this.size ? position : -1;
  }

  private pageAt(position: number): number {
    let low = 0;
    for (let high = this.starts.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.starts[middle]! <= position) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private load(number: number): DwObject {
    let page = this.held.get(number);
    if (page === undefined) {
      if (this.held.size === MAX_HELD_PAGES) this.held.clear();
      page = this.pages[number]!.load();
      this.held.set(number, page);
    }
    return page;
  }
}
