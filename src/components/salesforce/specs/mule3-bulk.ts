// The Bulk API, in Mule 3's spelling.
import type { Dynamic } from '../../../engine/expression.ts';
import type { ElementSpec } from '../../../engine/spec/element.ts';
import { inert, optional, required, requiredChild } from '../../../engine/spec/fields.ts';
import { dynamic, oneOf } from '../../../engine/spec/types.ts';
import { fromJs } from '../../../formats/index.ts';
import { BULK_OPERATIONS, BulkApi } from '../api/bulk.ts';
import { batchResultBean } from '../results.ts';
import { addBatch, runBulk } from '../writing.ts';
import { BULK_FORMS, batchIn, JOB_ACTIONS, jobIn } from './bulk-inputs.ts';
import { argument, item, OBJECTS, operation } from './mule3-operation.ts';
import { name } from './names.ts';

const createJob = operation(
  'create-job',
  'Opens a Bulk API job.',
  {
    operation: required(dynamic(oneOf(BULK_OPERATIONS))),
    type: required(name),
    externalIdFieldName: optional(name),
    concurrencyMode: optional(oneOf(['Parallel', 'Serial'])),
    contentType: inert('The records of a batch are always sent as JSON.'),
  },
  async ({ operation, type, externalIdFieldName, concurrencyMode }, { event, org, options }) => {
    const job = await new BulkApi(org, options).createJob({
      operation: await operation(event),
      object: await type(event),
      externalIdFieldName: await externalIdFieldName?.(event),
      concurrencyMode,
    });
    return fromJs(job);
  },
);

const createBatch = operation(
  'create-batch',
  'Adds records to a job. In a batch job it waits for them to be saved, and fails those that are not.',
  { job: requiredChild(item('sfdc:job-info')), objects: argument(OBJECTS) },
  async (settings, call) => {
    const job = await jobIn(await settings.job(call.event), new BulkApi(call.org, call.options));
    return fromJs(await addBatch(call, job, await settings.objects(call.event)));
  },
);

const BATCH_FIELDS = { batch: argument(item('sfdc:batch-info')) };

const bulkForms = Object.entries(BULK_FORMS).map(([element, kind]) =>
  operation(
    element,
    `A Bulk API job with one batch (${kind}). It gives the batch's state.`,
    {
      type: required(name),
      ...(kind === 'upsert' && { externalIdFieldName: required(name) }),
      objects: argument(OBJECTS),
    },
    async ({ type, objects, ...rest }, call) => {
      const externalId = rest.externalIdFieldName as Dynamic<string> | undefined;
      const request = {
        operation: kind,
        object: await type(call.event),
        externalIdFieldName: await externalId?.(call.event),
      };
      return fromJs(await runBulk(call, request, await objects(call.event)));
    },
  ),
);

export const bulkElements: readonly ElementSpec<unknown>[] = [
  createJob,
  createBatch,
  ...bulkForms,
  operation(
    'batch-info',
    'Gives the state of a batch.',
    BATCH_FIELDS,
    async ({ batch }, { event, org, options }) =>
      fromJs(await new BulkApi(org, options).batch(batchIn(await batch(event)))),
  ),
  operation(
    'batch-result',
    "Gives a finished batch's results.",
    BATCH_FIELDS,
    async ({ batch }, { event, org, options }) =>
      batchResultBean(await new BulkApi(org, options).results(batchIn(await batch(event)))),
  ),
  ...JOB_ACTIONS.map(({ element, summary, act }) =>
    operation(element, summary, { jobId: required(name) }, async ({ jobId }, { event, org, options }) =>
      fromJs(await act(new BulkApi(org, options), await jobId(event))),
    ),
  ),
];
