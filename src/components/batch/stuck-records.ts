/** Tells a record that cannot connect from an outage, by what happens to other records at the same processor. */
import type { Site } from '../../engine/location.ts';
import type { MuleError } from '../../engine/mule-error.ts';
import type { BatchRecord } from './record.ts';

/** More records than this that are stuck on one address, or with one message, are an outage. */
const MOST_WITH_ONE_CAUSE = 3;

export class StuckRecord {
  readonly record: BatchRecord;
  readonly error: MuleError;
  readonly site: Site | undefined;
  readonly cause: string;
  /** Whether its processor works for other records: for one that began later, or at other addresses. */
  isAlone: boolean;

  constructor(record: BatchRecord, error: MuleError) {
    const { site, message, details } = innermost(error);
    this.record = record;
    this.error = error;
    this.site = site;
    this.cause = details.unreached?.address ?? message;
    this.isAlone = details.unreached?.isStray ?? false;
  }
}

/** The records of one execution whose last attempt at their step could not connect. */
export class StuckRecords {
  private readonly all = new Set<StuckRecord>();

  /** Throws the error if it is an outage. */
  add(record: BatchRecord, error: MuleError): StuckRecord {
    const stuck = new StuckRecord(record, error);
    const alike = [...this.all].filter(({ cause }) => cause === stuck.cause);
    if (error.details.isInterruption || alike.length >= MOST_WITH_ONE_CAUSE) throw error;
    this.all.add(stuck);
    return stuck;
  }

  delete(stuck: StuckRecord): void {
    this.all.delete(stuck);
  }

  /** For a run that begins now: what it gets through speaks only of the records that were stuck before it. */
  witness(): ((site: Site) => void) | undefined {
    if (this.all.size === 0) return undefined;
    const earlier = [...this.all];
    return (site) => {
      for (const stuck of earlier) stuck.isAlone ||= stuck.site === site;
    };
  }
}

function innermost(error: MuleError): MuleError {
  const inner = error.details.childErrors?.[0] ?? error.details.suppressed;
  return inner ? innermost(inner) : error;
}
