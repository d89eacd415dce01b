/**
 * A source offers its item again if the run is cut short after it has loaded a job. A receipt, committed with
 * the load and cleared when the item ends, lets the rest of the flow run again without a second instance.
 */
import { createHash } from 'node:crypto';
import type { Run } from '../../engine/run.ts';
import type { Change } from '../../state/store.ts';
import type { EncodedBlock } from '../../values/spool.ts';
import type { JobDefinition } from './definition.ts';
import type { Instance } from './instance.ts';

const SPACE = 'batch/receipts';

interface Receipt {
  readonly instance: Instance;
  /** Of the records. Others than these, as from a query that has run again, are loaded afresh. */
  readonly digest: string;
}

export class LoadReceipt {
  private readonly key: string;
  private readonly earlier: Receipt | undefined;
  private readonly hash = createHash('sha256');

  /** There is none unless a source has said which item the run is for. */
  static async open({ name, runtime }: JobDefinition, { flow, item }: Run): Promise<LoadReceipt | undefined> {
    if (!item) return undefined;
    const key = JSON.stringify([flow, item.identity, name, item.leftovers.length]);
    item.leftovers.push({ kind: 'remove', space: SPACE, key });
    const entry = await runtime.state.get(SPACE, key);
    return new LoadReceipt(key, entry && JSON.parse(Buffer.from(entry.value).toString()));
  }

  private constructor(key: string, earlier: Receipt | undefined) {
    this.key = key;
    this.earlier = earlier;
  }

  isFor(instanceId: string): boolean {
    return this.earlier?.instance.id === instanceId;
  }

  /** The instance into which an earlier run has loaded these very records. */
  instanceWith(blocks: () => Iterable<EncodedBlock>): Instance | undefined {
    if (!this.earlier) return undefined;
    const hash = createHash('sha256');
    for (const { bytes } of blocks()) hash.update(bytes);
    return hash.digest('hex') === this.earlier.digest ? this.earlier.instance : undefined;
  }

  add({ bytes }: EncodedBlock): void {
    this.hash.update(bytes);
  }

  storing(instance: Instance): Change {
    const receipt: Receipt = { instance, digest: this.hash.digest('hex') };
    return { kind: 'put', space: SPACE, key: this.key, value: Buffer.from(JSON.stringify(receipt)) };
  }
}
