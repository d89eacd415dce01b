// Both Bulk APIs, in Mule 4's spelling.
import type { Dynamic } from '../../../engine/expression.ts';
import type { ElementSpec } from '../../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { dynamic, expression, oneOf } from '../../../engine/spec/types.ts';
import { fromJs, toText } from '../../../formats/index.ts';
import { type DwObject, ObjectBuilder, objectOf } from '../../../values/object.ts';
import { cursorOf } from '../../../values/sequence.ts';
import { SpoolBuilder } from '../../../values/spool.ts';
import type { Value } from '../../../values/value.ts';
import { BULK_OPERATIONS, BulkApi } from '../api/bulk.ts';
import { DELIMITERS, IngestApi } from '../api/bulk2.ts';
import { fieldOf, mapIn } from '../api/records.ts';
import { batchResultBean, RESULT_LIST, resultsIn } from '../results.ts';
import { addBatch, ingest, runBulk } from '../writing.ts';
import { BULK_FORMS, batchIn, JOB_ACTIONS, jobIn } from './bulk-inputs.ts';
import { input, noteVersion9, operation, resultForm } from './mule4-operation.ts';
import { name } from './names.ts';

const jobOperation = required(dynamic(oneOf(BULK_OPERATIONS)));

const createJob = operation(
  'create-job',
  'Opens a Bulk API job. The request may have an externalIdFieldName and a concurrencyMode.',
  {
    operation: jobOperation,
    type: required(name),
    createJobRequest: optional(expression, { in: 'salesforce:create-job-request' }),
  },
  ({ operation, type, createJobRequest }) =>
    async ({ event, org, options }) => {
      const request = mapIn((await createJobRequest?.run(event)) ?? null, 'request');
      const setting = (field: string): string | undefined =>
        toText(fieldOf(request, field) ?? '') || undefined;
      const job = await new BulkApi(org, options).createJob({
        operation: await operation(event),
        object: await type(event),
        externalIdFieldName: setting('externalIdFieldName'),
        concurrencyMode: setting('concurrencyMode'),
      });
      return fromJs(job);
    },
);

const createBatch = operation(
  'create-batch',
  'Adds records to a job. In a batch job it waits for them to be saved, and fails those that are not.',
  { jobInfoBatch: required(expression, { in: 'salesforce:job-info-batch' }), objects: input('objects') },
  ({ jobInfoBatch, objects }) =>
    async (call) => {
      const job = await jobIn(await jobInfoBatch.run(call.event), new BulkApi(call.org, call.options));
      return fromJs(await addBatch(call, job, await objects.run(call.event)));
    },
);

const jobActions = JOB_ACTIONS.map(({ element, summary, act }) =>
  operation(
    element,
    summary,
    { jobId: required(name) },
    ({ jobId }) =>
      async ({ event, org, options }) =>
        fromJs(await act(new BulkApi(org, options), await jobId(event))),
  ),
);

const BATCH_FIELDS = { batchInfo: input('batch-info', 'batch', 'batch-to-retrieve') };

const batchInfo = operation(
  'batch-info',
  'Gives the state of a batch.',
  BATCH_FIELDS,
  ({ batchInfo }) =>
    async ({ event, org, options }) =>
      fromJs(await new BulkApi(org, options).batch(batchIn(await batchInfo.run(event)))),
);

const batchResult = operation(
  'batch-result',
  'Gives a result for each record of a finished batch.',
  BATCH_FIELDS,
  ({ batchInfo }, context) => {
    const form = resultForm(context);
    return async ({ event, org, options }) => {
      const results = await new BulkApi(org, options).results(batchIn(await batchInfo.run(event)));
      return form() === RESULT_LIST ? batchResultBean(results) : resultsIn(form(), results);
    };
  },
);

