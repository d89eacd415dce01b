/**
 * The stored form of a block: a header of one kind byte and the first record's number, then encoded data.
 * A loaded block holds only payloads. A begun one holds a `StoredRecord` for each record.
 */

import { asMessage } from '../../engine/message.ts';
import { Variables } from '../../engine/variables.ts';
import { asJsonContent, decodeData, encodeData } from '../../formats/index.ts';
import type { DwObject } from '../../values/object.ts';
import type { Data, Value } from '../../values/value.ts';
import { Block } from './block.ts';
import type { JobDefinition } from './definition.ts';
import { BatchRecord, type RecordState } from './record.ts';
import { restoreError, type StoredError, storeError } from './stored-error.ts';

const Kind = { loaded: 1, loadedJson: 2, begun: 3 } as const;
/** The step's processors left the record as it was. */
const SAME_STATE = 0;
const NUMBER_BYTES = 6;
const HEADER_BYTES = 1 + NUMBER_BYTES;

/** `changed` and `removed` say how the record's variables differ from the job's. */
export type StoredState = [
  payload: Data,
  changed?: DwObject | null,
  removed?: string[],
  recordVars?: DwObject | null,
];

export type StoredRecord = [
  number: number,
  step: string,
  state: StoredState,
  gathered: StoredState | typeof SAME_STATE | null,
  errors: string | null,
];

export function encodeLoaded(payloads: Uint8Array, firstNumber: number, isJson: boolean): Uint8Array {
  return withHeader(isJson ? Kind.loadedJson : Kind.loaded, firstNumber, payloads);
}

export function encodeStored(records: readonly StoredRecord[]): Uint8Array {
  // The codec takes content wherever it takes a value.
  return withHeader(Kind.begun, records[0]![0], encodeData(records as unknown as Data[]));
}

export function encodeBegun(
  records: readonly BatchRecord[],
  job: JobDefinition,
  base: Variables,
): Uint8Array {
  const stored = records.map(({ number, step, state, gathered, stepErrors }): StoredRecord => {
    const errors = [...stepErrors].map(([name, error]) => [name, storeError(error, job.runtime.secrets)]);
    return [
      number,
      job.steps[step]!.name,
      storeState(state, base),
      gathered ? storeGathered(gathered, state, base) : null,
      errors.length > 0 ? JSON.stringify(errors) : null,
    ];
  });
  return encodeStored(stored);
}

export function firstNumberOf(bytes: Uint8Array): number {
  return Buffer.from(bytes.buffer, bytes.byteOffset, HEADER_BYTES).readUIntLE(1, NUMBER_BYTES);
}

export function decodeBlock(bytes: Uint8Array, job: JobDefinition, base: Variables): Block {
  const items = decodeData(bytes.subarray(HEADER_BYTES));
  const block = new Block(job.steps);
  if (bytes[0] === Kind.begun) {
    for (const item of items) block.records.push(restoreRecord(item as StoredRecord, block, job, base));
    return block;
  }
  const isJson = bytes[0] === Kind.loadedJson;
  let number = firstNumberOf(bytes);
  for (const item of items) {
    const payload = isJson ? asJsonContent(item as Value) : (asMessage(item) ?? { payload: item }).payload;
    block.records.push(new BatchRecord(block, number++, { payload, vars: base, recordVars: Variables.NONE }));
  }
  return block;
}

/** Variables that are as the job has them are left out, unless they are named in `alsoKept`. */
export function storeState(
  { payload, vars, recordVars }: RecordState,
  base: Variables,
  alsoKept?: ReadonlySet<string>,
): StoredState {
  if (vars === base && recordVars.names.length === 0 && !alsoKept) return [payload];
  const names = vars.names.filter((name) => vars.get(name) !== base.get(name) || alsoKept?.has(name));
  const changed = new Variables(
    names,
    names.map((name) => vars.get(name)!),
  );
  const removed = base.names.filter((name) => vars.get(name) === undefined);
  return [payload, objectUnlessEmpty(changed), removed, objectUnlessEmpty(recordVars)];
}

function storeGathered(gathered: RecordState, state: RecordState, base: Variables): StoredRecord[3] {
  return isSame(gathered, state) ? SAME_STATE : storeState(gathered, base);
}

function restoreState(
  [payload, changed, removed = [], recordVars]: StoredState,
  base: Variables,
): RecordState {
  let vars = base;
  for (const name of removed) vars = vars.with(name, undefined);
  const { names, data } = variablesOf(changed);
  for (const [index, name] of names.entries()) vars = vars.with(name, data[index]);
  return { payload, vars, recordVars: variablesOf(recordVars) };
}

function restoreRecord(stored: StoredRecord, block: Block, job: JobDefinition, base: Variables): BatchRecord {
  const [number, stepName, state, gathered, errors] = stored;
  const record = new BatchRecord(block, number, restoreState(state, base));
  if (errors) {
    const byStep: [string, StoredError][] = JSON.parse(errors);
    record.stepErrors = new Map(byStep.map(([name, error]) => [name, restoreError(error)]));
  }
  record.step = job.steps.findIndex(({ name }) => name === stepName);
  if (record.step < 0) block.failForMissingStep(record, stepName);
  // If the step has lost its aggregator, the record goes through the step as it now is.
  else if (gathered !== null && job.steps[record.step]!.aggregator) {
    record.gathered = gathered === SAME_STATE ? record.state : restoreState(gathered, base);
  }
  return record;
}

function isSame(one: RecordState, other: RecordState): boolean {
  return one.payload === other.payload && one.vars === other.vars && one.recordVars === other.recordVars;
}

function objectUnlessEmpty(variables: Variables): DwObject | null {
  return variables.names.length > 0 ? variables.toObject() : null;
}

function variablesOf(object: DwObject | null | undefined): Variables {
  return object ? Variables.from(object) : Variables.NONE;
}

function withHeader(kind: number, firstNumber: number, data: Uint8Array): Uint8Array {
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + data.length);
  bytes[0] = kind;
  bytes.writeUIntLE(firstNumber, 1, NUMBER_BYTES);
  bytes.set(data, HEADER_BYTES);
  return bytes;
}
