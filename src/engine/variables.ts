import { readContent } from '../formats/index.ts';
import { DataObject } from '../values/data-object.ts';
import type { DwObject } from '../values/object.ts';
import { Shape } from '../values/shape.ts';
import type { Data } from '../values/value.ts';

/** Named data. It never changes, so copying an event costs nothing; there are few enough to copy on a write. */
export class Variables {
  static readonly NONE: Variables = new Variables([], []);

  readonly names: readonly string[];
  readonly data: readonly Data[];
  private object: DataObject | undefined = undefined;

  constructor(names: readonly string[], data: readonly Data[]) {
    this.names = names;
    this.data = data;
  }

  /** The reverse of `toObject`. */
  static from(object: DwObject): Variables {
    return new Variables(object.shape.names, object instanceof DataObject ? object.data : object.values);
  }

  get(name: string): Data | undefined {
    const index = this.names.indexOf(name);
    return index < 0 ? undefined : this.data[index];
  }

  /** `undefined` removes the name. */
  with(name: string, data: Data | undefined): Variables {
    const index = this.names.indexOf(name);
    if (data === undefined) {
      return index < 0 ? this : new Variables(this.names.toSpliced(index, 1), this.data.toSpliced(index, 1));
    }
    if (index < 0) return new Variables([...this.names, name], [...this.data, data]);
    // Several times as fast as `Array.with`.
    const changed = this.data.slice();
    changed[index] = data;
    return new Variables(this.names, changed);
  }

  toObject(): DataObject {
    this.object ??= new DataObject(Shape.of(this.names), this.data, readContent);
    return this.object;
  }
}
