// Creates, updates, upserts and deletes, 200 records a call.
import { backOffDelay } from '../../../engine/concurrency/back-off.ts';
import { MuleError, toMuleError } from '../../../engine/mule-error.ts';
import { type DwObject, objectOf } from '../../../values/object.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { invalidInput, LimitExceeded, SalesforceErrors } from '../errors.ts';
import { type CallOptions, merged } from './call-options.ts';
import type { Call, Org } from './org.ts';
import { chunksOf, fieldOf, idOf, lengthOf, recordOf } from './records.ts';
import { plainJson } from './responses.ts';

const RECORDS_PER_CALL = 200;
const TRIES_PART_WAY = 8;

/** The REST API runs assignment rules unless told not to; the SOAP API, which Mule uses, only if told to. */
const NO_ASSIGNMENT: CallOptions = { headers: { 'sforce-auto-assign': 'FALSE' } };

interface SaveError {
  readonly statusCode: string;
  readonly message: string;
  readonly fields?: readonly string[] | null;
}

export interface SaveResult {
  readonly id?: string | null;
  readonly success: boolean;
  readonly created?: boolean;
  readonly errors: readonly SaveError[];
}

export type Change =
  | { readonly action: 'create' | 'update'; readonly type: string }
  | { readonly action: 'upsert'; readonly type: string; readonly externalId: string }
  | { readonly action: 'delete' };

/** One result for each item, in order. */
export async function* save(
  org: Org,
  change: Change,
  items: DwArray,
  options: CallOptions,
): AsyncGenerator<SaveResult[], void> {
  if (options.allOrNone && lengthOf(items) > RECORDS_PER_CALL) {
    throw invalidInput(`Salesforce can save all or none of ${RECORDS_PER_CALL} records at most`);
  }
  let sent = 0;
  for (const chunk of chunksOf(items, RECORDS_PER_CALL)) {
    const send = (): Promise<SaveResult[]> => saveChunk(org, change, chunk, merged(NO_ASSIGNMENT, options));
    yield await (sent === 0 ? send() : partWay(org, sent, send));
    sent += chunk.length;
  }
}

/** To fail now would have the caller send the saved records again, so an outage is waited out for a while. */
async function partWay<T>({ runtime }: Org, sent: number, send: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await send();
    } catch (error) {
      const failure = toMuleError(error);
      if (!failure.isConnectivity || tries === TRIES_PART_WAY || runtime.stopping.aborted) {
        const description = `${failure.message} (the ${sent} records before these had been sent)`;
        throw failure instanceof LimitExceeded
          ? new LimitExceeded(description)
          : new MuleError(failure.type, description, failure.details);
      }
      await runtime.clock.sleep(backOffDelay(tries), runtime.stopping);
    }
  }
}

async function saveChunk(
  org: Org,
  change: Change,
  items: Value[],
  options: CallOptions,
): Promise<SaveResult[]> {
  const allOrNone = options.allOrNone ?? false;
  if (change.action === 'delete') {
    const ids = items.map((item) => encodeURIComponent(idOf(item)));
    const query = `?ids=${ids.join(',')}&allOrNone=${allOrNone}`;
    return results(org, query, { ...options, method: 'DELETE' }, ids.length);
  }
  const { type } = change;
  const records = await org.schema.converting((typeOf) => items.map((item) => recordOf(item, type, typeOf)));
  const send: SendRecords = (method, some, path = '') =>
    results(org, path, { ...options, method, json: objectOf({ allOrNone, records: some }) }, some.length);
  if (change.action !== 'upsert') return send(change.action === 'create' ? 'POST' : 'PATCH', records);
  if (change.externalId.toLowerCase() === 'id') return upsertById(records, send, allOrNone);
  return send('PATCH', records, `/${type}/${change.externalId}`);
}

type SendRecords = (method: 'POST' | 'PATCH', records: DwObject[], path?: string) => Promise<SaveResult[]>;

/** The REST API's upsert needs an external id. Updates go first, since they can safely be repeated. */
async function upsertById(records: DwObject[], send: SendRecords, allOrNone: boolean): Promise<SaveResult[]> {
  const isNew = records.map((record) => fieldOf(record, 'Id') === null);
  if (allOrNone && isNew.includes(true) && isNew.includes(false)) {
    throw invalidInput(
      'An upsert on Id cannot save all or none of both new and old records. Use an external id.',
    );
  }
  const oldRecords = records.filter((_, index) => !isNew[index]);
  const newRecords = records.filter((_, index) => isNew[index]);
  const updated = await send('PATCH', oldRecords);
  const inserted = await send('POST', newRecords);
  return isNew.map((fresh) => {
    const result = (fresh ? inserted : updated).shift()!;
    return { ...result, created: fresh && result.success };
  });
}

async function results(org: Org, path: string, call: Call, count: number): Promise<SaveResult[]> {
  if (count === 0) return [];
  const answer = plainJson<SaveResult[]>(await org.call(`${org.rest}/composite/sobjects${path}`, call));
  if (answer.length === count) return answer;
  throw new MuleError(
    SalesforceErrors.INVALID_RESPONSE,
    `Salesforce gave no result for some of ${count} records`,
  );
}
