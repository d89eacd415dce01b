import { expect, vi } from 'vitest';
import { FAILED_SPACE, retryQueue, summaryOf } from '../../src/engine/failed/failed-list.ts';

export const log = (expression: string) => `<logger category="seen" message="#[${expression}]"/>`;
export const FAIL = '<raise-error type="APP:BAD" description="bad message"/>';
export const failWhen = (condition: string, error = FAIL) =>
  `<choice><when expression="#[${condition}]">${error}</when></choice>`;
export const OUTAGE = '<raise-error type="CONNECTIVITY" description="target is down"/>';

export const eventually = <T>(check: () => T, timeout = 20_000) =>
  vi.waitFor(check, { timeout, interval: 15 });

/** What `log` has logged. */
export const seen = ({ entries }) =>
  entries.filter(({ category }) => category === 'seen').map(({ message }) => message);

export const sees = (running, expected: string[]) =>
  eventually(() => expect(seen(running)).toEqual(expected));

export async function failedItems({ app }) {
  return (await app.runtime.state.scan(FAILED_SPACE)).map(summaryOf);
}

export const hasFailed = (running, count: number) =>
  eventually(async () => expect(await failedItems(running)).toHaveLength(count));

export async function retryFailed(running) {
  const items = await failedItems(running);
  await running.app.runtime.state.commit(
    items.map(({ id, origin }) => ({ kind: 'enqueue', queue: retryQueue(origin), value: Buffer.from(id) })),
  );
}

export const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index + 1));
