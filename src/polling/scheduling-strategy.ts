import type { ZoneId } from '@js-joda/core';
import type { BuildContext } from '../engine/spec/context.ts';
import { defineElement, type ElementSpec } from '../engine/spec/element.ts';
import { optional, required, requiredChild, withDefault } from '../engine/spec/fields.ts';
import { integerFrom, timeUnit, type ValueType } from '../engine/spec/types.ts';
import { DataError } from '../values/data-error.ts';
import { findZone, systemZone } from '../values/zone.ts';
import { cronSchedule } from './cron.ts';
import { type CronExpression, parseCron } from './cron-expression.ts';
import { fixedRate, type Schedule } from './schedule.ts';

export const cronExpression: ValueType<CronExpression> = {
  label: 'Quartz cron expression',
  standIn: '0 0 0 * * ?',
  parse: parseCron,
};

export const timeZone: ValueType<ZoneId> = {
  label: 'time zone',
  standIn: 'UTC',
  parse(id) {
    const zone = id.trim() === '' ? systemZone() : findZone(id.trim());
    if (zone) return zone;
    throw new DataError(
      `"${id}" is not a time zone. Use a name such as Europe/Paris, or an offset such as GMT+2.`,
    );
  },
};

/** With no zone, it follows the machine's. */
export function scheduleOfCron(
  cron: CronExpression,
  zone: ZoneId | undefined,
  context: BuildContext,
): Schedule {
  const schedule = cronSchedule(cron, zone ?? systemZone());
  if (schedule.first(context.runtime.clock.now()) === undefined) {
    context.warn('never-fires', 'This cron expression names no time in the future. Check its day and year.');
  }
  return schedule;
}

export function cronElement(name: string): ElementSpec<Schedule> {
  return defineElement({
    name,
    summary: 'Ticks at the times that a Quartz cron expression names.',
    fields: { expression: required(cronExpression), timeZone: optional(timeZone) },
    create: ({ expression, timeZone }, context) => scheduleOfCron(expression, timeZone, context),
  });
}

const fixedFrequency = defineElement({
  name: 'fixed-frequency',
  summary: 'Ticks at a fixed rate, from start to start.',
  fields: {
    frequency: withDefault(integerFrom(1), '1000'),
    startDelay: withDefault(integerFrom(0), '0'),
    timeUnit: withDefault(timeUnit, 'MILLISECONDS'),
  },
  create: ({ frequency, startDelay, timeUnit }) => fixedRate(frequency * timeUnit, startDelay * timeUnit),
});

/** For `requiredChild(SCHEDULING_STRATEGY)`, in a scheduler or a polling source. */
export const SCHEDULING_STRATEGY: ElementSpec<Schedule> = defineElement({
  name: 'scheduling-strategy',
  summary: 'When a scheduler or a polling source runs.',
  fields: { schedule: requiredChild([fixedFrequency, cronElement('cron')]) },
  create: ({ schedule }) => schedule,
});
