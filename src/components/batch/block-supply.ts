import type { Claim, StateStore } from '../../state/store.ts';
import { type InstanceRef, partOf } from './instance.ts';

/** Few enough to leave blocks for other nodes. */
const CLAIMED_AHEAD = 8;

/** Claims an instance's blocks: first those that were begun and put back, so that order is kept. */
export class BlockSupply {
  private readonly state: StateStore;
  private readonly instance: InstanceRef;
  private ahead: Claim[] = [];
  private mayHaveBegun = true;

  constructor(state: StateStore, instance: InstanceRef) {
    this.state = state;
    this.instance = instance;
  }

  async next(): Promise<Claim | undefined> {
    if (this.mayHaveBegun) {
      this.mayHaveBegun = false;
      const [claim] = await this.state.claim(partOf(this.instance, 'begun'), 1);
      if (claim) {
        this.mayHaveBegun = true;
        return claim;
      }
    }
    if (this.ahead.length === 0) {
      this.ahead = await this.state.claim(partOf(this.instance, 'blocks'), CLAIMED_AHEAD);
    }
    return this.ahead.shift();
  }

  noteBegun(): void {
    this.mayHaveBegun = true;
  }

  async giveBack(claims: readonly Claim[]): Promise<void> {
    // A claim that cannot be given back lapses by itself.
    await Promise.allSettled(claims.map((claim) => this.state.release(claim)));
  }

  close(): Promise<void> {
    return this.giveBack(this.ahead.splice(0));
  }
}
