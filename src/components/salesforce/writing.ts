// The writes that both Mule versions share, each with its handling of rejected records.
import type { MuleEvent } from '../../engine/event.ts';
import { groupBehind } from '../../engine/failed/record-group.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import { readData, toBinary } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import type { DwObject } from '../../values/object.ts';
import { cursorOf, itemsOf } from '../../values/sequence.ts';
import { SpoolBuilder } from '../../values/spool.ts';
import type { Data, DwArray, Value } from '../../values/value.ts';
import { type BatchInfo, BulkApi, type JobInfo, type JobRequest } from './api/bulk.ts';
import { csvOf, csvRows, IngestApi, type IngestJob, type IngestRequest } from './api/bulk2.ts';
import type { CallOptions } from './api/call-options.ts';
import type { Org } from './api/org.ts';
import { lengthOf, listOf } from './api/records.ts';
import { type Change, save } from './api/save.ts';
import { Rejections } from './rejections.ts';
import type { ResultForm } from './results.ts';

/** One run of an operation. */
export interface Invocation {
  readonly event: MuleEvent;
  readonly org: Org;
  readonly options: CallOptions;
}

export async function saveAll(
  { event, org, options }: Invocation,
  change: Change,
  data: Data,
  form: ResultForm,
): Promise<Value> {
  const items = listOf(data, change.action === 'delete' ? 'ids' : 'records');
  const total = lengthOf(items);
  const rejections = new Rejections(event, items, total);
  const reported = new SpoolBuilder();
  try {
    for await (const results of save(org, change, items, options)) {
      rejections.addResults(results, reported.length);
      for (const result of results) reported.add(form.item(result));
    }
  } catch (error) {
    const failsOnlyTheRest = reported.length > 0 && groupBehind(event, total);
    if (!failsOnlyTheRest || !(error instanceof MuleError) || error.isConnectivity) throw error;
    // Thrown, it would fail the saved records too, and retrying those would make duplicates.
    const unsent = {
      success: false,
      errors: [{ statusCode: error.type.identifier, message: error.message }],
    };
    while (reported.length < total) {
      rejections.addResults([unsent], reported.length);
      reported.add(form.item(unsent));
    }
  }
  rejections.settle(org.runtime);
  return form.whole(reported.build(), rejections.isEmpty);
}

/** Inside a batch job it waits for Salesforce's verdict, which nothing else there would ask for. */
export async function addBatch(invocation: Invocation, job: JobInfo, data: Data): Promise<BatchInfo> {
  const items = listOf(data, 'records');
  const batch = await new BulkApi(invocation.org, invocation.options).createBatch(job, items);
  await awaitVerdict(invocation, batch, items);
  return batch;
}

/** A job with one batch. */
export async function runBulk(invocation: Invocation, request: JobRequest, data: Data): Promise<BatchInfo> {
  const api = new BulkApi(invocation.org, invocation.options);
  const job = await api.createJob(request);
  try {
    return await addBatch(invocation, job, data);
  } finally {
    // The batch is worked on whether or not its job is closed, and an open job expires by itself.
    await api.endJob(job.id, 'Closed').catch((error) => {
      invocation.org.runtime.log.warn(`The Bulk API job ${job.id} was left open: ${messageOf(error)}`);
    });
  }
}

async function awaitVerdict(
  { event, org, options }: Invocation,
  batch: BatchInfo,
  items: DwArray,
): Promise<void> {
  if (!event.batch) return;
  const rejections = new Rejections(event, items, lengthOf(items));
  rejections.addResults(await new BulkApi(org, options).outcome(batch));
  rejections.settle(org.runtime);
}

/** `data` is CSV, or else records. Inside a batch job this too waits for the verdict. */
export async function ingest(
  { event, org, options }: Invocation,
  request: IngestRequest,
  data: Data,
): Promise<IngestJob> {
  const csv = isCsv(data) ? toBinary(data) : await csvOf(org, request, listOf(data, 'records'));
  const api = new IngestApi(org, options);
  const job = await api.submit(request, csv);
  if (event.batch) rejectRows(event, csvRows(csv, request), await api.failures(job)).settle(org.runtime);
  return job;
}

function isCsv(data: Data): boolean {
  if (data instanceof Content && data.mediaType.essence.endsWith('/csv')) return true;
  const value = readData(data);
  return typeof value === 'string' || value instanceof Binary;
}

/** Failed rows come back in any order, so they are known by their cells. */
function rejectRows(event: MuleEvent, sent: DwArray, failed: DwArray): Rejections {
  const total = lengthOf(sent);
  const rejections = new Rejections(event, sent, total);
  const failures = itemsOf(failed) as readonly DwObject[];
  if (failures.length === 0) return rejections;

  const columns = failures[0]!.shape.names.filter((name) => !name.startsWith('sf__'));
  const keyOf = (row: Value): string => JSON.stringify(columns.map((name) => (row as DwObject).get(name)));
  const reasons = new Map(failures.map((row) => [keyOf(row), `${row.get('sf__Error')}`]));
  const unmatched = new Set(reasons.keys());
  const cursor = cursorOf(sent);
  for (let position = 0; position < total; position++) {
    const key = keyOf(cursor.next()!);
    unmatched.delete(key);
    if (reasons.has(key)) rejections.add(position, reasons.get(key)!);
  }
  for (const key of unmatched) rejections.add(undefined, reasons.get(key)!);
  return rejections;
}
