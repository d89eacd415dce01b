import { decodeData, encodeData } from '../../formats/index.ts';
import { type Change, entriesOf } from '../../state/store.ts';
import type { Data } from '../../values/value.ts';
import type { Runtime } from '../runtime.ts';

/** The name of a persistent object store follows, to make the name of its space. */
export const STORE_PREFIX = 'store/';

export interface Kept {
  readonly key: string;
  readonly storedAt: number;
  data(): Data;
  /** Conditions that hold only while the entry is as it was read. */
  readonly unchanged: readonly Change[];
}

/** A write that is ready: commit `changes`, and then call `apply`. */
export interface Write {
  readonly changes: readonly Change[];
  apply(): void;
}

/** Where an object store keeps its entries. */
export interface Backing {
  get(key: string): Promise<Kept | undefined>;
  all(): AsyncIterable<Kept> | Iterable<Kept>;
  size(): Promise<number>;
  absent(key: string): readonly Change[];
  put(key: string, data: Data): Write;
  remove(entry: Pick<Kept, 'key'>): Write;
  clear(): Write;
}

export class StateBacking implements Backing {
  private readonly runtime: Runtime;
  private readonly space: string;

  constructor(runtime: Runtime, space: string) {
    this.runtime = runtime;
    this.space = space;
  }

  async get(key: string): Promise<Kept | undefined> {
    const entry = await this.runtime.state.get(this.space, key);
    return entry && this.kept(key, entry.value, entry.updatedAt);
  }

  async *all(): AsyncGenerator<Kept> {
    for await (const { key, value, updatedAt } of entriesOf(this.runtime.state, this.space)) {
      yield this.kept(key, value, updatedAt);
    }
  }

  size(): Promise<number> {
    return this.runtime.state.count(this.space);
  }

  absent(key: string): Change[] {
    return [{ kind: 'expect', space: this.space, key, value: undefined }];
  }

  put(key: string, data: Data): Write {
    return written({ kind: 'put', space: this.space, key, value: encodeData([data]) });
  }

  remove({ key }: Pick<Kept, 'key'>): Write {
    return written({ kind: 'remove', space: this.space, key });
  }

  clear(): Write {
    return written({ kind: 'clear', space: this.space });
  }

  private kept(key: string, value: Uint8Array, storedAt: number): Kept {
    const unchanged: Change[] = [{ kind: 'expect', space: this.space, key, value }];
    return { key, storedAt, unchanged, data: () => decodeData(value)[0]! };
  }
}

function written(change: Change): Write {
  return { changes: [change], apply() {} };
}

export class MemoryBacking implements Backing {
  private readonly runtime: Runtime;
  /** Oldest first. */
  private readonly entries = new Map<string, Kept>();

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  async get(key: string): Promise<Kept | undefined> {
    return this.entries.get(key);
  }

  all(): Kept[] {
    return [...this.entries.values()];
  }

  async size(): Promise<number> {
    return this.entries.size;
  }

  absent(): Change[] {
    return [];
  }

  put(key: string, data: Data): Write {
    // A copy, so that the entry depends on no open file and no lazy script.
    const copy = typeof data === 'string' ? data : decodeData(encodeData([data]))[0]!;
    const apply = (): void => {
      this.entries.delete(key);
      this.entries.set(key, { key, storedAt: this.runtime.clock.now(), unchanged: [], data: () => copy });
    };
    return { changes: [], apply };
  }

  remove({ key }: Pick<Kept, 'key'>): Write {
    return { changes: [], apply: () => void this.entries.delete(key) };
  }

  clear(): Write {
    return { changes: [], apply: () => this.entries.clear() };
  }
}
