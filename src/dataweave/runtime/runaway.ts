// Refuses a recursion or a loop that has no end, where no stack would overflow to stop it.
import { onDemand } from '../../values/on-demand.ts';
import { RuntimeError } from './runtime-error.ts';

const MAX_STEPS = 10_000_000;
const STEPS_BETWEEN_MEMORY_CHECKS = 4096;
const MAX_HEAP_SHARE = 2 / 3;

const v8 = onDemand<typeof import('node:v8')>('node:v8');

export function endless(reason: string): RuntimeError {
  return new RuntimeError(`${reason}. Does it have an end?`, 'StackOverflowException');
}

/** Counts the steps of one recursion or loop, and watches the memory that it takes. */
export class StepCounter {
  private readonly what: 'recursion' | 'loop';
  private count = 0;
  private heapAtStart: number | undefined = undefined;

  constructor(what: StepCounter['what']) {
    this.what = what;
  }

  step(): void {
    if (++this.count > MAX_STEPS) throw endless(`A ${this.what} may take at most ${MAX_STEPS} steps`);
    if (this.count % STEPS_BETWEEN_MEMORY_CHECKS === 0) this.checkMemory();
  }

  private checkMemory(): void {
    const { used_heap_size: used, heap_size_limit: limit } = v8().getHeapStatistics();
    this.heapAtStart ??= used;
    if (used - this.heapAtStart < limit * MAX_HEAP_SHARE) return;
    const megabytes = Math.round((limit * MAX_HEAP_SHARE) / 2 ** 20);
    throw endless(`A ${this.what} may take at most ${megabytes} MiB, which is two thirds of the heap`);
  }
}
