import type { MuleEvent } from '../../../engine/event.ts';
import type { Expression } from '../../../engine/expression.ts';
import { readData } from '../../../formats/index.ts';
import { describe, storable } from '../../../mel/runtime/convert.ts';
import { JavaError } from '../../../mel/runtime/java-object.ts';
import { DataObject } from '../../../values/data-object.ts';
import { andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import { DwObject } from '../../../values/object.ts';
import { cursorOf, isArray } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { type Collection, inGroups } from '../collection.ts';

export interface Parts extends Collection {
  readonly items: DwArray;
}

/** What `foreach` and the splitters go over. A map gives its values, each with its key in the variable `key`. */
export function partsOf(
  expression: Expression | undefined,
  event: MuleEvent,
  batchSize = 1,
): MaybePromise<Parts> {
  return andThen(expression ? expression.evaluate(event) : readData(event.payload), (found) => {
    const value = untag(found);
    const items = itemsIn(value, expression !== undefined);
    const keys = value instanceof DwObject && batchSize <= 1 ? value.shape.names.values() : undefined;
    // A variable or attachment keeps its type, which `items` cannot hold.
    const stored = keys && value instanceof DataObject ? value.data.values() : undefined;
    return {
      items,
      cursor: batchSize > 1 ? inGroups(cursorOf(items), batchSize) : cursorOf(items),
      load(target: MuleEvent, item: Value) {
        target.payload = stored?.next().value ?? item;
        if (keys) target.setVariable('key', keys.next().value);
      },
    };
  });
}

function itemsIn(value: Value, fromExpression: boolean): DwArray {
  if (isArray(value)) return value;
  if (value instanceof DataObject) return value.data.map(storable);
  if (value instanceof DwObject) return value.values;
  if (fromExpression) return value === null ? [] : [value];
  throw new JavaError(
    'java.lang.IllegalArgumentException',
    `The payload must be a list or a map to be split, but is ${describe(value)}`,
  );
}
