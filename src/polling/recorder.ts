import { setImmediate } from 'node:timers/promises';
import { backOffDelay } from '../engine/concurrency/back-off.ts';
import { type Change, StateConflict } from '../state/store.ts';
import type { Faults } from './faults.ts';
import type { Term } from './scheduled-source.ts';
import type { StoredPage } from './stored-page.ts';

interface Group {
  readonly changes: Change[];
  readonly pages: Set<StoredPage>;
}

/**
 * Commits the outcomes of items, one group at a time, so that a page's progress never runs ahead of the
 * failed items that it covers. A commit that fails is tried again for as long as the source runs.
 */
export class Recorder {
  private readonly term: Term;
  private readonly faults: Faults;
  private open: Group | undefined = undefined;
  private latest: Promise<boolean> = Promise.resolve(true);
  private gaveUp = false;

  constructor(term: Term, faults: Faults) {
    this.term = term;
    this.faults = faults;
  }

  /** Resolves to whether it was committed. If not, the item runs again when the source next starts. */
  record(changes: readonly Change[], page?: StoredPage): Promise<boolean> {
    if (!this.open) {
      const group: Group = { changes: [], pages: new Set() };
      const previous = this.latest;
      this.open = group;
      this.latest = this.term.runtime.work.track(() => this.commitAfter(previous, group));
    }
    for (const change of changes) this.open.changes.push(change);
    if (page) this.open.pages.add(page);
    return this.latest;
  }

  /** Resolves when all that was recorded so far is durable, or to false if some of it never will be. */
  flushed(): Promise<boolean> {
    return this.latest;
  }

  private async commitAfter(previous: Promise<boolean>, { changes, pages }: Group): Promise<boolean> {
    await previous;
    await setImmediate();
    this.open = undefined;
    const progress = [...pages].flatMap((page) => page.progress());
    this.gaveUp ||= !(await this.commit([{ kind: 'hold', lease: this.term.lease }, ...changes, ...progress]));
    return !this.gaveUp;
  }

  private async commit(changes: readonly Change[]): Promise<boolean> {
    const { runtime, signal, lease } = this.term;
    for (let failures = 0; ; failures++) {
      try {
        await runtime.state.commit(changes);
        if (failures > 0) this.term.setObstacle(undefined);
        return true;
      } catch (error) {
        this.term.setObstacle(this.faults.report(error));
        if (runtime.once || signal.aborted) return false;
        if (error instanceof StateConflict) {
          // What is in memory is no longer true. A new term starts again from the state.
          await lease.release();
          return false;
        }
        await runtime.clock.sleep(backOffDelay(failures + 1), signal);
      }
    }
  }
}
