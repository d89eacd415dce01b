import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { MASKING_BY_NAME } from '../app/masking/data-masking.ts';
import {
  dropFailed,
  type ListedFailure,
  listFailed,
  payloadOfFailed,
  retryFailed,
  type ShownFailure,
  showFailed,
  withMaskedSummary,
} from '../app/state-actions/failed.ts';
import { placeOfFailure } from '../app/state-actions/status.ts';
import type { StateStore } from '../state/store.ts';
import { asPlainText } from './log-printer.ts';
import { printResult, requestOf, STATE_OPTIONS, withAppState } from './state-command.ts';
import { shown, table } from './table.ts';
import { UsageError } from './usage-error.ts';
import { counted } from './wording.ts';

const OPTIONS = {
  ...STATE_OPTIONS,
  all: { type: 'boolean' },
  flow: { type: 'string' },
  payload: { type: 'boolean' },
} as const;

const FORMS = { list: '[ID…]', show: '[ID…]', retry: '[ID…]', drop: '[ID…]' };

export async function failed(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const { action, app, operands: ids } = requestOf(positionals, FORMS);
  if (ids.length > 0 && values.all) throw new UsageError('Give ids or --all, not both');
  if (action !== 'list' && ids.length === 0 && !values.all) {
    throw new UsageError('Name the items by id, or give --all');
  }
  if (values.payload && (action !== 'show' || ids.length !== 1)) {
    throw new UsageError('--payload goes with show, and one id');
  }
  const selection = { ids, flow: values.flow };

  return withAppState(app, values.state, async (state) => {
    if (values.payload) return printPayload(state, ids[0]!);
    if (action === 'retry') {
      const queued = await retryFailed(state, selection);
      const when = 'now if the app is running, or else at its next run';
      return printResult(
        values.json,
        { queued },
        () => `${counted(queued.length, 'item')} will be retried: ${when}`,
      );
    }
    if (action === 'drop') {
      const dropped = await dropFailed(state, selection);
      return printResult(values.json, { dropped }, () => `Dropped ${counted(dropped.length, 'item')}`);
    }
    const items = (await listFailed(state, selection)).map((item) =>
      withMaskedSummary(item, MASKING_BY_NAME),
    );
    if (action === 'list' || items.length === 0) return printResult(values.json, items, () => listing(items));
    const whole: ShownFailure[] = [];
    for (const item of items) whole.push(await showFailed(state, item));
    return printResult(values.json, whole, () => whole.map(details).join('\n\n'));
  });
}

async function printPayload(state: StateStore, id: string): Promise<number> {
  const chunks = (await payloadOfFailed(state, id)).chunks();
  await pipeline(Readable.from(chunks), process.stdout, { end: false });
  return 0;
}

function listing(items: readonly ListedFailure[]): string {
  if (items.length === 0) return 'No failed items';
  const rows = items.map((item) => [
    item.id,
    item.failedAt,
    placeOfFailure(item),
    item.retrying ? `${item.kind} (retrying)` : item.kind,
    item.label,
    `${item.error.type}: ${item.error.message}`,
  ]);
  return `${table(['ID', 'FAILED AT', 'FLOW', 'KIND', 'ITEM', 'ERROR'], rows)}\n\n${counted(items.length, 'failed item')}`;
}

function details(item: ShownFailure): string {
  const { type, message, location } = item.error;
  const facts = {
    id: item.id,
    item: [item.kind, item.label, item.retrying && '(retrying)'].filter(Boolean).join(' '),
    flow: item.flow,
    batch: item.job && `${item.job}, step ${item.step}, instance ${item.instance}`,
    'failed at': item.failedAt,
    error: `${type}: ${message}`,
    place: location && `${location.file}:${location.line}`,
    attributes: item.attributes ?? undefined,
    variables: Object.keys(item.vars ?? {}).length > 0 ? item.vars : undefined,
    type: item.mimeType,
    payload: item.payload,
  };
  return Object.entries(facts)
    .filter(([, value]) => value !== undefined)
    .map(
      ([label, value]) => `${label.padEnd(12)}${asPlainText(shown(value)).replaceAll('\n', '\n'.padEnd(11))}`,
    )
    .join('\n');
}
