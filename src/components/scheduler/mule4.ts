import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { flag } from '../../engine/spec/types.ts';
import { runScheduled } from '../../polling/scheduled-run.ts';
import { ScheduledSource } from '../../polling/scheduled-source.ts';
import { SCHEDULING_STRATEGY } from '../../polling/scheduling-strategy.ts';

const scheduler = defineElement({
  name: 'scheduler',
  summary: 'Runs its flow on a schedule. A tick that falls during a run is dropped, unless runs may overlap.',
  role: SOURCE,
  fields: {
    disallowConcurrentExecution: withDefault(flag, 'true'),
    schedule: requiredChild(SCHEDULING_STRATEGY),
  },
  create: ({ disallowConcurrentExecution, schedule }, { runtime }) =>
    new ScheduledSource(runtime, schedule, ({ flow, lease }) => ({
      overlaps: !disallowConcurrentExecution,
      async tick() {
        if (disallowConcurrentExecution || !flow.isBusy) return runScheduled(flow, flow.newEvent(), lease);
        runtime.log.info('A tick was dropped, since the flow is at its maxConcurrency', flow.name);
        return undefined;
      },
    })),
});

export const elements: readonly ElementSpec<unknown>[] = [scheduler];
