// Changes, as the columns that `apply_commits` takes.
import { createHash } from 'node:crypto';
import type { Change, Claim, Lease } from '../store.ts';

/** An index entry holds about 2,700 bytes, the name of the space included. */
const LONGEST_INDEXED_KEY = 1000;
const BYTEA_TYPE = 17;

/** The claims and leases of this store carry the token that the database holds for them. */
export type Fenced<T> = T & { readonly token: number };

/** Releases go the way of commits, so that they take effect in order with them. */
export type Operation =
  | Change
  | { readonly kind: 'release-claim'; readonly claim: Claim }
  | { readonly kind: 'release-lease'; readonly lease: Lease };

interface Row {
  readonly name: string;
  readonly key?: string;
  readonly value?: Uint8Array | undefined;
  readonly number?: number;
  readonly token?: number;
}

/** What a key is indexed by: itself, or its start and its digest. */
export function placeOf(key: string): Buffer {
  const bytes = Buffer.from(key);
  if (bytes.length <= LONGEST_INDEXED_KEY) return bytes;
  return Buffer.concat([bytes.subarray(0, LONGEST_INDEXED_KEY), createHash('sha256').update(bytes).digest()]);
}

export function columnsOf(commits: readonly (readonly Operation[])[], now: number): unknown[] {
  const operations = commits.flat();
  const rows = operations.map((operation) => rowOf(operation, now));
  const isLong = (key = ''): boolean => Buffer.byteLength(key) > LONGEST_INDEXED_KEY;
  return [
    commits.flatMap((commit, index) => commit.map(() => index)),
    operations.map(({ kind }) => kind),
    byteaArray(rows.map(({ name }) => Buffer.from(name))),
    byteaArray(rows.map(({ key }) => (key === undefined ? undefined : placeOf(key)))),
    byteaArray(rows.map(({ key }) => (isLong(key) ? Buffer.from(key!) : undefined))),
    byteaArray(rows.map(({ value }) => value)),
    rows.map(({ number }) => number),
    rows.map(({ token }) => token),
  ];
}

function rowOf(operation: Operation, now: number): Row {
  switch (operation.kind) {
    case 'put': {
      const { space, key, value, updatedAt = now } = operation;
      return { name: space, key, value, number: Math.floor(updatedAt) };
    }
    case 'expect':
      return { name: operation.space, key: operation.key, value: operation.value };
    case 'remove':
      return { name: operation.space, key: operation.key };
    case 'clear':
      return { name: operation.space };
    case 'add':
      return { name: operation.group, key: operation.counter, number: operation.amount };
    case 'clear-counters':
      return { name: operation.group };
    case 'enqueue':
      return { name: operation.queue, value: operation.value };
    case 'purge':
      return { name: operation.queue };
    case 'ack':
    case 'release-claim': {
      const { queue, id, token } = operation.claim as Fenced<Claim>;
      return { name: queue, number: id, token };
    }
    case 'hold':
    case 'release-lease':
      return { name: operation.lease.name, token: (operation.lease as Fenced<Lease>).token };
  }
}

/** PostgreSQL's binary form of an array. The driver would write it as hexadecimal text, twice as long. */
function byteaArray(items: readonly (Uint8Array | undefined)[]): Buffer {
  const [dimensions, hasNulls, firstIndex] = [1, 1, 1];
  const header = [dimensions, hasNulls, BYTEA_TYPE, items.length, firstIndex];
  const size = items.reduce((total, item) => total + 4 + (item?.length ?? 0), 4 * header.length);
  const buffer = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const number of header) offset = buffer.writeInt32BE(number, offset);
  for (const item of items) {
    offset = buffer.writeInt32BE(item?.length ?? -1, offset);
    if (!item) continue;
    buffer.set(item, offset);
    offset += item.length;
  }
  return buffer;
}
