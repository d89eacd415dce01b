import type { MuleEvent } from '../../engine/event.ts';
import { type MuleError, toMuleError } from '../../engine/mule-error.ts';
import { Run } from '../../engine/run.ts';
import type { Change } from '../../state/store.ts';
import type { JobDefinition } from './definition.ts';
import { type Counts, dropRecords, dropVariables, type Instance, saveInstance } from './instance.ts';
import { commitPatiently } from './patient-commit.ts';
import { resultValue } from './result.ts';
import type { Running } from './settlement.ts';
import { storeError } from './stored-error.ts';

/** Runs on-complete and closes the instance, in a commit that includes `fence`. */
export async function complete(running: Running, counts: Counts, fence: readonly Change[]): Promise<void> {
  const { job, instance, variables } = running;
  const { clock, secrets } = job.runtime;
  const run = new Run(job.flow, instance.correlationId);
  run.fence = fence.filter(({ kind }) => kind === 'hold');
  // On-complete speaks for a whole load, and may save its watermark, so a retry of a few records has none.
  const error = instance.retryOf
    ? undefined
    : await runOnComplete(job, variables.newEvent(run, resultValue(instance, counts)));
  if (error) run.abandon();
  // The instance stays open, so the next start runs on-complete again.
  if (error?.details.isInterruption) throw error;

  const statusOfRecords = counts.failed > 0 ? 'FAILED_PROCESS_RECORDS' : 'SUCCESSFUL';
  const ended: Instance = {
    ...instance,
    status: error ? 'FAILED_ON_COMPLETE' : statusOfRecords,
    endedAt: clock.now(),
    error: error && storeError(error, secrets),
  };
  const changes = [...fence, ...saveInstance(ended)];
  if (counts.queued + counts.held === 0) changes.push(...dropRecords(instance));
  if (ended.status === 'SUCCESSFUL') changes.push(dropVariables(instance));
  await commitPatiently(job, changes, run);
  announceEnd(job, ended, counts);
}

/** Reports, and returns, what it fails with. */
export async function runOnComplete(job: JobDefinition, event: MuleEvent): Promise<MuleError | undefined> {
  try {
    await job.onComplete?.(event);
    return undefined;
  } catch (error) {
    const failure = toMuleError(error);
    job.runtime.reportFault(failure, job.flow);
    return failure;
  }
}

function announceEnd({ runtime, flow }: JobDefinition, instance: Instance, counts: Counts): void {
  const { job, id, status, total } = instance;
  const { successful, failed, elapsedMs } = counts;
  const subject = `Batch job "${job}", instance ${id},`;
  const tally = `Total records: ${total}. Successful: ${successful}. Failed: ${failed}`;
  if (counts.queued + counts.held === 0) {
    runtime.log.info(`${subject} has finished${instance.retryOf ? ' retrying' : ''}. ${tally}`, flow);
  } else {
    const advice = 'The others are kept: "hinny batch resume" goes on with them';
    runtime.log.warn(`${subject} stopped after too many failed records. ${tally}. ${advice}`, flow);
  }
  runtime.events.emit('batch-end', { job, instance: id, total, successful, failed, status, elapsedMs });
}
