import { CoreErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { type ElementSpec, refusedElement, type Settings } from '../../engine/spec/element.ts';
import { child, inert, optional, withDefault } from '../../engine/spec/fields.ts';
import { defineFilter } from '../../engine/spec/filter.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { expression, flag, ref } from '../../engine/spec/types.ts';
import { digestOf } from '../../engine/stores/digest.ts';
import { cacheElements } from './cache.ts';
import { idOf, isFirstSighting, recentIds } from './idempotent.ts';
import { MULE3_OPERATIONS } from './mule3-operations.ts';
import { config, managedStore, OWN_STORES } from './mule3-stores.ts';

const FILTER_FIELDS = {
  valueExpression: optional(expression),
  storePrefix: inert('The built-in store is private to the element.'),
  throwOnUnaccepted: withDefault(flag, 'false'),
  onUnaccepted: optional(ref(PROCESSOR)),
  store: child(OWN_STORES),
};

function acceptingOnce(
  identify: (event: MuleEvent) => string | Promise<string>,
  { valueExpression, throwOnUnaccepted, onUnaccepted, store }: Settings<typeof FILTER_FIELDS>,
  context: BuildContext,
): Dynamic<boolean> {
  const seen = store ?? recentIds(context);
  return async (event) => {
    const id = await identify(event);
    if (await isFirstSighting(seen, id, (await valueExpression?.run(event)) ?? id, event)) return true;
    await onUnaccepted?.(event);
    if (onUnaccepted || !throwOnUnaccepted) return false;
    throw new MuleError(CoreErrors.DUPLICATE_MESSAGE, `A message with the id "${id}" has already passed`, {
      javaClass: 'org.mule.api.routing.filter.FilterUnacceptedException',
    });
  };
}

const idempotentFilter = defineFilter({
  name: 'idempotent-message-filter',
  summary:
    'Stops a message whose id has been seen. Without a store, ids are kept in memory for five minutes.',
  fields: { idExpression: optional(expression), ...FILTER_FIELDS },
  create({ idExpression, ...settings }, context) {
    const identify = (event: MuleEvent): string | Promise<string> =>
      idExpression ? idOf(idExpression, event) : event.run.correlationId;
    return acceptingOnce(identify, settings, context);
  },
});

const hashFilters = ['idempotent-secure-hash-message-filter', 'idempotent-secure-hash-filter'].map((name) =>
  defineFilter({
    name,
    summary: 'Stops a message whose payload has been seen.',
    fields: { messageDigestAlgorithm: inert('Payloads are told apart by SHA-256.'), ...FILTER_FIELDS },
    create: (settings, context) => acceptingOnce((event) => digestOf(event.payload), settings, context),
  }),
);

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  managedStore,
  ...MULE3_OPERATIONS,
  idempotentFilter,
  ...hashFilters,
  ...cacheElements(OWN_STORES),
  refusedElement('custom-object-store', 'It names a Java class. Use <managed-store> instead.'),
];
