import type { MuleEvent } from '../../engine/event.ts';
import { type Scope, setProperty } from '../../engine/message-properties.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec, type Fields, type Settings } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, expression, flag, mapped, oneOf, ref, text } from '../../engine/spec/types.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { StoreRegistry } from '../../engine/stores/store-registry.ts';
import type { Data } from '../../values/value.ts';
import { keyNotFound, keyTaken, rethrowAsStoreError, StoreErrors } from './errors.ts';
import { containsKey, keyOf } from './keys.ts';
import { STORE_CONFIG } from './mule3-stores.ts';

/** `run` resolves to the new payload, or to `undefined` to leave it as it is. */
function operation<F extends Fields>(
  name: string,
  summary: string,
  fields: F,
  run: (
    store: ObjectStore,
    settings: Settings<F>,
    event: MuleEvent,
    stores: StoreRegistry,
  ) => Promise<Data | undefined>,
): ElementSpec<Processor> {
  return defineElement<Fields, Processor>({
    name: `objectstore:${name}`,
    summary,
    role: PROCESSOR,
    fields: { 'config-ref': optional(ref(STORE_CONFIG)), ...fields },
    create(settings, { runtime }) {
      const stores = runtime.service(StoreRegistry);
      const store = (settings['config-ref'] as ObjectStore | undefined) ?? stores.default;
      return async (event) => {
        const payload = await run(store, settings as Settings<F>, event, stores).catch(rethrowAsStoreError);
        if (payload !== undefined) event.payload = payload;
      };
    },
  });
}

const key = required(expression);
const scope = mapped(
  oneOf(['INVOCATION', 'OUTBOUND', 'SESSION', 'INBOUND']),
  (name) => name.toLowerCase() as Scope,
);

const STORE_FIELDS = {
  key,
  'value-ref': required(expression),
  overwrite: withDefault(dynamic(flag), 'false'),
};
const RETRIEVE_FIELDS = {
  key,
  'defaultValue-ref': optional(expression),
  targetProperty: optional(dynamic(text)),
  targetScope: withDefault(scope, 'INVOCATION'),
};

function refuseNull(key: string, value: Data): void {
  if (value === null) throw new MuleError(StoreErrors.NULL_VALUE, `The value for the key "${key}" is null`);
}

async function write(
  store: ObjectStore,
  key: string,
  value: Data,
  overwrite: boolean,
  event: MuleEvent,
): Promise<undefined> {
  refuseNull(key, value);
  if (overwrite) await store.store(key, value, event);
  else if (!(await store.storeIfAbsent(key, value, event))) throw keyTaken(store, key);
  return undefined;
}

async function retrieve(
  store: ObjectStore,
  settings: Settings<typeof RETRIEVE_FIELDS>,
  event: MuleEvent,
): Promise<Data> {
  const key = await keyOf(settings.key, event);
  const value =
    (await store.retrieve(key, event)) ?? (await settings['defaultValue-ref']?.run(event)) ?? null;
  if (value === null) throw keyNotFound(store, key);
  const target = await settings.targetProperty?.(event);
  if (target) setProperty(event, settings.targetScope, target, value);
  return value;
}

const allKeys = async (store: ObjectStore): Promise<Data> => [...(await store.entries()).keys()];

export const MULE3_OPERATIONS: readonly ElementSpec<Processor>[] = [
  operation('store', 'Stores a value under a key.', STORE_FIELDS, async (store, settings, event) => {
    const key = await keyOf(settings.key, event);
    return write(store, key, await settings['value-ref'].run(event), await settings.overwrite(event), event);
  }),
  operation(
    'dual-store',
    'Stores a value under a key, and the key under the value.',
    STORE_FIELDS,
    async (store, settings, event) => {
      const key = await keyOf(settings.key, event);
      const value = await settings['value-ref'].run(event);
      const reverseKey = await keyOf(settings['value-ref'], event);
      const overwrite = await settings.overwrite(event);
      if (!overwrite && (await store.has(reverseKey))) throw keyTaken(store, reverseKey);
      await write(store, key, value, overwrite, event);
      return write(store, reverseKey, key, true, event);
    },
  ),
  operation('retrieve', 'Gives the value of a key.', RETRIEVE_FIELDS, retrieve),
  operation('retrieve-with-lock', 'Gives the value of a key.', RETRIEVE_FIELDS, retrieve),
  operation(
    'retrieve-store',
    'Gives the value of a key, and stores another in its place.',
    { ...RETRIEVE_FIELDS, 'storeValue-ref': required(expression) },
    async (store, settings, event, registry) => {
      const key = await keyOf(settings.key, event);
      const replacement = await settings['storeValue-ref'].run(event);
      return registry.swap(key, async () => {
        const value = await retrieve(store, settings, event);
        await write(store, key, replacement, true, event);
        return value;
      });
    },
  ),
  operation('contains', 'Gives whether the store has a key.', { key }, (store, { key }, event) =>
    containsKey(store, key, event),
  ),
  operation(
    'remove',
    'Removes a key, and gives its value.',
    { key, ignoreNotExists: withDefault(dynamic(flag), 'false') },
    async (store, settings, event) => {
      const key = await keyOf(settings.key, event);
      const value = await store.discard(key, event);
      if (value === undefined && !(await settings.ignoreNotExists(event))) throw keyNotFound(store, key);
      return value ?? null;
    },
  ),
  operation('all-keys', 'Gives a list of all the keys.', {}, allKeys),
  operation('retrieve-all-keys', 'Gives a list of all the keys.', {}, allKeys),
  operation(
    'dispose-store',
    'Empties a partition.',
    { partitionName: optional(dynamic(text)) },
    async (store, settings, event, stores) => {
      const name = await settings.partitionName?.(event);
      for (const partition of name === undefined ? [store] : stores.named(name)) await partition.clear();
      return undefined;
    },
  ),
];
