import { parseArgs } from 'node:util';
import {
  type BatchInstanceReport,
  type BatchSelection,
  cancelBatches,
  listBatches,
  resumeBatches,
} from '../app/batch-actions.ts';
import { stateLocation } from '../app/state-location.ts';
import { systemClock } from '../state/clock.ts';
import { openState } from '../state/open.ts';
import type { StateStore } from '../state/store.ts';
import { onlyApp } from './app-options.ts';
import { asPlainText } from './log-printer.ts';
import { UsageError } from './usage-error.ts';
import { counted } from './wording.ts';

const OPTIONS = {
  state: { type: 'string' },
  job: { type: 'string' },
  discard: { type: 'boolean', default: false },
  json: { type: 'boolean' },
} as const;

interface Action {
  run(state: StateStore, selection: BatchSelection, discard: boolean): Promise<BatchInstanceReport[]>;
  describe(instance: BatchInstanceReport): string;
  readonly whenNone: string;
}

const ACTIONS: ReadonlyMap<string, Action> = new Map<string, Action>([
  ['list', { run: listBatches, describe: headline, whenNone: 'No batch job has run' }],
  [
    'show',
    {
      run: async (state, selection) =>
        (await listBatches(state, selection)).slice(selection.ids?.length ? 0 : -1),
      describe: details,
      whenNone: 'No batch job has run',
    },
  ],
  [
    'resume',
    {
      run: resumeBatches,
      describe: ({ id, unprocessed }) =>
        `${id} goes on with ${counted(unprocessed, 'record')}, now if the app is running, or else at its next run`,
      whenNone: 'No instance is stopped',
    },
  ],
  [
    'cancel',
    {
      run(state, selection, discard) {
        if (selection.ids?.length || selection.job) return cancelBatches(state, selection, { discard });
        throw new UsageError('Name the instance to cancel, or its job with --job');
      },
      describe: ({ id, status }) =>
        `${id} is ${status}: its unprocessed records are ${status === 'STOPPED' ? 'kept' : 'deleted'}`,
      whenNone: 'No instance is executing',
    },
  ],
]);

export async function batch(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [name = '', ...rest] = positionals;
  const action = ACTIONS.get(name);
  if (!action) throw new UsageError('Say what to do: list, show, resume or cancel');
  if (values.discard && name !== 'cancel') throw new UsageError('--discard goes with cancel');
  const location = stateLocation(onlyApp(rest.slice(0, 1)), values.state);

  const state = await openState(location, { clock: systemClock, purpose: 'admin' });
  try {
    const instances = await action.run(state, { job: values.job, ids: rest.slice(1) }, values.discard);
    const text = instances.map(action.describe).join('\n') || action.whenNone;
    process.stdout.write(`${values.json ? JSON.stringify(instances, null, 2) : text}\n`);
    return 0;
  } finally {
    await state.close();
  }
}

function headline(instance: BatchInstanceReport): string {
  const { createdAt, job, id, status, total, successful, failed, unprocessed } = instance;
  const counts = `${counted(total, 'record')}: ${successful} successful, ${failed} failed, ${unprocessed} unprocessed`;
  return asPlainText([createdAt, job, id, status, counts].join('  '));
}

function details(instance: BatchInstanceReport): string {
  const { steps, retryOf, error, resumable, elapsedMs } = instance;
  const lines = [
    `ran for ${(elapsedMs / 1000).toFixed(1)} s`,
    ...steps.map(
      ({ name, successful, failed }) => `step ${name}: ${successful} successful, ${failed} failed`,
    ),
  ];
  if (retryOf) lines.push(`retries failed records of ${retryOf}`);
  if (error) lines.push(`${error.type}: ${error.message}`);
  if (resumable) lines.push('"hinny batch resume" goes on with it');
  return [headline(instance), ...lines.map((line) => `  ${asPlainText(line)}`)].join('\n');
}
