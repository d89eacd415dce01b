import { notingWorkAhead } from '../../engine/last-work.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import {
  child,
  optional,
  processors,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { TARGET_FIELDS, withTarget } from '../../engine/spec/target.ts';
import { condition, dynamic, flag, integerFrom, oneOf, text } from '../../engine/spec/types.ts';
import {
  AGGREGATOR_FIELDS,
  aggregatorOf,
  createJob,
  DEFAULT_CONCURRENCY,
  history,
  onComplete,
  processRecords,
  SCHEDULING_STRATEGY,
} from './job-elements.ts';

const aggregator = defineElement({
  name: 'batch:aggregator',
  summary: "Runs its processors on an array of the step's records: so many at a time, or all as a stream.",
  fields: { preserveMimeTypes: withDefault(flag, 'false'), ...AGGREGATOR_FIELDS },
  // Only a group of a fixed size loses its records' types.
  create: (settings, context) =>
    aggregatorOf(
      { ...settings, preserveMimeTypes: settings.preserveMimeTypes || settings.streaming },
      context,
    ),
});

const step = defineElement({
  name: 'batch:step',
  summary: 'Runs its processors on each record that it accepts. An error fails that record alone.',
  fields: {
    name: required(text),
    acceptPolicy: withDefault(oneOf(['NO_FAILURES', 'ONLY_FAILURES', 'ALL']), 'NO_FAILURES'),
    acceptExpression: optional(condition),
    body: processors(),
    aggregator: child(aggregator),
  },
  create: (settings) => settings,
});

const job = defineElement({
  name: 'batch:job',
  summary: "Queues the payload's records durably, and takes them through its steps while the flow goes on.",
  role: PROCESSOR,
  fields: {
    jobName: required(text),
    maxFailedRecords: withDefault(integerFrom(-1), '0'),
    blockSize: withDefault(integerFrom(1), '100'),
    maxConcurrency: withDefault(integerFrom(1), DEFAULT_CONCURRENCY),
    schedulingStrategy: SCHEDULING_STRATEGY,
    jobInstanceId: optional(dynamic(text)),
    ...TARGET_FIELDS,
    history: child(history),
    steps: requiredChild(processRecords(step)),
    onComplete: child(onComplete),
  },
  create(settings, context) {
    const { jobName: name, jobInstanceId: instanceId } = settings;
    const batchJob = createJob({ ...settings, name, instanceId }, context);
    const load = notingWorkAhead((event) => batchJob.execute(event), context.site);
    return withTarget(load, settings);
  },
});

export const elements: readonly ElementSpec<unknown>[] = [job];
