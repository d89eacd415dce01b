import { KeyLocks } from '../../engine/concurrency/key-locks.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic, Expression } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, defineRole, type ElementSpec, inertElement } from '../../engine/spec/element.ts';
import { child, optional, processors, refused, required, withDefault } from '../../engine/spec/fields.ts';
import { isFilter } from '../../engine/spec/filter.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { bareExpression, condition, flag, mapped, ref, text } from '../../engine/spec/types.ts';
import { digestOf } from '../../engine/stores/digest.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { storeRef } from '../../engine/stores/store-registry.ts';
import { Variables } from '../../engine/variables.ts';
import { readContent } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import type { DwObject } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { Data } from '../../values/value.ts';
import { rethrowAsStoreError } from './errors.ts';
import { idOf } from './idempotent.ts';
import { ownMemory } from './stores.ts';

const RESPONSE_SHAPE = Shape.of(['payload', 'attributes', 'inbound', 'outbound']);
/** A cache with no store of its own must not grow for ever. */
const DEFAULT_EXPIRY = { timeToLive: undefined, maxEntries: 4000, interval: 5000 };

class CachingStrategy {
  readonly store: ObjectStore;
  private readonly keyExpression: Expression | undefined;
  private readonly locks: KeyLocks | undefined;

  constructor(store: ObjectStore, keyExpression?: Expression, synchronized = true) {
    this.store = store;
    this.keyExpression = keyExpression;
    this.locks = synchronized ? new KeyLocks() : undefined;
  }

  async keyOf(event: MuleEvent, expression = this.keyExpression): Promise<string> {
    return expression ? idOf(expression, event) : digestOf(event.payload);
  }

  async serve(event: MuleEvent, body: Processor): Promise<void> {
    const key = await this.keyOf(event);
    if (await this.recall(key, event)) return;
    if (!this.locks) return this.produce(key, event, body);
    return this.locks.run(key, async () => {
      if (!(await this.recall(key, event))) await this.produce(key, event, body);
    });
  }

  private async recall(key: string, event: MuleEvent): Promise<boolean> {
    const response = await this.store.get(key).catch(rethrowAsStoreError);
    if (!(response instanceof DataObject) || response.dataOf('outbound') === undefined) return false;
    const [payload, attributes, inbound, outbound] = response.data as [Data, Data, DwObject, DwObject];
    event.payload = payload;
    event.attributes = attributes;
    if (inbound.size + outbound.size > 0) {
      const scopes = { inbound: Variables.from(inbound), outbound: Variables.from(outbound) };
      event.properties = { ...event.properties, ...scopes };
    }
    return true;
  }

  private async produce(key: string, event: MuleEvent, body: Processor): Promise<void> {
    await body(event);
    if (event.halted) return;
    const { inbound, outbound } = event.properties;
    const parts = [event.payload, event.attributes, inbound.toObject(), outbound.toObject()];
    await this.store.put(key, new DataObject(RESPONSE_SHAPE, parts, readContent)).catch(rethrowAsStoreError);
  }
}

const STRATEGY = defineRole<CachingStrategy>('caching strategy');
const KEY_GENERATOR = { 'keyGenerator-ref': refused('it names a Java class. Use keyGenerationExpression.') };
const COPY_STRATEGIES = ['simple', 'serializable'].map((kind) =>
  inertElement(`ee:${kind}-event-copy-strategy`, 'A cached value can never be changed, so it needs no copy.'),
);

const filterRef = mapped(ref(PROCESSOR), (filter): Dynamic<boolean> => {
  if (isFilter(filter)) return filter.accepts;
  throw new DataError('"filter-ref" must name a filter');
});

const cache = defineElement({
  name: 'ee:cache',
  summary: 'Runs its processors once for each key, and gives the same message after that.',
  role: PROCESSOR,
  fields: {
    'cachingStrategy-ref': optional(ref(STRATEGY)),
    filterExpression: optional(condition),
    'filter-ref': optional(filterRef),
    body: processors(),
  },
  create(settings, context) {
    const strategy =
      settings['cachingStrategy-ref'] ?? new CachingStrategy(ownMemory(context, DEFAULT_EXPIRY));
    const accepts = settings.filterExpression ?? settings['filter-ref'];
    const { body } = settings;
    return async (event) => (!accepts || (await accepts(event)) ? strategy.serve(event, body) : body(event));
  },
});

const invalidateCache = defineElement({
  name: 'ee:invalidate-cache',
  summary: 'Empties a cache.',
  role: PROCESSOR,
  fields: { 'cachingStrategy-ref': required(ref(STRATEGY)) },
  create: (settings) => () => settings['cachingStrategy-ref'].store.clear().catch(rethrowAsStoreError),
});

const invalidateKey = defineElement({
  name: 'ee:invalidate-key',
  summary: 'Removes one key from a cache.',
  role: PROCESSOR,
  fields: {
    'cachingStrategy-ref': required(ref(STRATEGY)),
    keyGenerationExpression: optional(bareExpression),
    ...KEY_GENERATOR,
  },
  create:
    ({ 'cachingStrategy-ref': strategy, keyGenerationExpression }) =>
    async (event) => {
      const key = await strategy.keyOf(event, keyGenerationExpression);
      await strategy.store.remove(key).catch(rethrowAsStoreError);
    },
});

/** `ownStores` are the elements by which this version of Mule declares a store in place. */
export function cacheElements(ownStores: readonly ElementSpec<ObjectStore>[]): ElementSpec<unknown>[] {
  const strategy = defineElement({
    name: 'ee:object-store-caching-strategy',
    summary: 'How a cache makes its keys, and where it keeps its messages. The default is 4,000, in memory.',
    role: STRATEGY,
    global: true,
    fields: {
      name: required(text),
      keyGenerationExpression: optional(bareExpression),
      synchronized: withDefault(flag, 'true'),
      objectStore: optional(storeRef),
      ...KEY_GENERATOR,
      'responseGenerator-ref': refused(
        'it names a Java class. Transform the message after the cache instead.',
      ),
      'consumableFilter-ref': refused('every payload can be cached. Remove it.'),
      ownStore: child(ownStores),
    },
    create(settings, context) {
      const store = settings.objectStore ?? settings.ownStore ?? ownMemory(context, DEFAULT_EXPIRY);
      return new CachingStrategy(store, settings.keyGenerationExpression, settings.synchronized);
    },
  });
  return [strategy, cache, invalidateCache, invalidateKey, ...COPY_STRATEGIES];
}
