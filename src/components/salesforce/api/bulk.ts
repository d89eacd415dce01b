// The first Bulk API: a job, and batches within it. Jobs are always in JSON.
import { backOffDelay } from '../../../engine/concurrency/back-off.ts';
import { toMuleError } from '../../../engine/mule-error.ts';
import { fromJs } from '../../../formats/index.ts';
import { objectOf } from '../../../values/object.ts';
import { itemsOf } from '../../../values/sequence.ts';
import type { DwArray } from '../../../values/value.ts';
import { connectionFailed, invalidInput } from '../errors.ts';
import type { CallOptions } from './call-options.ts';
import type { Call, Org } from './org.ts';
import { fieldsOf, idOf, lengthOf } from './records.ts';
import { plainJson } from './responses.ts';
import type { SaveResult } from './save.ts';
import { apiName } from './schema.ts';

const RECORDS_PER_BATCH = 10_000;
/** This API takes the form of its answer from the request's, even where there is no body. */
const JSON_HEADERS = { 'content-type': 'application/json; charset=UTF-8' };

export const BULK_OPERATIONS = ['insert', 'update', 'upsert', 'delete', 'hardDelete'] as const;

export interface JobRequest {
  readonly operation: (typeof BULK_OPERATIONS)[number];
  readonly object: string;
  readonly externalIdFieldName?: string | undefined;
  readonly concurrencyMode?: string | undefined;
}

export interface JobInfo extends JobRequest {
  readonly id: string;
  readonly state: string;
}

export interface BatchRef {
  readonly id: string;
  readonly jobId: string;
}

export interface BatchInfo extends BatchRef {
  readonly state: string;
  readonly stateMessage?: string | null;
}

export class BulkApi {
  private readonly org: Org;
  private readonly options: CallOptions;

  constructor(org: Org, options: CallOptions) {
    this.org = org;
    this.options = options;
  }

  createJob(request: JobRequest): Promise<JobInfo> {
    return this.call([], { method: 'POST', json: fromJs({ ...request, contentType: 'JSON' }) });
  }

  job(id: string): Promise<JobInfo> {
    return this.call([id]);
  }

  endJob(id: string, state: 'Closed' | 'Aborted'): Promise<JobInfo> {
    return this.call([id], { method: 'POST', json: objectOf({ state }) });
  }

  async createBatch({ id, operation, object }: JobInfo, items: DwArray): Promise<BatchInfo> {
    if (lengthOf(items) > RECORDS_PER_BATCH) {
      throw invalidInput(`A Bulk API batch holds ${RECORDS_PER_BATCH} records at most. Send them in groups.`);
    }
    const deletes = operation === 'delete' || operation === 'hardDelete';
    const json = await this.org.schema.converting((typeOf) =>
      itemsOf(items).map((item) => (deletes ? objectOf({ Id: idOf(item) }) : fieldsOf(item, object, typeOf))),
    );
    return this.call([id, 'batch'], { method: 'POST', json });
  }

  batch({ jobId, id }: BatchRef): Promise<BatchInfo> {
    return this.call([jobId, 'batch', id]);
  }

  async batches(jobId: string): Promise<BatchInfo[]> {
    return (await this.call<{ batchInfo: BatchInfo[] }>([jobId, 'batch'])).batchInfo;
  }

  results({ jobId, id }: BatchRef): Promise<SaveResult[]> {
    return this.call([jobId, 'batch', id, 'result']);
  }

  /** Waits until Salesforce has worked through the batch. */
  outcome(batch: BatchInfo): Promise<SaveResult[]> {
    return waitFor(this.org, async () => {
      const { state, stateMessage } = await this.batch(batch);
      if (state === 'Queued' || state === 'InProgress') return undefined;
      if (state === 'Completed') return this.results(batch);
      throw invalidInput(`The Bulk API batch ${batch.id} ended as ${state}: ${stateMessage}`);
    });
  }

  private async call<T>(parts: string[], call: Call = { method: 'GET' }): Promise<T> {
    const path = [this.org.bulk, 'job', ...parts.map(apiName)].join('/');
    return plainJson<T>(await this.org.call(path, { ...this.options, ...call, headers: JSON_HEADERS }));
  }
}

/**
 * Asks, less and less often, until there is an answer. Salesforce already has the records, so neither an
 * outage nor a stop ends the wait early: they would be sent twice.
 */
export async function waitFor<T>({ runtime }: Org, ask: () => Promise<T | undefined>): Promise<T> {
  let giveUpAt = Number.POSITIVE_INFINITY;
  for (let tries = 1; runtime.clock.now() < giveUpAt; tries++) {
    const stopping = runtime.stopping.aborted;
    if (stopping) giveUpAt = Math.min(giveUpAt, runtime.clock.now() + runtime.gracePeriod);
    await (stopping ? runtime.clock.sleep(1000) : runtime.clock.sleep(backOffDelay(tries), runtime.stopping));
    try {
      const answer = await ask();
      if (answer !== undefined) return answer;
    } catch (error) {
      if (runtime.once || !toMuleError(error).isConnectivity) throw error;
    }
  }
  throw connectionFailed('The app stopped before Salesforce had finished a bulk job');
}
