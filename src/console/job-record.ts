import type { BatchCounts } from '../engine/life-cycle.ts';
import { History } from './history.ts';

const HISTORY_SECONDS = 180;
/** An instance that ends on another node is never heard of again, so the longest silent is forgotten. */
const MOST_INSTANCES = 100;

/** The records that a batch job has finished while this process took part. */
export class JobRecord {
  successful = 0;
  failed = 0;
  /** How many instances have ended, by status. */
  readonly ended = new Map<string, number>();
  readonly history = new History(HISTORY_SECONDS);
  private readonly reported = new Map<string, BatchCounts & { readonly at: number }>();

  /** An instance's first report comes before any work here, so what it counts was done earlier. */
  progress(counts: BatchCounts, now: number): void {
    const before = this.reported.get(counts.instance) ?? { ...counts, at: now };
    const successful = Math.max(counts.successful - before.successful, 0);
    const failed = Math.max(counts.failed - before.failed, 0);
    this.successful += successful;
    this.failed += failed;
    this.history.add(successful + failed, before.at, now);
    this.reported.delete(counts.instance);
    this.reported.set(counts.instance, { ...counts, at: now });
    const [longestSilent] = this.reported.keys();
    if (this.reported.size > MOST_INSTANCES) this.reported.delete(longestSilent!);
  }

  end(counts: BatchCounts, status: string, now: number): void {
    this.progress(counts, now);
    this.reported.delete(counts.instance);
    this.ended.set(status, (this.ended.get(status) ?? 0) + 1);
  }
}
