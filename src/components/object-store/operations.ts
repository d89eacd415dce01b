import type { MuleEvent } from '../../engine/event.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import type { ElementSpec, Fields, Settings } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { dynamic, expression, flag } from '../../engine/spec/types.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { StoreRegistry, storeRef } from '../../engine/stores/store-registry.ts';
import { readContent } from '../../formats/index.ts';
import { CLOCK_MARK_REMEDY, dependsOnClock, topOf } from '../../polling/clock-marks.ts';
import { Content } from '../../values/content.ts';
import { DataObject } from '../../values/data-object.ts';
import { Shape } from '../../values/shape.ts';
import type { Data } from '../../values/value.ts';
import { keyNotFound, keyTaken, rethrowAsStoreError, StoreErrors } from './errors.ts';
import { containsKey, keyOf } from './keys.ts';
import { CONFIG_FIELDS } from './stores.ts';

const MARK_LIKE_KEY = /water.?mark|last.?(run|sync|poll|modified|updat|quer|exec)|since/i;

interface StoreOperation<F extends Fields> {
  readonly name: string;
  readonly summary: string;
  readonly fields: F;
  warn?(context: BuildContext): void;
  /** Resolves to the new payload, or to `undefined` to leave the message as it is. */
  run(store: ObjectStore, settings: Settings<F>, event: MuleEvent): Promise<Data | undefined>;
}

function storeOperation<F extends Fields>(definition: StoreOperation<F>): ElementSpec<Processor> {
  const { name, summary, warn, run } = definition;
  return defineOperation<Fields>({
    name,
    summary,
    errors: Object.values(StoreErrors),
    fields: { ...CONFIG_FIELDS, objectStore: optional(storeRef), ...definition.fields },
    create(settings, context) {
      warn?.(context);
      const store =
        (settings.objectStore as ObjectStore | undefined) ?? context.runtime.service(StoreRegistry).default;
      return async (event) => {
        const payload = await run(store, settings as Settings<F>, event).catch(rethrowAsStoreError);
        return payload === undefined ? undefined : { payload, attributes: null };
      };
    },
  });
}

/** A script that gives null under `output application/json` gives the text `null`. */
function isNull(data: Data): boolean {
  if (!(data instanceof Content)) return data === null;
  return data.body.length === 'null'.length && data.mediaType.essence.endsWith('json') && isNullJson(data);
}

function isNullJson({ body }: Content): boolean {
  return (typeof body === 'string' ? body : body.bytes().toString()) === 'null';
}

function warnOfClock({ site, warn }: BuildContext, child: string, message: string): void {
  const value = site.written().find(({ element }) => element === child)?.text ?? '';
  const isScheduled = topOf(site)
    .written()
    .some(({ element }) => element === 'scheduler');
  const isMark =
    (isScheduled || MARK_LIKE_KEY.test(site.attributes.key ?? '')) && !/^#\[\s*\{/.test(value.trim());
  if (isMark && dependsOnClock(value, site)) warn('clock-watermark', message);
}

const key = required(expression);

const store = storeOperation({
  name: 'os:store',
  summary: 'Stores a value under a key. The message stays as it is.',
  fields: {
    key,
    value: withDefault(expression, '#[payload]', { in: 'os:value' }),
    failIfPresent: withDefault(dynamic(flag), 'false'),
    failOnNullValue: withDefault(dynamic(flag), 'true'),
  },
  warn: (context) => warnOfClock(context, 'os:value', CLOCK_MARK_REMEDY),
  async run(store, settings, event) {
    const key = await keyOf(settings.key, event);
    const value = await settings.value.run(event);
    if (isNull(value)) {
      if (!(await settings.failOnNullValue(event))) return undefined;
      const advice = 'To keep the old value instead, set failOnNullValue="false".';
      throw new MuleError(StoreErrors.NULL_VALUE, `The value for the key "${key}" is null. ${advice}`);
    }
    if (!(await settings.failIfPresent(event))) await store.store(key, value, event);
    else if (!(await store.storeIfAbsent(key, value, event))) throw keyTaken(store, key);
    return undefined;
  },
});

const SLIDING_DEFAULT =
  'A default taken from the clock moves on until a mark has been stored, so rows that arrive in between ' +
  'are skipped. Use a fixed starting value.';

const retrieve = storeOperation({
  name: 'os:retrieve',
  summary: 'Gives the value of a key, with the media type that it was stored with.',
  fields: { key, defaultValue: optional(expression, { in: 'os:default-value' }) },
  warn: (context) => warnOfClock(context, 'os:default-value', SLIDING_DEFAULT),
  async run(store, settings, event) {
    const key = await keyOf(settings.key, event);
    const value = (await store.retrieve(key, event)) ?? (await settings.defaultValue?.run(event)) ?? null;
    if (value === null) throw keyNotFound(store, key);
    return value;
  },
});

const contains = storeOperation({
  name: 'os:contains',
  summary: 'Gives whether the store has a key.',
  fields: { key },
  run: (store, { key }, event) => containsKey(store, key, event),
});

const remove = storeOperation({
  name: 'os:remove',
  summary: 'Removes a key, which must be there.',
  fields: { key },
  async run(store, settings, event) {
    const key = await keyOf(settings.key, event);
    if ((await store.discard(key, event)) === undefined) throw keyNotFound(store, key);
    return undefined;
  },
});

const clear = storeOperation({
  name: 'os:clear',
  summary: 'Removes every key.',
  fields: {},
  run: (store) => store.clear().then(() => undefined),
});

const retrieveAll = storeOperation({
  name: 'os:retrieve-all',
  summary: 'Gives an object of all the keys and values.',
  fields: {},
  async run(store) {
    const entries = await store.entries();
    const values = [...entries.values()].map((value) => value());
    return new DataObject(Shape.of([...entries.keys()]), values, readContent);
  },
});

const retrieveAllKeys = storeOperation({
  name: 'os:retrieve-all-keys',
  summary: 'Gives an array of all the keys.',
  fields: {},
  run: async (store) => [...(await store.entries()).keys()],
});

export const OPERATIONS: readonly ElementSpec<Processor>[] = [
  store,
  retrieve,
  contains,
  remove,
  clear,
  retrieveAll,
  retrieveAllKeys,
];
