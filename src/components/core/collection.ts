import { typeNameOf } from '../../dataweave/runtime/type-name.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { asMessage } from '../../engine/message.ts';
import { asJsonContent } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { JAVA_TYPE } from '../../values/media-type.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { type Cursor, cursorOf, isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';

/** What a loop goes over. */
export interface Collection {
  readonly cursor: Cursor;
  /** Makes an item the event's message. */
  load(event: MuleEvent, item: Value): void;
}

export function collectionOf(
  expression: Expression,
  event: MuleEvent,
  batchSize = 1,
): MaybePromise<Collection> {
  const result =
    expression.evaluateTyped?.(event) ??
    andThen(expression.evaluate(event), (value) => ({ value, mediaType: JAVA_TYPE }));
  return andThen(result, ({ value, mediaType }) => {
    const isJson = mediaType.essence.endsWith('json');
    const items = itemsCursor(untag(value));
    return {
      cursor: batchSize > 1 ? inGroups(items, batchSize) : items,
      load(target, item) {
        const message = asMessage(item);
        if (message) target.payload = message.payload;
        else target.payload = isJson ? asJsonContent(item) : item;
        target.attributes = message ? message.attributes : null;
      },
    };
  });
}

/** An object is gone over field by field, each as an object of its own. */
function itemsCursor(value: Value): Cursor {
  if (isArray(value)) return cursorOf(value);
  if (!(value instanceof DwObject)) {
    throw new DataError(`A loop needs an Array or an Object to go over, but was given ${typeNameOf(value)}`);
  }
  let index = 0;
  return {
    next: () => (index < value.size ? new ObjectBuilder().addField(value, index++).build() : undefined),
  };
}

export function inGroups(items: Cursor, size: number): Cursor {
  return {
    next() {
      const group: Value[] = [];
      for (let item = items.next(); item !== undefined; item = items.next()) {
        if (group.push(item) === size) break;
      }
      return group.length > 0 ? group : undefined;
    },
  };
}
