import { parseArgs } from 'node:util';
import { MASKING_BY_NAME } from '../app/masking/data-masking.ts';
import {
  addressOf,
  getEntry,
  listEntries,
  removeEntry,
  type StoreEntry,
  setEntry,
} from '../app/state-actions/stores.ts';
import { MediaType } from '../values/media-type.ts';
import { asPlainText } from './log-printer.ts';
import { printResult, requestOf, STATE_OPTIONS, withAppState } from './state-command.ts';
import { shown, table } from './table.ts';
import { UsageError } from './usage-error.ts';

const OPTIONS = { ...STATE_OPTIONS, store: { type: 'string' }, type: { type: 'string' } } as const;
const FORMS = { list: '', get: 'KEY', set: 'KEY VALUE', remove: 'KEY' };

export async function store(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const { action, app, operands } = requestOf(positionals, FORMS);
  const [key = '', text = ''] = operands;
  if (values.type !== undefined && action !== 'set') throw new UsageError('--type goes with set');
  const mediaType = values.type === undefined ? undefined : MediaType.parse(values.type);

  return withAppState(app, values.state, async (state) => {
    if (action === 'list') {
      const entries = (await listEntries(state, values.store)).map((entry) => ({
        ...entry,
        value: MASKING_BY_NAME.within(entry.value, entry.key, MediaType.parse(entry.mimeType)),
      }));
      return printResult(values.json, entries, () => listing(entries));
    }
    const address = await addressOf(state, key, values.store);
    if (action === 'get') {
      const entry = await getEntry(state, address);
      return printResult(values.json, entry, () =>
        shown(entry.value).split(/\r?\n/).map(asPlainText).join('\n'),
      );
    }
    if (action === 'set') {
      const entry = await setEntry(state, address, text, mediaType);
      return printResult(values.json, entry, () => listing([entry]));
    }
    const removed = await removeEntry(state, address);
    return printResult(
      values.json,
      removed,
      () => `Removed "${key}" from the object store "${address.store}"`,
    );
  });
}

function listing(entries: readonly StoreEntry[]): string {
  if (entries.length === 0) return 'No stored values';
  const rows = entries.map(({ store, key, updatedAt, value }) => [store, key, updatedAt, value]);
  return table(['STORE', 'KEY', 'UPDATED', 'VALUE'], rows);
}
