import { readContent } from '../formats/index.ts';
import { DataObject } from '../values/data-object.ts';
import { Shape } from '../values/shape.ts';
import type { Data } from '../values/value.ts';

export interface Message {
  readonly payload: Data;
  readonly attributes: Data;
}

const MESSAGE_SHAPE = Shape.of(['payload', 'attributes']);

/** A message inside a payload, as in the result of `file:list` or `scatter-gather`. */
export function messageValue({ payload, attributes }: Message): DataObject {
  return new DataObject(MESSAGE_SHAPE, [payload, attributes], readContent);
}

/** The message that `messageValue` made, or `undefined` for any other data. */
export function asMessage(data: Data): Message | undefined {
  if (!(data instanceof DataObject)) return undefined;
  const payload = data.dataOf('payload');
  const attributes = data.dataOf('attributes');
  return payload === undefined || attributes === undefined ? undefined : { payload, attributes };
}
