import type { Lease } from '../../state/store.ts';
import type { Runtime } from '../runtime.ts';
import { digestOf } from './digest.ts';

const FIRST_WAIT_MS = 5;
const LONGEST_WAIT_MS = 100;

/** Keeps other nodes from a key. Resolves to `undefined` if one of them has had it for all of `patienceMs`. */
export async function lockKey(
  { state, clock }: Runtime,
  key: string,
  patienceMs = Number.POSITIVE_INFINITY,
): Promise<Lease | undefined> {
  const name = `key/${digestOf(key)}`;
  for (let waited = 0; ; ) {
    const lease = await state.acquire(name);
    if (lease || waited >= patienceMs) return lease;
    const wait = Math.min(FIRST_WAIT_MS + waited, LONGEST_WAIT_MS);
    await clock.sleep(wait);
    waited += wait;
  }
}
