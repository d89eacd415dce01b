import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Term } from './scheduled-source.ts';

/** An item's fault may show a poll later than the one that found the item. */
const QUIET_POLLS_TO_FORGET = 2;

/** Reports each of a source's faults once while it lasts. */
export class Faults {
  private readonly term: Term;
  private readonly lastSeen = new Map<string, number>();
  private poll = 0;

  constructor(term: Term) {
    this.term = term;
  }

  report(error: unknown): MuleError {
    const failure = toMuleError(error);
    if (!this.lastSeen.has(failure.message)) this.term.runtime.reportFault(failure, this.term.flow.name);
    this.lastSeen.set(failure.message, this.poll);
    return failure;
  }

  beginPoll(): void {
    this.poll++;
    for (const [message, poll] of this.lastSeen) {
      if (this.poll - poll > QUIET_POLLS_TO_FORGET) this.lastSeen.delete(message);
    }
  }
}
