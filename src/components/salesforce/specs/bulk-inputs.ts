// What the Bulk API's operations are given, in either version of Mule.
import { toJs, toText } from '../../../formats/index.ts';
import type { Data } from '../../../values/value.ts';
import type { BatchRef, BulkApi, JobInfo } from '../api/bulk.ts';
import { fieldOf, mapIn } from '../api/records.ts';
import { invalidInput } from '../errors.ts';

/** For each `*-bulk` element, the operation of its job. */
export const BULK_FORMS = {
  'create-bulk': 'insert',
  'update-bulk': 'update',
  'upsert-bulk': 'upsert',
  'hard-delete-bulk': 'hardDelete',
} as const;

interface JobAction {
  readonly element: string;
  readonly summary: string;
  act(api: BulkApi, id: string): Promise<unknown>;
}

/** The elements that need only a job's id. */
export const JOB_ACTIONS: readonly JobAction[] = [
  { element: 'job-info', summary: 'Gives the state of a job.', act: (api, id) => api.job(id) },
  {
    element: 'batch-info-list',
    summary: "Gives the states of a job's batches.",
    act: (api, id) => api.batches(id),
  },
  {
    element: 'close-job',
    summary: 'Closes a job to more batches.',
    act: (api, id) => api.endJob(id, 'Closed'),
  },
  { element: 'abort-job', summary: 'Stops a job.', act: (api, id) => api.endJob(id, 'Aborted') },
];

/** What `create-job` gave, or just its id. */
export async function jobIn(data: Data, api: BulkApi): Promise<JobInfo> {
  const given = toJs(data) as Partial<JobInfo> | string | null;
  if (typeof given === 'string') return api.job(given);
  if (typeof given?.id !== 'string') throw invalidInput('The job must be what create-job gave, with its id');
  return given.object && given.operation ? (given as JobInfo) : api.job(given.id);
}

export function batchIn(data: Data): BatchRef {
  const batch = mapIn(data, 'batch');
  const [id, jobId] = [fieldOf(batch, 'id'), fieldOf(batch, 'jobId')];
  if (id === null || jobId === null) {
    throw invalidInput('The batch must be what create-batch gave, with id and jobId');
  }
  return { id: toText(id), jobId: toText(jobId) };
}
