import { setImmediate } from 'node:timers/promises';
import { conflictOver } from '../conflicts.ts';
import type { Change } from '../store.ts';
import type { Operation } from './change-rows.ts';

/** A group stops growing here, so that other nodes' commits get their turn. */
const GROUP_BYTES = 8 << 20;
const BYTES_PER_CHANGE = 1024;

interface PendingCommit {
  readonly operations: readonly Operation[];
  resolve(): void;
  reject(error: unknown): void;
}

/** Applies commits in one transaction. Resolves to the positions, among all their changes, of those that refused. */
type Send = (commits: (readonly Operation[])[]) => Promise<number[]>;

/** Sends a node's commits in order. Those that gather while one group is on its way form the next. */
export class Committer {
  private readonly send: Send;
  private readonly onEnqueued: (queues: Set<string>) => void;
  private readonly pending: PendingCommit[] = [];
  private sending: Promise<void> | undefined = undefined;

  constructor(send: Send, onEnqueued: (queues: Set<string>) => void) {
    this.send = send;
    this.onEnqueued = onEnqueued;
  }

  commit(operations: readonly Operation[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.pending.push({ operations, resolve, reject });
      this.sending ??= this.sendAll();
    });
  }

  async flushed(): Promise<void> {
    await this.sending;
  }

  private async sendAll(): Promise<void> {
    while (this.pending.length > 0) {
      await setImmediate();
      const group = this.nextGroup();
      try {
        this.settle(group, new Set(await this.send(group.map(({ operations }) => operations))));
      } catch (error) {
        for (const commit of group) commit.reject(error);
      }
    }
    this.sending = undefined;
  }

  private nextGroup(): PendingCommit[] {
    let count = 0;
    for (let bytes = 0; count < this.pending.length && bytes < GROUP_BYTES; count++) {
      for (const operation of this.pending[count]!.operations) bytes += BYTES_PER_CHANGE + sizeOf(operation);
    }
    return this.pending.splice(0, count);
  }

  private settle(group: readonly PendingCommit[], refusals: ReadonlySet<number>): void {
    const filled = new Set<string>();
    let start = 0;
    for (const { operations, resolve, reject } of group) {
      const refused = operations.find((_, index) => refusals.has(start + index));
      start += operations.length;
      if (refused) {
        reject(conflictOver(refused as Change));
        continue;
      }
      for (const operation of operations) {
        if (operation.kind === 'enqueue') filled.add(operation.queue);
        if (operation.kind === 'release-claim') filled.add(operation.claim.queue);
      }
      resolve();
    }
    this.onEnqueued(filled);
  }
}

export function sizeOf(operation: Operation): number {
  return 'value' in operation ? (operation.value?.length ?? 0) : 0;
}
