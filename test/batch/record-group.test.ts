import { expect, test } from 'vitest';
import { CoreErrors } from '../../src/engine/error-type.ts';
import { failRecordsBehind, groupBehind } from '../../src/engine/failed/record-group.ts';
import { MuleError } from '../../src/engine/mule-error.ts';
import { itemsOf } from '../../src/values/sequence.ts';
import { startTestApp } from '../support/app.ts';
import { failedItems, jobFlow, note, range, seen, step } from './support.ts';

/** Stands in for a bulk operation whose server refuses multiples of four. */
function bulkOperation(event) {
  const items = itemsOf(event.payload);
  const group = groupBehind(event, items.length);
  const rejected = new Map();
  for (const [position, item] of items.entries()) {
    const number = typeof item === 'number' ? item : Number(/\d+/.exec(item.get('name'))[0]);
    if (number % 4 !== 0) continue;
    const error = new MuleError(CoreErrors.VALIDATION, `refused ${number}`);
    if (!group) throw error;
    rejected.set(position, error);
  }
  if (rejected.size > 0) failRecordsBehind(group, event.payload, rejected);
}

async function run(attributes: string, before = '') {
  const aggregator = `<batch:aggregator ${attributes}>${before}<logger category="bulk"/></batch:aggregator>`;
  const { app, logs } = await startTestApp(
    jobFlow(step('a', aggregator) + step('b', note('b')), 'maxFailedRecords="-1" blockSize="2"'),
    {
      interceptors: [(processor, site) => (site.attributes.category === 'bulk' ? bulkOperation : processor)],
    },
  );
  await app.trigger('main', { payload: range(1, 9) });
  await app.idle();
  const failed = (await failedItems(app.runtime.state)).map(
    ({ label, error }) => `${label} ${error.message}`,
  );
  return { passed: seen(logs, 'b').sort(), failed: failed.sort() };
}

test.each(['size="3"', 'streaming="true"'])(
  'an operation fails single records of a group with %s',
  async (attributes) => {
    expect(await run(attributes)).toEqual({
      passed: [1, 2, 3, 5, 6, 7, 9],
      failed: ['#4 refused 4', '#8 refused 8'],
    });
  },
);

test('once the items are no longer one for each record, a failure is that of the whole group', async () => {
  const { passed, failed } = await run('size="9"', '<set-payload value="#[payload filter $ > 1]"/>');
  expect(passed).toEqual([]);
  expect(failed).toHaveLength(9);
});

test.each([
  'payload orderBy -$',
  'payload map {name: "Account " ++ $, kind: "new"}',
  '(payload orderBy -$) map {name: "Account " ++ $, kind: "new"}',
  '(payload filter $ > 2) ++ (payload filter $ <= 2)',
])('a rejected item is traced to its record after %s', async (script) => {
  const escaped = script.replaceAll('"', "'").replaceAll('<', '&lt;');
  expect(await run('size="9"', `<set-payload value="#[${escaped}]"/>`)).toEqual({
    passed: [1, 2, 3, 5, 6, 7, 9],
    failed: ['#4 refused 4', '#8 refused 8'],
  });
});

test('an item that has nothing in common with any record fails the whole group', async () => {
  const { passed } = await run('size="9"', '<set-payload value="#[(payload orderBy -$) map $ + 100]"/>');
  expect(passed).toEqual([]);
});
