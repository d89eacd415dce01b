import { DeferredObject } from './deferred-object.ts';
import { type DwObject, ObjectBuilder } from './object.ts';
import { cursorOf } from './sequence.ts';
import type { DwArray, Value } from './value.ts';

/** An accumulator would add a part at every step. */
const MAX_PARTS = 64;

/**
 * The fields of many objects, some of which come from streams, as in `{ (payload map …) }`. It works
 * wherever a `DwObject` does, by reading them all. The XML writer goes through `runs` instead, and holds none.
 */
export class StreamedObject extends DeferredObject {
  /** Arrays of objects. */
  readonly parts: readonly DwArray[];

  constructor(parts: readonly DwArray[]) {
    super();
    this.parts = parts;
  }

  /** Whether its fields are yet to be read. */
  static isUnread(value: Value): value is StreamedObject & { readonly isHeld: false } {
    return value instanceof StreamedObject && !value.isHeld;
  }

  /** `undefined` where there is nothing to gain from putting off the work. */
  static joined(left: DwObject, right: DwObject): StreamedObject | undefined {
    if (!StreamedObject.isUnread(left) && !StreamedObject.isUnread(right)) return undefined;
    const parts = [left, right].flatMap((side) => (StreamedObject.isUnread(side) ? side.parts : [[side]]));
    return parts.length <= MAX_PARTS ? new StreamedObject(parts) : undefined;
  }

  /** One pass over the objects whose fields it has. */
  *runs(): Generator<DwObject, void> {
    for (const part of this.parts) {
      const cursor = cursorOf(part);
      for (let run = cursor.next(); run !== undefined; run = cursor.next()) yield run as DwObject;
    }
  }

  protected copied(): DwObject {
    const fields = new ObjectBuilder();
    for (const run of this.runs()) fields.addAll(run);
    return fields.build();
  }
}
