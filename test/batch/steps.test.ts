import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkTestApp, startTestApp } from '../support/app.ts';
import { ascending, failedItems, failWhen, jobFlow, note, range, seen, step } from './support.ts';

async function runJob(flow: string, input) {
  const { app, logs } = await startTestApp(flow);
  const outcome = await app.trigger('main', Array.isArray(input) ? { payload: input } : input);
  await app.idle();
  const failed = await failedItems(app.runtime.state);
  await app.stop();
  return { outcome, logs, failed, result: seen(logs, 'result')[0] };
}

describe('steps', () => {
  test('records carry their payload and own variables, and on-complete sees those from before', async () => {
    const { logs, result, outcome } = await runJob(
      jobFlow(
        step(
          'a',
          '<set-variable variableName="v" value="#[vars.v + payload]"/><set-payload value="#[payload * 2]"/>',
        ) + step('b', note('b', '[payload, vars.v, attributes, vars.batchJobInstanceId]')),
        `jobInstanceId="#['run-' ++ sizeOf(payload)]"`,
        { before: '<set-variable variableName="v" value="#[10]"/>', onComplete: note('vars', 'vars') },
      ),
      [1, 2],
    );
    expect(seen(logs, 'b')).toEqual([
      [2, 11, null, 'run-2'],
      [4, 12, null, 'run-2'],
    ]);
    expect(seen(logs, 'vars')).toEqual([{ v: 10, batchJobInstanceId: 'run-2' }]);
    expect(outcome.payload).toMatchObject({ id: 'run-2', status: 'EXECUTING', recordCount: 2 });
    expect(result).toMatchObject({
      batchJobInstanceId: 'run-2',
      totalRecords: 2,
      loadedRecords: 2,
      processedRecords: 2,
      successfulRecords: 2,
      failedRecords: 0,
      failedOnLoadingPhase: false,
      loadingPhaseException: null,
      batchStepResults: { b: { receivedRecords: 2, successfulRecords: 2, failedRecords: 0 } },
    });
  });

  test('policies and expressions choose the records, and a failed one stays as it entered', async () => {
    const { logs, result, failed } = await runJob(
      jobFlow(
        step(
          'a',
          `<set-payload value="#[payload * 10]"/>${failWhen('payload == 20')}`,
          'acceptExpression="#[payload != 4]"',
        ) +
          step('sound', note('sound')) +
          step(
            'bad',
            note('bad', '[payload, Batch::isFailedRecord(), Batch::getStepExceptions().a.message]'),
            'acceptPolicy="ONLY_FAILURES"',
          ) +
          step('all', note('all'), 'acceptPolicy="ALL"'),
        'maxFailedRecords="-1"',
      ),
      [1, 2, 3, 4],
    );
    expect(seen(logs, 'sound')).toEqual([10, 30, 4]);
    expect(seen(logs, 'bad')).toEqual([[2, true, 'no good']]);
    expect(seen(logs, 'all')).toEqual([10, 2, 30, 4]);
    expect(result).toMatchObject({ successfulRecords: 3, failedRecords: 1 });
    expect(failed).toMatchObject([{ kind: 'record', label: '#2', step: 'a', error: { type: 'APP:BAD' } }]);
  });

  test('an accept expression that throws fails the record, and the error is logged once', async () => {
    const flow = jobFlow(step('a', '', 'acceptExpression="#[1 / payload > 0]"'), 'maxFailedRecords="2"');
    const { result, logs } = await runJob(flow, [0, 1, 0]);
    expect(result).toMatchObject({ successfulRecords: 1, failedRecords: 2 });
    expect(logs.filter((line) => line.includes('failed in step'))).toHaveLength(1);
  });

  test('by default the first failure stops the job, and later steps do not run', async () => {
    const steps =
      step('a', failWhen('payload == 5')) + step('bad', note('bad'), 'acceptPolicy="ONLY_FAILURES"');
    const { result, logs } = await runJob(jobFlow(steps), range(1, 5000));
    expect(result).toMatchObject({ totalRecords: 5000, failedRecords: 1, successfulRecords: 99 });
    expect(seen(logs, 'bad')).toEqual([]);
  });

  test('a block goes on to the next step while others are still in the first', async () => {
    const { logs } = await runJob(
      jobFlow(step('a', note('a')) + step('b', note('b')), 'blockSize="2" maxConcurrency="1"'),
      [1, 2, 3],
    );
    expect(logs.filter((line) => /^[ab] /.test(line))).toEqual(['a 1', 'a 2', 'b 1', 'b 2', 'a 3', 'b 3']);
  });

  test('an empty input completes, and a target keeps the payload', async () => {
    const { result, outcome } = await runJob(jobFlow(step('a', ''), 'target="job"'), []);
    expect(result.totalRecords).toBe(0);
    expect(outcome.payload).toEqual([]);
  });

  test('large variables reach the steps whole', async () => {
    const before = `<set-variable variableName="list" value="#[output application/java --- (1 to 30000) map {n: $}]"/>
      <set-variable variableName="csv" value="#[output application/csv --- (1 to 200000) map {n: $}]"/>`;
    const flow = jobFlow(step('a', note('a', '[vars.list[-1].n, sizeOf(vars.csv)]')), '', { before });
    expect(seen((await runJob(flow, [1])).logs, 'a')).toEqual([[30000, 200000]]);
  });
});

