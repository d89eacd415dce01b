import type { Claim, StateStore } from '../../state/store.ts';
import { firstNumberOf } from './block-codec.ts';
import { type InstanceRef, partOf } from './instance.ts';

/** Few enough to leave blocks for other nodes. */
const CLAIMED_AHEAD = 8;
/** Slower blocks are claimed one by one, since an idle node could run those that waited here. */
const QUICK_BLOCK_MS = 250;
/** Blocks are put back in any order, so they are claimed together and sorted. */
const BEGUN_AT_ONCE = 64;

/** Claims an instance's blocks: first those that were begun and put back, so that order is kept. */
export class BlockSupply {
  private readonly state: StateStore;
  private readonly instance: InstanceRef;
  private ahead: Claim[] = [];
  private begun: Claim[] = [];
  private mayHaveBegun = true;
  private appetite = 1;

  constructor(state: StateStore, instance: InstanceRef) {
    this.state = state;
    this.instance = instance;
  }

  async next(): Promise<Claim | undefined> {
    if (this.mayHaveBegun && this.begun.length < BEGUN_AT_ONCE) {
      this.mayHaveBegun = false;
      const claims = await this.state.claim(partOf(this.instance, 'begun'), BEGUN_AT_ONCE);
      if (claims.length === BEGUN_AT_ONCE) this.mayHaveBegun = true;
      this.begun = [...this.begun, ...claims].sort((a, b) => firstNumberOf(a.value) - firstNumberOf(b.value));
    }
    if (this.begun.length > 0) return this.begun.shift();
    if (this.ahead.length === 0) {
      this.ahead = await this.state.claim(partOf(this.instance, 'blocks'), this.appetite);
    }
    return this.ahead.shift();
  }

  noteDuration(milliseconds: number): void {
    this.appetite = milliseconds < QUICK_BLOCK_MS ? CLAIMED_AHEAD : 1;
  }

  noteBegun(): void {
    this.mayHaveBegun = true;
  }

  async giveBack(claims: readonly Claim[]): Promise<void> {
    // A claim that cannot be given back lapses by itself.
    await Promise.allSettled(claims.map((claim) => this.state.release(claim)));
  }

  close(): Promise<void> {
    return this.giveBack([...this.begun.splice(0), ...this.ahead.splice(0)]);
  }
}
