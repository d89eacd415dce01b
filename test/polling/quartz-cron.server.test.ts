import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { cronSchedule } from '../../src/polling/cron.ts';
import { parseCron } from '../../src/polling/cron-expression.ts';
import { findZone } from '../../src/values/zone.ts';

const vectors = readFileSync('../shared/conformance/quartz-cron.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

it.each(vectors)('$id $expression', ({ expression, zone, from, next, error }) => {
  if (error) return expect(() => parseCron(expression)).toThrow(/not a Quartz cron expression/);
  const schedule = cronSchedule(parseCron(expression), findZone(zone));
  const times = [];
  for (let due = schedule.first(Date.parse(from)); due && times.length < 5; due = schedule.next(due, due)) {
    times.push(due);
  }
  expect(times).toEqual(next.map(Date.parse));
});
