import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { toText } from '../../formats/index.ts';
import { StoreErrors } from './errors.ts';

export async function keyOf(key: Expression, event: MuleEvent): Promise<string> {
  const value = key.literal ?? (await key.evaluate(event));
  const text = value === null ? '' : toText(value);
  if (text.trim() !== '') return text;
  throw new MuleError(StoreErrors.INVALID_KEY, `The key is ${value === null ? 'null' : 'blank'}`, {
    javaClass: 'org.mule.api.store.ObjectStoreException',
  });
}

/** Asking after a fixed key is how some flows begin their first run, so it counts as reading a watermark. */
export async function containsKey(store: ObjectStore, key: Expression, event: MuleEvent): Promise<boolean> {
  const text = await keyOf(key, event);
  return key.literal === undefined ? store.has(text) : (await store.retrieve(text, event)) !== undefined;
}