const bulkForms = Object.entries(BULK_FORMS).map(([element, kind]) =>
  operation(
    element,
    `Version 9's Bulk API job with one batch (${kind}). It gives the batch's state.`,
    {
      type: required(name),
      ...(kind === 'upsert' && { externalIdFieldName: required(name) }),
      records: input('records', 'objects'),
    },
    ({ type, records, ...rest }, context) => {
      noteVersion9(context);
      const externalId = rest.externalIdFieldName as Dynamic<string> | undefined;
      return async (call) => {
        const request = {
          operation: kind,
          object: await type(call.event),
          externalIdFieldName: await externalId?.(call.event),
        };
        return fromJs(await runBulk(call, request, await records.run(call.event)));
      };
    },
  ),
);

const createIngestJob = operation(
  'create-job-bulk-api-v2',
  'Starts a Bulk API 2.0 job on CSV or records. In a batch job it waits, and fails the records that are not saved.',
  {
    objectType: required(name),
    operation: jobOperation,
    externalIdFieldName: optional(name),
    columnDelimiter: withDefault(oneOf(Object.keys(DELIMITERS) as (keyof typeof DELIMITERS)[]), 'COMMA'),
    lineEnding: withDefault(oneOf(['LF', 'CRLF']), 'LF'),
    sObjects: input('s-objects'),
  },
  ({ objectType, operation, externalIdFieldName, columnDelimiter, lineEnding, sObjects }) =>
    async (call) => {
      const { event } = call;
      const request = {
        object: await objectType(event),
        operation: await operation(event),
        externalIdFieldName: await externalIdFieldName?.(event),
        columnDelimiter,
        lineEnding,
      };
      return fromJs(await ingest(call, request, await sObjects.run(event)));
    },
);

function onIngestJob(
  element: string,
  summary: string,
  act: (api: IngestApi, id: string) => Promise<unknown>,
): ElementSpec<unknown> {
  return operation(
    element,
    summary,
    { id: required(name) },
    ({ id }) =>
      async ({ event, org, options }) =>
        fromJs(await act(new IngestApi(org, options), await id(event))),
  );
}

async function ingestResults(
  api: IngestApi,
  id: string,
  which: 'successfulResults' | 'failedResults',
): Promise<Value> {
  const results = new SpoolBuilder();
  const rows = cursorOf(await api.results(await api.job(id), which));
  for (let row = rows.next(); row !== undefined; row = rows.next())
    results.add(ingestResult(row as DwObject));
  return results.build();
}

function ingestResult(row: DwObject): Value {
  const originalFields = new ObjectBuilder();
  for (const [column, cell] of row.entries()) {
    if (!column.startsWith('sf__')) originalFields.add(column, cell);
  }
  return objectOf({
    id: row.get('sf__Id') || null,
    created: row.get('sf__Created') === 'true',
    errorMessage: row.get('sf__Error') ?? null,
    originalFields: originalFields.build(),
  });
}

export const bulkElements: readonly ElementSpec<unknown>[] = [
  createJob,
  createBatch,
  batchInfo,
  batchResult,
  ...bulkForms,
  ...jobActions,
  createIngestJob,
  onIngestJob('get-job-state-bulk-api-v2', 'Gives the state of a Bulk API 2.0 job.', (api, id) =>
    api.job(id),
  ),
  onIngestJob('abort-job-bulk-api-v2', 'Stops a Bulk API 2.0 job.', (api, id) => api.setState(id, 'Aborted')),
  onIngestJob('delete-job-bulk-api-v2', 'Deletes a finished job and its results.', (api, id) =>
    api.remove(id),
  ),
  onIngestJob('retrieve-job-successful-results-bulk-v2', 'Gives the rows that a job saved.', (api, id) =>
    ingestResults(api, id, 'successfulResults'),
  ),
  onIngestJob(
    'retrieve-job-failed-results-bulk-v2',
    'Gives the rows that a job rejected, with the reasons.',
    (api, id) => ingestResults(api, id, 'failedResults'),
  ),
];
