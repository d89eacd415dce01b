import { CoreErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, inert, optional, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { bareExpression } from '../../engine/spec/types.ts';
import { identityOf } from '../../engine/stores/digest.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { storeRef } from '../../engine/stores/store-registry.ts';
import { readData } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import type { Data } from '../../values/value.ts';
import { rethrowAsStoreError } from './errors.ts';
import { ownMemory, privateStore } from './stores.ts';

const DEFAULT_EXPIRY = { timeToLive: 5 * 60_000, maxEntries: undefined, interval: 6000 };

export function recentIds(context: BuildContext): ObjectStore {
  return ownMemory(context, DEFAULT_EXPIRY);
}

export async function idOf(expression: Expression, event: MuleEvent): Promise<string> {
  const data = await expression.run(event);
  // Raw bytes, such as a hash, would lose their differences if they were read as text.
  const isDocument = data instanceof Content && /json|xml/.test(data.mediaType.essence);
  const id = data instanceof Content && !isDocument ? data.body : readData(data);
  if (id === null) throw new DataError('The id of the message is null');
  return identityOf(id);
}

/** An id is forgotten if its run fails, so that the retry of a failed item is not taken for a duplicate. */
export function isFirstSighting(
  store: ObjectStore,
  id: string,
  value: Data,
  event: MuleEvent,
): Promise<boolean> {
  return store.putIfAbsent(id, value, event.run).catch(rethrowAsStoreError);
}

export const idempotentValidator: ElementSpec<Processor> = defineElement({
  name: 'idempotent-message-validator',
  summary:
    'Fails a message whose id has been seen. Without a store, ids are kept in memory for five minutes.',
  role: PROCESSOR,
  errors: [CoreErrors.DUPLICATE_MESSAGE],
  fields: {
    idExpression: withDefault(bareExpression, '#[correlationId]'),
    valueExpression: inert('Mule does not use it either.'),
    storePrefix: inert('The built-in store is private to the element.'),
    objectStore: optional(storeRef),
    ownStore: child(privateStore),
  },
  create({ idExpression, objectStore, ownStore }, context) {
    const store = objectStore ?? ownStore ?? recentIds(context);
    return async (event) => {
      const id = await idOf(idExpression, event);
      if (await isFirstSighting(store, id, event.run.correlationId, event)) return;
      throw new MuleError(CoreErrors.DUPLICATE_MESSAGE, `A message with the id "${id}" has already passed`);
    };
  },
});
