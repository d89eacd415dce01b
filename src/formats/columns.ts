import type { DwObject } from '../values/object.ts';
import type { Shape } from '../values/shape.ts';
import type { Value } from '../values/value.ts';
import { ShapeCache } from './io/shape-cache.ts';

/** Keeps each value of a table under the header of its own name, when rows differ in their keys. */
export class Columns {
  private readonly header: Shape;
  private readonly placements = new ShapeCache((shape) => this.place(shape));

  constructor(header: Shape) {
    this.header = header;
  }

  /** Keys that the header lacks come after its columns. A row that shares no key with it stays as it is. */
  cellsOf(row: DwObject): readonly Value[] {
    if (row.shape === this.header) return row.values;
    return Array.from(this.placements.get(row.shape), (index) =>
      index === undefined ? null : row.values[index]!,
    );
  }

  /** For each column, the position of its field. */
  private place({ names }: Shape): (number | undefined)[] {
    const { header } = this;
    if (header.hasDuplicates || names.every((name) => header.indexOf(name) < 0)) return [...names.keys()];
    const fields: (number | undefined)[] = [];
    let surplus = header.names.length;
    names.forEach((name, index) => {
      const column = header.indexOf(name);
      fields[column < 0 || fields[column] !== undefined ? surplus++ : column] = index;
    });
    return fields;
  }
}
