import type { MuleEvent, RecordGroup } from '../../engine/event.ts';
import { failRecordsBehind, groupBehind } from '../../engine/failed/record-group.ts';
import type { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { DwArray } from '../../values/value.ts';
import type { SaveResult } from './api/save.ts';
import { invalidInput } from './errors.ts';

function reasonOf({ errors }: SaveResult): string {
  return errors.map(({ statusCode, message }) => `${statusCode}: ${message}`).join('; ');
}

/**
 * What becomes of the records that Salesforce turns down. In a batch job they are failed records.
 * Elsewhere, as in Mule, the flow goes on and finds them in the result.
 */
export class Rejections {
  private readonly event: MuleEvent;
  private readonly total: number;
  private readonly group: RecordGroup | undefined;
  private readonly items: DwArray;
  private readonly byPosition = new Map<number, MuleError>();
  private count = 0;
  private untraced: string | undefined = undefined;

  constructor(event: MuleEvent, items: DwArray, total: number) {
    this.items = items;
    this.event = event;
    this.total = total;
    this.group = groupBehind(event, total);
  }

  get isEmpty(): boolean {
    return this.count === 0;
  }

  /** `position` is among the items that were sent, if it is known. */
  add(position: number | undefined, reason: string): void {
    this.count++;
    if (this.group && position !== undefined) {
      this.byPosition.set(position, invalidInput(`Salesforce rejected the record. ${reason}`));
    } else {
      this.untraced ??= reason;
    }
  }

  addResults(results: readonly SaveResult[], firstPosition = 0): void {
    results.forEach((result, index) => {
      if (!result.success) this.add(firstPosition + index, reasonOf(result));
    });
  }

  settle(runtime: Runtime): void {
    if (this.group && this.byPosition.size > 0) failRecordsBehind(this.group, this.items, this.byPosition);
    if (this.untraced === undefined) return;
    const which = this.total === 1 ? 'the record.' : `${this.count} of ${this.total} records. The first:`;
    const description = `Salesforce rejected ${which} ${this.untraced}`;
    const { batch, run } = this.event;
    if (!batch) runtime.log.warn(description, run);
    else if (!batch.group) throw invalidInput(description);
    else {
      const error = invalidInput(`${description} (which of the group's records it came from is not known)`);
      for (let position = 0; position < batch.group.size; position++) batch.group.failRecord(position, error);
    }
  }
}
