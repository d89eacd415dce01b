import type { MuleEvent, RecordGroup } from './event.ts';

/**
 * For a bulk operation that learns the fate of each of its items: the aggregator's group, if there is one
 * record for each item. Otherwise a failed item cannot be traced to its record, and the operation must
 * report it as it would outside a batch job.
 */
export function groupBehind(event: MuleEvent, itemCount: number): RecordGroup | undefined {
  const group = event.batch?.group;
  return group?.size === itemCount ? group : undefined;
}
