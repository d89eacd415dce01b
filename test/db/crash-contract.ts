import { beforeEach, expect, test, vi } from 'vitest';
import { hinny, loadFolder, projectFolder, spawnHinny } from '../support/app.ts';
import { column, config, createTable, operation, series, type TestDatabase } from './support.ts';

const ROWS = 400;
const OFTEN = '<scheduling-strategy><fixed-frequency frequency="20"/></scheduling-strategy>';
const COPY = operation('insert', 'INSERT INTO copies (n) VALUES (:n)', '{n: payload.n}');
const LISTENER = `<db:listener config-ref="db" table="items" watermarkColumn="n">${OFTEN}</db:listener>`;
const NEWER = `<scheduler>${OFTEN}</scheduler>
  <os:retrieve key="mark" target="mark"><os:default-value>#[0]</os:default-value></os:retrieve>
  ${operation('select', 'SELECT n FROM items WHERE n > :mark ORDER BY n', '{mark: vars.mark}')}`;
const STORE =
  '<os:store key="mark" failOnNullValue="false"><os:value>#[max(payload.n default [])]</os:value></os:store>';
const JOB = `<batch:job jobName="job" blockSize="10" maxConcurrency="2"><batch:process-records>
  <batch:step name="copy">${COPY}</batch:step></batch:process-records></batch:job>`;

/** Waits for good, if the run is started with `-D stall=yes` and the condition holds. */
const stallWhen = (condition: string) => `<until-successful millisBetweenRetries="600000">
  <validation:is-false expression="#[p('stall') == 'yes' and ${condition}]"/></until-successful>`;

/** Marks, and the work behind them, when the process is killed or the target fails. */
export function crashContract(open: () => TestDatabase) {
  let db: TestDatabase;
  const project = (flow: string) => projectFolder(`${config(db.url)}<flow name="sync">${flow}</flow>`);
  const runOnce = async (folder: string) =>
    (await loadFolder(folder, { properties: { stall: 'no' } })).app.runOnce();

  async function copies() {
    const copied = await column(db, 'SELECT n FROM copies');
    const distinct = new Set(copied).size;
    return { distinct, repeats: copied.length - distinct };
  }

  async function killWhenStalled(folder: string) {
    const { child, output, exited } = spawnHinny(['run', folder, '-D', 'stall=yes']);
    await vi.waitFor(() => expect(output.stdout).toContain('Attempt 1 failed'), 30_000);
    child.kill('SIGKILL');
    await exited;
  }

  beforeEach(async () => {
    db = open();
    await createTable(db, 'items', 'n INT PRIMARY KEY');
    await createTable(db, 'copies', 'n INT');
    await db.sql(`INSERT INTO items (n) SELECT n FROM (${series(db, ROWS)}) s`);
  });

  test('a kill between a write and its checkpoint loses no row, and repeats only those in flight', async () => {
    const folder = project(
      `${LISTENER}<set-variable variableName="n" value="#[payload.n]"/>${COPY}${stallWhen('vars.n == 100')}`,
    );
    await killWhenStalled(folder);
    await runOnce(folder);
    const { distinct, repeats } = await copies();
    expect([distinct, repeats >= 1, repeats <= 16]).toEqual([ROWS, true, true]);
  }, 60_000);

  test('a kill between removing a mark and storing it leaves the old mark', async () => {
    const replace = `<choice><when expression="#[vars.mark > 0]"><os:remove key="mark"/></when></choice>${stallWhen('true')}${STORE}`;
    const folder = project(`${NEWER}${replace}<foreach>${COPY}</foreach>`);
    await runOnce(folder);
    await db.sql(`INSERT INTO items (n) VALUES (${ROWS + 1})`);
    await killWhenStalled(folder);
    await runOnce(folder);
    expect(await copies()).toEqual({ distinct: ROWS + 1, repeats: 0 });
  }, 60_000);

  test('a mark that is stored ahead of a job that stops leaves every row within reach', async () => {
    await createTable(db, 'copies', 'n INT CHECK (n <> 5)');
    const folder = project(NEWER + STORE + JOB);
    expect((await runOnce(folder)).failedItems).toBe(1);
    expect((await copies()).distinct).toBeLessThan(ROWS - 1);
    await hinny(['batch', 'resume', folder]);
    await runOnce(folder);
    expect(await copies()).toEqual({ distinct: ROWS - 1, repeats: 0 });
  }, 60_000);

  test('runs that outlast the schedule copy each row once', async () => {
    const { app, logs } = await loadFolder(
      project(`${NEWER}<foreach>${COPY}</foreach>${STORE}<logger message="ran"/>`),
    );
    await app.start();
    await vi.waitFor(() => expect(logs.length).toBeGreaterThan(3), 30_000);
    await app.stop();
    expect(await copies()).toEqual({ distinct: ROWS, repeats: 0 });
  }, 60_000);

  test('a write that fails is in the log, even if a handler swallows it', async () => {
    await createTable(db, 'copies', 'n INT CHECK (n <> 5)');
    const folder = project(`${LISTENER}${COPY}<error-handler><on-error-continue/></error-handler>`);
    const { app, logs } = await loadFolder(folder);
    expect((await app.runOnce()).failedItems).toBe(0);
    expect(logs).toEqual([expect.stringContaining('DB:QUERY_EXECUTION')]);
  }, 60_000);

  test('a group with one bad row is written not at all, and once after a retry', async () => {
    await createTable(db, 'copies', 'n INT CHECK (n <> 5)');
    const bulk = operation('bulk-insert', 'INSERT INTO copies (n) VALUES (:n)');
    const job = JOB.replace(COPY, `<batch:aggregator size="50">${bulk}</batch:aggregator>`);
    const folder = project(NEWER + STORE + job.replace('jobName', 'maxFailedRecords="-1" jobName'));
    expect((await runOnce(folder)).failedItems).toBe(50);
    await db.sql(
      'CREATE TABLE kept AS SELECT n FROM copies; DROP TABLE copies; ALTER TABLE kept RENAME TO copies',
    );
    await hinny(['failed', 'retry', folder, '--all']);
    await runOnce(folder);
    expect(await copies()).toEqual({ distinct: ROWS, repeats: 0 });
  }, 60_000);
}
