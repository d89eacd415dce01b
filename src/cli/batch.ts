import { parseArgs } from 'node:util';
import {
  type BatchInstanceReport,
  cancelBatches,
  listBatches,
  resumeBatches,
} from '../app/state-actions/batches.ts';
import { asPlainText } from './log-printer.ts';
import { printResult, requestOf, STATE_OPTIONS, withAppState } from './state-command.ts';
import { table } from './table.ts';
import { UsageError } from './usage-error.ts';
import { counted } from './wording.ts';

const OPTIONS = {
  ...STATE_OPTIONS,
  job: { type: 'string' },
  all: { type: 'boolean' },
  discard: { type: 'boolean' },
} as const;

const FORMS = { list: '[INSTANCE…]', show: '[INSTANCE…]', resume: '[INSTANCE…]', cancel: '[INSTANCE…]' };
const NONE_RAN = 'No batch job has run';

export async function batch(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const { action, app, operands: ids } = requestOf(positionals, FORMS);
  const { json, job, all, discard = false } = values;
  if (ids.length > 0 && all) throw new UsageError('Give instances or --all, not both');
  if (discard && action !== 'cancel') throw new UsageError('--discard goes with cancel');
  if (action === 'cancel' && ids.length === 0 && !all) {
    throw new UsageError('Name the instances to cancel, or give --all');
  }

  return withAppState(app, values.state, async (state) => {
    if (action === 'resume') {
      const resumed = await resumeBatches(state, { job, ids });
      return printResult(json, resumed, () => resumed.map(resumption).join('\n') || 'No instance is stopped');
    }
    if (action === 'cancel') {
      const stopped = await cancelBatches(state, { job, ids }, { discard });
      return printResult(json, stopped, () => stopped.map(cancellation).join('\n') || 'Nothing to cancel');
    }
    const found = await listBatches(state, { job, ids });
    if (action === 'list') {
      return printResult(json, found, () => (found.length > 0 ? listing(found) : NONE_RAN));
    }
    const shown = ids.length > 0 || all ? found : found.slice(-1);
    return printResult(json, shown, () => shown.map(details).join('\n\n') || NONE_RAN);
  });
}

function listing(instances: readonly BatchInstanceReport[]): string {
  return table(
    ['INSTANCE', 'JOB', 'CREATED', 'STATUS', 'RECORDS', 'SUCCESSFUL', 'FAILED', 'UNPROCESSED'],
    instances.map(rowOf),
  );
}

function rowOf(instance: BatchInstanceReport): unknown[] {
  const { id, job, createdAt, status, total, successful, failed, unprocessed } = instance;
  return [id, job, createdAt, status, total, successful, failed, unprocessed];
}

function details(instance: BatchInstanceReport): string {
  const { id, job, status, total, successful, failed, unprocessed, retryOf, error } = instance;
  const lines = [
    `Instance ${id} of ${job}: ${status}`,
    `Created ${instance.createdAt}, ran for ${(instance.elapsedMs / 1000).toFixed(1)} s`,
    `${counted(total, 'record')}: ${successful} successful, ${failed} failed, ${unprocessed} unprocessed`,
  ];
  if (retryOf) lines.push(`It retries failed records of ${retryOf}`);
  if (error) lines.push(`${error.type}: ${error.message}`);
  if (instance.resumable) lines.push('"hinny batch resume" goes on with it');
  const steps = instance.steps.map((step) => [step.name, step.successful, step.failed]);
  return [...lines.map(asPlainText), '', table(['STEP', 'SUCCESSFUL', 'FAILED'], steps)].join('\n');
}

function resumption({ id, unprocessed }: BatchInstanceReport): string {
  const when = 'now if the app is running, or else at its next run';
  return `${asPlainText(id)} goes on with ${counted(unprocessed, 'record')}: ${when}`;
}

function cancellation({ id, status }: BatchInstanceReport): string {
  return `${asPlainText(id)} is ${status}: its unprocessed records are ${status === 'STOPPED' ? 'kept' : 'deleted'}`;
}
