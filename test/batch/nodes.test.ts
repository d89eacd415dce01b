import { expect, onTestFinished, test, vi } from 'vitest';
import { App } from '../../src/app/app.ts';
import { loadFolder, projectFolder } from '../support/app.ts';
import { ascending, failWhen, jobFlow, note, range, seen, stateOf, step } from './support.ts';

/** Two apps that have nothing in common but one store, as the nodes of a cluster do. */
async function twoNodes(flow: string) {
  const folder = projectFolder(flow, { files: { 'slow.txt': 'x' } });
  const state = await stateOf(folder);
  const nodes = [];
  for (const { app: loaded, logs } of [await loadFolder(folder), await loadFolder(folder)]) {
    const app = new App(loaded.runtime, loaded.project, async () => state);
    onTestFinished(async () => void (await app.stop()));
    await app.start();
    nodes.push({ app, logs });
  }
  return nodes;
}

const PAUSE = `<until-successful maxRetries="1" millisBetweenRetries="50"><raise-error type="APP:WAIT"/></until-successful>`;
const SLOW = `<try>${PAUSE}<error-handler><on-error-continue logException="false"/></error-handler></try>`;

test('blocks spread over the nodes, and one of them runs the stream and on-complete', async () => {
  const steps =
    step('a', `${SLOW}${note('a')}<batch:aggregator size="3">${note('group')}</batch:aggregator>`) +
    step('b', `<batch:aggregator streaming="true">${note('stream')}</batch:aggregator>`);
  const nodes = await twoNodes(jobFlow(steps, 'blockSize="1" maxConcurrency="1"'));
  const all = (tag: string) => nodes.flatMap(({ logs }) => seen(logs, tag));
  await nodes[0].app.trigger('main', { payload: range(1, 50) });
  await vi.waitFor(() => expect(all('result')).not.toEqual([]), 20_000);
  await Promise.all(nodes.map(({ app }) => app.idle()));

  for (const { logs } of nodes) expect(seen(logs, 'a')).not.toEqual([]);
  expect(ascending(all('group').flat())).toEqual(range(1, 50));
  expect(all('stream')).toEqual([range(1, 50)]);
  expect(all('result')).toMatchObject([{ successfulRecords: 50 }]);
});

test('a failure on one node stops the others before on-complete counts', async () => {
  const nodes = await twoNodes(
    jobFlow(step('a', SLOW + failWhen('payload == 40') + note('a')), 'blockSize="1" maxConcurrency="1"'),
  );
  const all = (tag: string) => nodes.flatMap(({ logs }) => seen(logs, tag));
  await nodes[0].app.trigger('main', { payload: range(1, 500) });
  await vi.waitFor(() => expect(all('result')).not.toEqual([]), 20_000);
  await Promise.all(nodes.map(({ app }) => app.idle()));

  expect(all('a').length).toBeLessThan(499);
  expect(all('result')).toMatchObject([{ successfulRecords: all('a').length, failedRecords: 1 }]);
});
