import type { Clock } from './clock.ts';

/** A stored value. A space is a named, ordered set of keys: one object store, one ledger, the marks. */
export interface Entry {
  readonly key: string;
  readonly value: Uint8Array;
  /** When it was last put, in milliseconds since the epoch. */
  readonly updatedAt: number;
}

/** Spaces with this prefix are emptied when a node starts on a shared store where no other is running. */
export const TRANSIENT_PREFIX = 'transient/';

export interface QueueItem {
  readonly id: number;
  readonly value: Uint8Array;
}

/** A queue item that this process has taken. It returns to the queue on `release`, or if the process dies. */
export interface Claim extends QueueItem {
  readonly queue: string;
}

/** The right to be the one process that does something, such as running a scheduler. */
export interface Lease {
  readonly name: string;
  /** Aborted once the lease has passed to another process, or has been released. */
  readonly lost: AbortSignal;
  /** Takes effect after the commits that were asked for before it. It never rejects. */
  release(): Promise<void>;
}

/** A process that is running the app. */
export interface NodeInfo {
  readonly id: string;
  readonly host: string;
  readonly pid: number;
  /** In milliseconds since the epoch. */
  readonly startedAt: number;
  /** Sorted. `flow/NAME` means that it runs that flow's scheduler or poll. */
  readonly leases: readonly string[];
}

export type Change =
  | {
      readonly kind: 'put';
      readonly space: string;
      readonly key: string;
      readonly value: Uint8Array;
      /** For a copy, which keeps the age of its original. */
      readonly updatedAt?: number;
    }
  | { readonly kind: 'remove'; readonly space: string; readonly key: string }
  | { readonly kind: 'clear'; readonly space: string }
  /** Adds to a counter, which `counters` reads. Unlike a put, it is safe from any number of writers. */
  | { readonly kind: 'add'; readonly group: string; readonly counter: string; readonly amount: number }
  | { readonly kind: 'clear-counters'; readonly group: string }
  | { readonly kind: 'enqueue'; readonly queue: string; readonly value: Uint8Array }
  | { readonly kind: 'purge'; readonly queue: string }
  /** Removes a claimed item. A conflict if the claim is no longer ours. */
  | { readonly kind: 'ack'; readonly claim: Claim }
  /** A conflict unless the key holds exactly `value`; `undefined` stands for no entry. */
  | {
      readonly kind: 'expect';
      readonly space: string;
      readonly key: string;
      readonly value: Uint8Array | undefined;
    }
  /** The fence: a conflict unless the lease is still ours. */
  | { readonly kind: 'hold'; readonly lease: Lease };

export interface ScanOptions {
  /** Start after this key. */
  readonly after?: string;
  readonly limit?: number;
}

export interface OpenOptions {
  readonly clock: Clock;
  /** Makes durable, before a commit, the work that the commit may record as done. */
  readonly beforeCommit?: (() => void) | undefined;
  /** `admin` looks at or mends the state, whether or not the app is running on it. `alone` needs it stopped. */
  readonly purpose: 'run' | 'admin' | 'alone';
  /** Keeps apps that share a database apart. */
  readonly app?: string | undefined;
  /** The names of its flows, which tell two apps of the same name apart. */
  readonly flows?: readonly string[] | undefined;
  /** Hears what an operator should know, such as that the database has gone or come back. */
  readonly warn?: ((message: string) => void) | undefined;
}

/**
 * All that an app keeps between runs. Reads see what has been committed.
 * Every method rejects with `StateUnavailable` if the store cannot be reached or written.
 */
export interface StateStore {
  /** This process's id in `nodes`, if it runs the app. */
  readonly nodeId: string;
  /** Whose state it is, if that is known. */
  readonly app: string | undefined;
  /** Whether other nodes may run on it, so that what the whole app must see cannot stay in memory. */
  readonly isShared: boolean;

  /**
   * Applies all the changes, in order, or none, and resolves once they are durable. Commits made at about
   * the same time share one sync, so callers need not group them. Rejects with `StateConflict` as above.
   */
  commit(changes: readonly Change[]): Promise<void>;

  get(space: string, key: string): Promise<Entry | undefined>;
  /** In the byte order of the keys, as far as their first 1,000 bytes tell. */
  scan(space: string, options?: ScanOptions): Promise<Entry[]>;
  count(space: string): Promise<number>;
  /** The spaces that have entries and whose names start with `prefix`. */
  spaces(prefix: string): Promise<string[]>;
  counters(group: string): Promise<Map<string, number>>;
  counterGroups(prefix: string): Promise<string[]>;

  /** Takes up to `limit` of the oldest unclaimed items. */
  claim(queue: string, limit: number): Promise<Claim[]>;
  /** Gives an item back, to its old place in the queue. */
  release(claim: Claim): Promise<void>;
  /** Reads items in order, claimed ones included, and takes none. Ids start above 0. */
  peek(queue: string, afterId: number, limit: number): Promise<QueueItem[]>;
  /** How many items a queue holds, claimed ones included. */
  depth(queue: string): Promise<number>;
  /** The queues that have items and whose names start with `prefix`. */
  queues(prefix: string): Promise<string[]>;
  /**
   * Calls `listener` when the queue may have something new: for this process's own commits before they
   * resolve, and for another's within a second. Returns a function that ends the watch.
   */
  watch(queue: string, listener: () => void): () => void;

  /** Resolves to `undefined` while someone else holds the lease. */
  acquire(name: string): Promise<Lease | undefined>;

  /** The live nodes, oldest first. What it says of another process may be a second old. */
  nodes(): Promise<NodeInfo[]>;
  /** Whether the store can be used just now. It answers at once, and never rejects. */
  isReachable(): Promise<boolean>;

  /** Waits for pending commits. */
  close(): Promise<void>;
}

/** A commit's condition did not hold, so nothing of it was applied. */
export class StateConflict extends Error {
  override name = 'StateConflict';
}

/** The store cannot be used, for now or at all: a full disk, another process, a newer format. */
export class StateUnavailable extends Error {
  override name = 'StateUnavailable';
}

/** Every entry of a space, a page at a time. */
export async function* entriesOf(store: StateStore, space: string, pageSize = 500): AsyncGenerator<Entry> {
  let page = await store.scan(space, { limit: pageSize });
  while (page.length > 0) {
    yield* page;
    page =
      page.length < pageSize ? [] : await store.scan(space, { after: page.at(-1)!.key, limit: pageSize });
  }
}