describe('input', () => {
  test.each([
    ['application/json', '[{"n": 1}, {"n": 2}]', 'payload.n'],
    ['application/csv', 'n\n1\n2\n', 'payload.n as Number'],
    ['application/xml', '<all><one><n>1</n></one><one><n>2</n></one></all>', 'payload.one.n as Number'],
  ])('%s is split into records', async (mimeType, payload, selector) => {
    const { logs } = await runJob(jobFlow(step('a', note('a', selector))), { payload, mimeType });
    expect(seen(logs, 'a')).toEqual([1, 2]);
  });

  test.each([['text'], [null], [{ a: 1 }]])('%j is not a collection', async (payload) => {
    await expect(runJob(jobFlow(step('a', '')), { payload })).rejects.toThrow(/needs an Array of records/);
  });
});

describe('aggregators', () => {
  const aggregator = (attributes: string, body: string) =>
    `<batch:aggregator ${attributes}>${body}</batch:aggregator>`;

  test('groups are independent of blocks, and do not replace the records', async () => {
    const steps =
      step('a', aggregator('size="4"', `${note('group')}<set-payload value="x"/>`)) + step('b', note('b'));
    const { logs } = await runJob(jobFlow(steps, 'blockSize="3" maxConcurrency="1"'), range(1, 10));
    expect(seen(logs, 'group')).toEqual([range(1, 4), range(5, 8), [9, 10]]);
    expect(seen(logs, 'b')).toEqual(range(1, 10));
  });

  test('an error fails the whole group', async () => {
    const steps =
      step(
        'a',
        `<set-payload value="#[-payload]"/>${aggregator('size="2"', failWhen('payload contains -3'))}`,
      ) + step('bad', note('bad'), 'acceptPolicy="ONLY_FAILURES"');
    const { logs, result } = await runJob(jobFlow(steps, 'maxFailedRecords="-1"'), range(1, 5));
    expect(seen(logs, 'bad')).toEqual([-3, -4]);
    expect(result).toMatchObject({ successfulRecords: 3, failedRecords: 2 });
  });

  test('streaming gives all the records in order, and holds the next step back', async () => {
    const steps =
      step('a', aggregator('streaming="true"', note('group')), 'acceptExpression="#[isEven(payload)]"') +
      step('b', note('b'));
    const { logs, result } = await runJob(jobFlow(steps), range(1, 5000));
    expect(seen(logs, 'group')).toEqual([range(1, 2500).map((n) => n * 2)]);
    expect(logs[0]).toMatch(/^group/);
    expect(ascending(seen(logs, 'b'))).toEqual(range(1, 5000));
    expect(result.successfulRecords).toBe(5000);
  });

  test.each([
    ['preserveMimeTypes="true"', 'payload map $.n'],
    ['', "payload map read($, 'application/json').n"],
  ])('JSON records with %j', async (attribute, selector) => {
    const flow = jobFlow(step('a', aggregator(`size="5" ${attribute}`, note('group', selector))));
    const { logs } = await runJob(flow, { payload: '[{"n": 1}, {"n": 2}]', mimeType: 'application/json' });
    expect(seen(logs, 'group')).toEqual([[1, 2]]);
  });

  test('any job takes each record through each step that accepts it exactly once', async () => {
    const stepPlan = fc.record({
      policy: fc.constantFrom('NO_FAILURES', 'ONLY_FAILURES', 'ALL'),
      takes: fc.integer({ min: 1, max: 5 }),
      fails: fc.integer({ min: 2, max: 20 }),
      group: fc.oneof(fc.constantFrom(undefined, 'streaming'), fc.integer({ min: 1, max: 25 })),
    });
    const sizes = fc.record({
      total: fc.integer({ min: 0, max: 120 }),
      block: fc.integer({ min: 1, max: 15 }),
      concurrency: fc.integer({ min: 1, max: 4 }),
    });
    const property = fc.asyncProperty(
      fc.array(stepPlan, { minLength: 1, maxLength: 4 }),
      sizes,
      async (plans, size) => {
        const steps = plans.map(({ policy, takes, fails, group }, index) => {
          const attribute = group === 'streaming' ? 'streaming="true"' : `size="${group}"`;
          const body =
            note(`s${index}`) +
            failWhen(`(payload mod ${fails}) == 0`) +
            (group ? aggregator(attribute, note(`g${index}`)) : '');
          return step(
            `s${index}`,
            body,
            `acceptPolicy="${policy}" acceptExpression="#[(payload mod ${takes}) == 0]"`,
          );
        });
        const attributes = `maxFailedRecords="-1" blockSize="${size.block}" maxConcurrency="${size.concurrency}"`;
        const { logs, result, failed } = await runJob(
          jobFlow(steps.join(''), attributes),
          range(1, size.total),
        );

        const bad = new Set();
        for (const [index, { policy, takes, fails, group }] of plans.entries()) {
          const taken = range(1, size.total).filter(
            (n) => n % takes === 0 && (policy === 'ALL' || bad.has(n) === (policy === 'ONLY_FAILURES')),
          );
          expect(ascending(seen(logs, `s${index}`))).toEqual(taken);
          const groups = seen(logs, `g${index}`);
          expect(ascending(groups.flat())).toEqual(group ? taken.filter((n) => n % fails !== 0) : []);
          for (const { length } of groups.slice(0, -1)) expect(length).toBe(group);
          for (const n of taken) if (n % fails === 0) bad.add(n);
        }
        expect(result).toMatchObject({ failedRecords: bad.size, successfulRecords: size.total - bad.size });
        expect(failed).toHaveLength(bad.size);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 60 });
  }, 60_000);
});

test.each([
  [jobFlow(''), /needs a <batch:step>/],
  [jobFlow(step('a', '') + step('a', '')), /Two steps are named "a"/],
  [jobFlow(step('a', '<batch:aggregator/>')), /either "size" or streaming/],
  [jobFlow(step('a', '<batch:aggregator size="2" streaming="true"/>')), /not both/],
  [jobFlow(step('a', '<batch:aggregator size="2"/><logger/>')), /run before it, on each record/],
  [jobFlow(step('a', '')) + jobFlow(step('a', '')).replace('"main"', '"other"'), /Two batch jobs/],
])('check finds what is wrong with a job (%#)', async (body, message) => {
  const { diagnostics } = await checkTestApp(body);
  expect(diagnostics.map((diagnostic) => diagnostic.message).join()).toMatch(message);
});
