import type { BuildContext } from '../../engine/spec/context.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  inertElement,
  type Settings,
} from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { RECONNECTION } from '../../engine/spec/reconnection.ts';
import { flag, integer, integerFrom, ref, text, timeUnit } from '../../engine/spec/types.ts';
import type { Expiry } from '../../engine/stores/expiry.ts';
import { OBJECT_STORE, type ObjectStore } from '../../engine/stores/object-store.ts';
import { StoreRegistry } from '../../engine/stores/store-registry.ts';

const STORE_CONFIG = defineRole<undefined>('object store configuration');

const connection = defineElement({
  name: 'os:connection',
  summary: "Has no effect: object stores are kept in the app's own state.",
  fields: { reconnection: child(RECONNECTION) },
  create: () => undefined,
});

const expirationPolicy = inertElement('expiration-policy', 'An object store holds no connection.');

export const config: ElementSpec<undefined> = defineElement({
  name: 'os:config',
  summary: "Has no effect: object stores are kept in the app's own state.",
  role: STORE_CONFIG,
  global: true,
  fields: { name: required(text), connection: child(connection), expirationPolicy: child(expirationPolicy) },
  create: () => undefined,
});

export const CONFIG_FIELDS = { 'config-ref': optional(ref(STORE_CONFIG)) };

const STORE_FIELDS = {
  ...CONFIG_FIELDS,
  persistent: withDefault(flag, 'true'),
  maxEntries: optional(integer),
  entryTtl: optional(integer),
  entryTtlUnit: withDefault(timeUnit, 'SECONDS'),
  expirationInterval: withDefault(integerFrom(0), '1'),
  expirationIntervalUnit: withDefault(timeUnit, 'MINUTES'),
};

/** Zero and below stand for no limit. */
export function limitOf(setting: number | undefined, unit = 1): number | undefined {
  return setting !== undefined && setting > 0 ? setting * unit : undefined;
}

export const USUAL_SWEEP_MS = 60_000;

/** For an element that needs a store and has been given none. */
export function ownMemory({ runtime, site }: BuildContext, expiry: Expiry): ObjectStore {
  const registry = runtime.service(StoreRegistry);
  return registry.open({ name: registry.nameFor(site), persistent: false, expiry });
}

function open(name: string, settings: Settings<typeof STORE_FIELDS>, { runtime }: BuildContext): ObjectStore {
  const expiry = {
    timeToLive: limitOf(settings.entryTtl, settings.entryTtlUnit),
    maxEntries: limitOf(settings.maxEntries),
    interval: limitOf(settings.expirationInterval, settings.expirationIntervalUnit) ?? USUAL_SWEEP_MS,
  };
  return runtime.service(StoreRegistry).open({ name, persistent: settings.persistent, expiry });
}

export const namedStore: ElementSpec<ObjectStore> = defineElement({
  name: 'os:object-store',
  summary: 'A named set of keys and values, kept across restarts unless it says otherwise.',
  role: OBJECT_STORE,
  global: true,
  fields: { name: required(text), ...STORE_FIELDS },
  create: (settings, context) => open(settings.name, settings, context),
});

export const privateStore: ElementSpec<ObjectStore> = defineElement({
  name: 'os:private-object-store',
  summary: 'An object store for the use of one element.',
  fields: { alias: optional(text), ...STORE_FIELDS },
  create(settings, context) {
    const name = settings.alias ?? context.runtime.service(StoreRegistry).nameFor(context.site.parent!);
    return open(name, settings, context);
  },
});
