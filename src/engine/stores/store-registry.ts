import { KeyLocks } from '../concurrency/key-locks.ts';
import type { Site } from '../location.ts';
import type { Runtime } from '../runtime.ts';
import type { ValueType } from '../spec/types.ts';
import { lockKey } from './cluster-locks.ts';
import { OBJECT_STORE, ObjectStore, type StoreSettings } from './object-store.ts';

export const DEFAULT_STORE = 'default';

/** The stores that every Mule app has, by the names of their beans. */
const BUILT_IN = new Map<string, StoreSettings>([
  ['_defaultUserObjectStore', { name: DEFAULT_STORE, persistent: true }],
  ['_defaultPersistentObjectStore', { name: DEFAULT_STORE, persistent: true }],
  ['_defaultInMemoryObjectStore', { name: DEFAULT_STORE, persistent: false }],
  ['_defaultTransientUserObjectStore', { name: DEFAULT_STORE, persistent: false }],
]);

/** The name that the store which an app refers to has in the state. */
export function persistentNameOf(reference: string): string {
  return BUILT_IN.get(reference)?.name ?? reference;
}

/** An app's object stores. Elements that name the same one share it. */
export class StoreRegistry {
  private readonly swaps = new KeyLocks();
  private readonly runtime: Runtime;
  private readonly stores = new Map<string, ObjectStore>();
  private readonly unnamed = new Map<string, number>();

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  get default(): ObjectStore {
    return this.open({ name: DEFAULT_STORE, persistent: true });
  }

  open(settings: StoreSettings): ObjectStore {
    const id = `${settings.persistent}/${settings.name}`;
    if (!this.stores.has(id)) this.stores.set(id, new ObjectStore(this.runtime, settings));
    return this.stores.get(id)!;
  }

  /** For operations that read a key and then store it, as one step on all nodes. */
  swap<T>(key: string, work: () => Promise<T>): Promise<T> {
    return this.swaps.run(key, async () => {
      const lock = this.runtime.state.isShared ? await lockKey(this.runtime, key) : undefined;
      return work().finally(() => lock?.release());
    });
  }

  named(name: string): ObjectStore[] {
    return [...this.stores.values()].filter((store) => store.name === name);
  }

  /** A name for the store of an element. It has no line number in it, so it outlasts edits of the app. */
  nameFor({ owner, element, parent }: Site): string {
    const name = parent ? `${owner}.${element}` : (owner ?? element);
    const count = (this.unnamed.get(name) ?? 0) + 1;
    this.unnamed.set(name, count);
    return count === 1 ? name : `${name}.${count}`;
  }
}

export const storeRef: ValueType<ObjectStore> = {
  label: 'name of an object store',
  parse(name, context) {
    const builtIn = BUILT_IN.get(name);
    return builtIn
      ? context.runtime.service(StoreRegistry).open(builtIn)
      : context.global(OBJECT_STORE, name);
  },
};
