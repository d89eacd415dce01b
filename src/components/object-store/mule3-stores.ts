import type { BuildContext } from '../../engine/spec/context.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
  type Settings,
} from '../../engine/spec/element.ts';
import { inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { flag, integer, text } from '../../engine/spec/types.ts';
import { OBJECT_STORE, type ObjectStore } from '../../engine/stores/object-store.ts';
import { StoreRegistry, storeRef } from '../../engine/stores/store-registry.ts';
import { limitOf, USUAL_SWEEP_MS } from './stores.ts';

export const STORE_CONFIG: Role<ObjectStore> = defineRole('object store configuration');

/** Times are in milliseconds. */
const EXPIRY_FIELDS = {
  maxEntries: optional(integer),
  entryTTL: optional(integer),
  expirationInterval: optional(integer),
};

function open(
  name: string | undefined,
  persistent: boolean,
  limits: Settings<typeof EXPIRY_FIELDS>,
  { runtime, site }: BuildContext,
): ObjectStore {
  const registry = runtime.service(StoreRegistry);
  const expiry = {
    timeToLive: limitOf(limits.entryTTL),
    maxEntries: limitOf(limits.maxEntries),
    interval: limitOf(limits.expirationInterval) ?? USUAL_SWEEP_MS,
  };
  return registry.open({ name: name ?? registry.nameFor(site.parent!), persistent, expiry });
}

export const config: ElementSpec<ObjectStore> = defineElement({
  name: 'objectstore:config',
  summary: "An object store: a partition, or else the app's default store, which is persistent.",
  role: STORE_CONFIG,
  global: true,
  fields: {
    name: required(text),
    partition: optional(text),
    'objectStore-ref': optional(storeRef),
    persistent: withDefault(flag, 'false'),
    maxEntries: optional(integer),
    entryTtl: optional(integer),
    expirationInterval: optional(integer),
  },
  create(settings, context) {
    const { partition, 'objectStore-ref': base, entryTtl: entryTTL } = settings;
    if (partition) {
      return open(partition, base?.persistent ?? settings.persistent, { ...settings, entryTTL }, context);
    }
    if (limitOf(entryTTL) ?? limitOf(settings.maxEntries)) {
      context.warn(
        'no-partition',
        '"entryTtl" and "maxEntries" apply only to a partition. Add a "partition".',
      );
    }
    return base ?? context.runtime.service(StoreRegistry).default;
  },
});

export const managedStore: ElementSpec<ObjectStore> = defineElement({
  name: 'managed-store',
  summary: "A named object store. A Spring bean of one of Mule's own store classes is read as one.",
  role: OBJECT_STORE,
  global: true,
  fields: { storeName: required(text), persistent: withDefault(flag, 'false'), ...EXPIRY_FIELDS },
  create: (settings, context) => open(settings.storeName, settings.persistent, settings, context),
});

/** The stores that a filter or a caching strategy declares in place. */
export const OWN_STORES: readonly ElementSpec<ObjectStore>[] = [
  defineElement({
    name: 'in-memory-store',
    summary: 'An object store that is lost when the app stops.',
    fields: { name: optional(text), ...EXPIRY_FIELDS },
    create: (settings, context) => open(settings.name, false, settings, context),
  }),
  managedStore,
  defineElement({
    name: 'simple-text-file-store',
    summary: 'An object store that is kept across restarts.',
    fields: { name: optional(text), directory: inert("It is kept in the app's state."), ...EXPIRY_FIELDS },
    create: (settings, context) => open(settings.name, true, settings, context),
  }),
  defineElement({
    name: 'spring-object-store',
    summary: 'An object store that is declared elsewhere.',
    fields: { ref: required(storeRef) },
    create: ({ ref }) => ref,
  }),
];
