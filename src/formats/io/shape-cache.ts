import type { Shape } from '../../values/shape.ts';

/** What a writer works out once for each shape. Rows share a shape, so the last answer is kept at hand. */
export class ShapeCache<T> {
  private readonly known = new WeakMap<Shape, T>();
  private readonly compute: (shape: Shape) => T;
  private lastShape: Shape | undefined = undefined;
  private last: T | undefined = undefined;

  constructor(compute: (shape: Shape) => T) {
    this.compute = compute;
  }

  get(shape: Shape): T {
    if (shape !== this.lastShape) {
      let result = this.known.get(shape);
      if (result === undefined) {
        result = this.compute(shape);
        this.known.set(shape, result);
      }
      this.lastShape = shape;
      this.last = result;
    }
    return this.last!;
  }
}
