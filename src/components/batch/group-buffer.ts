import type { Block } from './block.ts';
import type { BatchRecord } from './record.ts';

/** The records that wait for one aggregator's group to fill, in the order of the job's input. */
export class GroupBuffer {
  private records: BatchRecord[] = [];

  get length(): number {
    return this.records.length;
  }

  add(arrivals: readonly BatchRecord[]): void {
    if (arrivals.length === 0) return;
    const inOrder = arrivals[0]!.number > (this.records.at(-1)?.number ?? 0);
    for (const record of arrivals) {
      record.status = 'waiting';
      this.records.push(record);
    }
    if (!inOrder) this.records.sort((first, second) => first.number - second.number);
  }

  take(most: number): BatchRecord[] {
    const group = this.records.splice(0, most);
    for (const record of group) record.status = 'moving';
    return group;
  }

  evict(block: Block): void {
    this.records = this.records.filter((record) => record.block !== block);
  }
}
