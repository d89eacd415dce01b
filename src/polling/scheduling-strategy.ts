import { defineElement, type ElementSpec, type Settings } from '../engine/spec/element.ts';
import { requiredChild, withDefault } from '../engine/spec/fields.ts';
import { integerFrom, timeUnit } from '../engine/spec/types.ts';
import { fixedRate, type Schedule } from './schedule.ts';

const FIXED_FREQUENCY_FIELDS = {
  frequency: withDefault(integerFrom(1), '1000'),
  startDelay: withDefault(integerFrom(0), '0'),
  timeUnit: withDefault(timeUnit, 'MILLISECONDS'),
};

const fixedFrequency = defineElement({
  name: 'fixed-frequency',
  summary: 'Ticks at a fixed rate, from start to start.',
  fields: FIXED_FREQUENCY_FIELDS,
  create: ({ frequency, startDelay, timeUnit }: Settings<typeof FIXED_FREQUENCY_FIELDS>) =>
    fixedRate(frequency * timeUnit, startDelay * timeUnit),
});

/** For `requiredChild(SCHEDULING_STRATEGY)`, in a scheduler or a polling source. */
export const SCHEDULING_STRATEGY: ElementSpec<Schedule> = defineElement({
  name: 'scheduling-strategy',
  summary: 'When a scheduler or a polling source runs.',
  fields: { schedule: requiredChild([fixedFrequency]) },
  create: ({ schedule }) => schedule,
});
