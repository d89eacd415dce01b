import { parseArgs } from 'node:util';
import { readStatus, type StatusReport } from '../app/state-actions/status.ts';
import { onlyApp } from './app-options.ts';
import { maskedMark, printResult, STATE_OPTIONS, withAppState } from './state-command.ts';
import { table } from './table.ts';
import { counted, grouped } from './wording.ts';

export async function status(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: STATE_OPTIONS, allowPositionals: true });
  const found = await withAppState(onlyApp(positionals), values.state, readStatus);
  const report = { ...found, watermarks: found.watermarks.map(maskedMark) };
  return printResult(values.json, report, () => [headline(report), ...sections(report)].join('\n\n'));
}

function headline({ running, nodes, failed }: StatusReport): string {
  const life = running ? `Running on ${counted(nodes.length, 'node')}` : 'Not running';
  const failures = failed.total === 0 ? 'no failed items' : counted(failed.total, 'failed item');
  const retries = failed.retrying === 0 ? '' : ` (${grouped(failed.retrying)} queued for a retry)`;
  return `${life}, with ${failures}${retries}`;
}

function sections({ nodes, watermarks, batches, failed, queues, stores }: StatusReport): string[] {
  return [
    ...section(['NODE', 'PID', 'SINCE', 'SCHEDULES'], nodes, (node) => [
      node.host,
      node.pid,
      node.startedAt,
      node.schedules.join(', ') || undefined,
    ]),
    ...section(['WATERMARK', 'FLOW', 'VALUE', 'MOVED AT'], watermarks, (mark) => [
      mark.name,
      mark.flow,
      mark.value ?? (mark.ledgerEntries ? `(a ledger of ${grouped(mark.ledgerEntries)})` : undefined),
      mark.updatedAt,
    ]),
    ...section(
      ['BATCH JOB', 'CREATED', 'STATUS', 'SUCCESSFUL', 'FAILED', 'UNPROCESSED'],
      batches,
      (batch) => [
        batch.job,
        batch.createdAt,
        batch.status,
        ...[batch.successful, batch.failed, batch.unprocessed].map(grouped),
      ],
    ),
    ...section(['FAILED IN', 'ERROR', 'ITEMS', 'LATEST'], failed.groups, (group) => [
      group.place,
      group.type,
      grouped(group.count),
      group.lastFailedAt,
    ]),
    ...section(['QUEUE', 'DEPTH'], queues, ({ name, depth }) => [name, grouped(depth)]),
    ...section(['OBJECT STORE', 'ENTRIES'], stores, ({ name, entries }) => [name, grouped(entries)]),
  ];
}

/** A table, or nothing if it would be empty. */
function section<Item>(headings: string[], items: readonly Item[], row: (item: Item) => unknown[]): string[] {
  return items.length === 0 ? [] : [table(headings, items.map(row))];
}
