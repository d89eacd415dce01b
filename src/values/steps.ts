import { setImmediate } from 'node:timers/promises';
import type { MaybePromise } from './maybe-promise.ts';

/** Long synchronous work that yields wherever it could be paused. */
export type Steps<T = void> = Generator<void, T, void>;

const TIME_SLICE_MS = 25;

/** Runs the steps. If they take long, it lets timers and sockets have their turn between slices. */
export function drive<T>(steps: Steps<T>): MaybePromise<T> {
  const first = steps.next();
  if (first.done) return first.value;
  const result = runSlice(steps);
  return result.done ? result.value : driveInSlices(steps);
}

/** Runs the steps without a pause, for callers that cannot wait. */
export function finish<T>(steps: Steps<T>): T {
  let result = steps.next();
  while (!result.done) result = steps.next();
  return result.value;
}

function runSlice<T>(steps: Steps<T>): IteratorResult<void, T> {
  const deadline = performance.now() + TIME_SLICE_MS;
  let result = steps.next();
  while (!result.done && performance.now() < deadline) result = steps.next();
  return result;
}

async function driveInSlices<T>(steps: Steps<T>): Promise<T> {
  for (;;) {
    await setImmediate();
    const result = runSlice(steps);
    if (result.done) return result.value;
  }
}
