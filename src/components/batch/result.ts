/** An instance as a flow sees it. */
import { exceptionValue } from '../../engine/bindings/error-value.ts';
import { type DwObject, ObjectBuilder, objectOf } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import { type Counts, countsOf, type Instance, type InstanceStatus } from './instance.ts';
import { restoreError } from './stored-error.ts';

export const NO_COUNTS: Counts = countsOf(new Map());

/** The payload of on-complete: Mule's BatchJobResult. */
export function resultValue(instance: Instance, counts: Counts): DwObject {
  const { id, status, total, error } = instance;
  const exceptionIf = (failure: InstanceStatus): Value =>
    status === failure && error ? exceptionValue(restoreError(error)) : null;
  return objectOf({
    batchJobInstanceId: id,
    totalRecords: total,
    loadedRecords: total,
    processedRecords: counts.successful + counts.failed,
    successfulRecords: counts.successful,
    failedRecords: counts.failed,
    elapsedTimeInMillis: counts.elapsedMs,
    failedOnInputPhase: status === 'FAILED_INPUT',
    failedOnLoadingPhase: status === 'FAILED_LOADING',
    failedOnCompletePhase: status === 'FAILED_ON_COMPLETE',
    inputPhaseException: exceptionIf('FAILED_INPUT'),
    loadingPhaseException: exceptionIf('FAILED_LOADING'),
    onCompletePhaseException: exceptionIf('FAILED_ON_COMPLETE'),
    batchStepResults: stepResults(instance, counts),
  });
}

/** The payload of the flow once it has loaded the job: Mule's BatchJobInstance. */
export function instanceValue(instance: Instance): DwObject {
  return objectOf({
    id: instance.id,
    ownerJobName: instance.job,
    status: instance.status,
    recordCount: instance.total,
    creationTime: instance.createdAt,
    result: resultValue(instance, NO_COUNTS),
  });
}

function stepResults({ steps }: Instance, counts: Counts): DwObject {
  const results = new ObjectBuilder();
  for (const name of steps) {
    const { successful, failed } = counts.ofStep(name);
    results.add(
      name,
      objectOf({
        receivedRecords: successful + failed,
        successfulRecords: successful,
        failedRecords: failed,
      }),
    );
  }
  return results.build();
}
