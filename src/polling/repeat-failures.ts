import { FAILED_SPACE, summaryOf, unlisting } from '../engine/failed/failed-list.ts';
import { digestOf } from '../engine/stores/digest.ts';
import { type Change, entriesOf, type StateStore } from '../state/store.ts';
import type { Data } from '../values/value.ts';

/** An item that is offered on every poll may fail on every poll. Only its latest failure stays listed. */
export class RepeatFailures {
  /** The ids in the failed list, by the item's own id and then by fingerprint. */
  private readonly listed = new Map<string | undefined, Map<string, string>>();

  async load(state: StateStore, origin: string): Promise<void> {
    for await (const entry of entriesOf(state, FAILED_SPACE)) {
      const summary = summaryOf(entry);
      if (summary.origin === origin && summary.fingerprint) {
        this.add(summary.label, summary.fingerprint, summary.id);
      }
    }
  }

  add(itemId: string | undefined, fingerprint: string, listedId: string): void {
    this.listed.set(itemId, (this.listed.get(itemId) ?? new Map()).set(fingerprint, listedId));
  }

  /** The changes that unlist an earlier failure of this very item. */
  superseding(itemId: string | undefined, payload: Data): Change[] {
    const failures = this.listed.get(itemId);
    if (!failures) return [];
    const fingerprint = digestOf(payload);
    const listedId = failures.get(fingerprint);
    failures.delete(fingerprint);
    if (failures.size === 0) this.listed.delete(itemId);
    return listedId === undefined ? [] : unlisting(listedId);
  }
}
