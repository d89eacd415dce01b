import { parseArgs } from 'node:util';
import { declaredMarks } from '../app/state-actions/declared-marks.ts';
import { moveFlowState } from '../app/state-actions/rename-flow.ts';
import {
  findMark,
  listWatermarks,
  resetWatermark,
  setWatermark,
  type WatermarkReport,
} from '../app/state-actions/watermarks.ts';
import { maskedMark, printResult, requestOf, STATE_OPTIONS, withAppState } from './state-command.ts';
import { table } from './table.ts';
import { counted } from './wording.ts';

const OPTIONS = { ...STATE_OPTIONS, store: { type: 'string' } } as const;
const FORMS = { list: '', set: 'NAME VALUE', reset: 'NAME', move: 'OLD_FLOW NEW_FLOW' };

export async function watermark(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const { action, app, operands } = requestOf(positionals, FORMS);
  const [name = '', value = ''] = operands;

  if (action === 'move') {
    await withAppState(app, values.state, (state) => moveFlowState(state, name, value), 'alone');
    return printResult(
      values.json,
      { from: name, to: value },
      () => `"${value}" goes on where "${name}" left off`,
    );
  }
  return withAppState(app, values.state, async (state) => {
    if (action === 'list') {
      const marks = (await listWatermarks(state)).map(maskedMark);
      return printResult(values.json, marks, () => listing(marks));
    }
    const place = await findMark(state, { name, store: values.store }, () => declaredMarks(app));
    if (action === 'set') {
      const mark = await setWatermark(state, place, value);
      return printResult(values.json, mark, () => listing([mark]));
    }
    await resetWatermark(state, place);
    return printResult(
      values.json,
      { reset: place.name },
      () => `"${place.name}" starts from the beginning at its next poll`,
    );
  });
}

function listing(marks: readonly WatermarkReport[]): string {
  if (marks.length === 0) return 'No watermarks';
  const rows = marks.map(({ name, flow, store, subject, value, ledgerEntries = 0, updatedAt }) => [
    name,
    value ?? `${counted(ledgerEntries, 'item')} seen`,
    flow,
    store === undefined ? subject : `object store ${store}`,
    updatedAt,
  ]);
  return table(['NAME', 'VALUE', 'FLOW', 'OF', 'UPDATED'], rows);
}
