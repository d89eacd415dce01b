import { parseArgs } from 'node:util';
import { copyBetween } from '../app/state-actions/copy.ts';
import { printResult } from './state-command.ts';
import { UsageError } from './usage-error.ts';

const OPTIONS = { app: { type: 'string' }, json: { type: 'boolean' } } as const;

export async function state(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [action, from, to, ...rest] = positionals;
  if (action !== 'copy' || !from || !to || rest.length > 0) throw new UsageError('Write it as: copy FROM TO');
  const report = await copyBetween(from, to, values.app);
  const { app, entries, counters, queueItems } = report;
  const subject = app === undefined ? 'the state' : `the state of "${app}"`;
  const tally = `Entries: ${entries}. Counters: ${counters}. Queue items: ${queueItems}`;
  return printResult(values.json, report, () => `Copied ${subject}. ${tally}`);
}
