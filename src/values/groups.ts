import { DeferredObject } from './deferred-object.ts';
import { DwObject } from './object.ts';
import { cursorOf } from './sequence.ts';
import { Shape } from './shape.ts';
import type { DwArray, Value } from './value.ts';

export type GroupNamer = (item: Value, index: number) => string;

/** Groups come in the order of their first items. */
export function groupsOf(array: DwArray, nameOf: GroupNamer): Map<string, Value[]> {
  const groups = new Map<string, Value[]>();
  const cursor = cursorOf(array);
  for (let index = 0, item = cursor.next(); item !== undefined; index++, item = cursor.next()) {
    const name = nameOf(item, index);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}

/** The groups of a stream, not yet formed. A writer may take the items as they come, and so never hold them. */
export class PendingGroups extends DeferredObject {
  readonly items: DwArray;
  readonly nameOf: GroupNamer;

  constructor(items: DwArray, nameOf: GroupNamer) {
    super();
    this.items = items;
    this.nameOf = nameOf;
  }

  protected copied(): DwObject {
    const groups = groupsOf(this.items, this.nameOf);
    return new DwObject(Shape.of([...groups.keys()]), [...groups.values()]);
  }
}
