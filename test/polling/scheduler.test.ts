import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cronSchedule } from '../../src/polling/cron.ts';
import { parseCron } from '../../src/polling/cron-expression.ts';
import { findZone } from '../../src/values/zone.ts';
import { checkTestApp, loadTestApp, startTestApp } from '../support/app.ts';
import { eventually, probe } from './rig.ts';

const scheduled = (strategy, body, attributes = '') =>
  `<flow name="main"><scheduler ${attributes}><scheduling-strategy>${strategy}</scheduling-strategy></scheduler>${body}</flow>`;

it.each([
  ['', false],
  ['disallowConcurrentExecution="false"', true],
])('with "%s", whether slow runs overlap is %s', async (attributes, overlap) => {
  const seen = { runs: 0, running: 0, most: 0 };
  const elements = probe(async () => {
    seen.most = Math.max(seen.most, ++seen.running);
    await setTimeout(60);
    seen.running--;
    seen.runs++;
  });
  const { app } = await startTestApp(scheduled('<fixed-frequency frequency="5"/>', '<probe/>', attributes), {
    elements,
  });
  await eventually(() => expect(seen.runs).toBeGreaterThan(3));
  await app.stop();
  expect([seen.most > 1, seen.running]).toEqual([overlap, 0]);
});

it('fires once under --once, whatever its schedule', async () => {
  const { app, logs } = await loadTestApp(
    scheduled('<cron expression="0 0 3 1 1 ?"/>', '<logger message="tick"/>'),
  );
  expect((await app.runOnce()).ok).toBe(true);
  expect(logs).toEqual(['tick']);
});

it('follows a cron expression', async () => {
  const times = [];
  const elements = probe(() => void times.push(Math.floor(Date.now() / 1000)));
  await startTestApp(scheduled('<cron expression="* * * * * ?" timeZone="Asia/Kolkata"/>', '<probe/>'), {
    elements,
  });
  await eventually(() => expect(times.length).toBeGreaterThan(1));
  expect(times[1]).toBeGreaterThan(times[0]);
});

it('tells listeners of its last run, its next one and its failure', async () => {
  const strategy = '<fixed-frequency frequency="2" startDelay="1" timeUnit="HOURS"/>';
  const { app } = await loadTestApp(
    scheduled(strategy, '<raise-error type="APP:BAD" description="No good"/>'),
  );
  const statuses = [];
  app.events.on('schedule-status', (status) => statuses.push(status));
  const started = Date.now();
  await app.start();
  await app.fire('main');
  const { nextRunAt, lastRunAt, error, phase } = statuses.at(-1);
  expect([Math.round((nextRunAt - started) / 600_000), error.message, phase]).toEqual([
    6,
    'No good',
    'waiting',
  ]);
  expect(lastRunAt).toBeGreaterThanOrEqual(started);
  await app.pause('main');
  await eventually(() => expect(statuses.at(-1)).toMatchObject({ phase: 'stopped', nextRunAt: undefined }));
});

it.each([
  ['<cron expression="*/5 * * * *"/>', /six or seven fields/],
  ['<cron expression="0 0 12 * * *"/>', /must be "\?"/],
  ['<cron expression="0 0 25 * * ?"/>', /"25" is not a valid hour/],
  ['<cron expression="0 0 1 * * ?" timeZone="Mars/Olympus"/>', /not a time zone/],
  ['<cron expression="0 0 0 30 2 ?"/>', /no time in the future/],
  ['<fixed-frequency frequency="0"/>', /whole number from 1/],
])('check reports %s', async (strategy, message) => {
  expect((await checkTestApp(scheduled(strategy, '<logger/>'))).report).toMatch(message);
});

it('gives the next minute that a plain search finds', () => {
  const some = (max, min = 0) => fc.uniqueArray(fc.integer({ min, max }), { minLength: 1, maxLength: 4 });
  const instant = fc.integer({ min: 1_700_000_000, max: 1_900_000_000 });
  const property = fc.property(some(59), some(23), some(7, 1), instant, (minutes, hours, days, seconds) => {
    const schedule = cronSchedule(parseCron(`0 ${minutes} ${hours} ? * ${days}`), findZone('UTC'));
    const time = new Date((Math.floor(seconds / 60) + 1) * 60_000);
    while (
      !(
        minutes.includes(time.getUTCMinutes()) &&
        hours.includes(time.getUTCHours()) &&
        days.includes(time.getUTCDay() + 1)
      )
    ) {
      time.setTime(time.getTime() + 60_000);
    }
    expect(schedule.first(seconds * 1000)).toBe(time.getTime());
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
