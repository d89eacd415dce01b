import { melHost } from '../../engine/bindings/mel-bindings.ts';
import { Flow } from '../../engine/flow.ts';
import { notingWorkAhead } from '../../engine/last-work.ts';
import type { Processor } from '../../engine/processor.ts';
import { ConfigError, defineElement, defineRole, type ElementSpec } from '../../engine/spec/element.ts';
import {
  child,
  inert,
  optional,
  processors,
  required,
  requiredChild,
  withDefault,
} from '../../engine/spec/fields.ts';
import { PROCESSOR, SOURCE } from '../../engine/spec/roles.ts';
import {
  condition,
  dynamic,
  expression,
  integerFrom,
  lateRef,
  mapped,
  oneOf,
  text,
} from '../../engine/spec/types.ts';
import { all, andThen } from '../../values/maybe-promise.ts';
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

/** Yields what runs the input phase and loads an instance. */
const BATCH_JOB = defineRole<Processor>('batch job');

const commit = defineElement({
  name: 'batch:commit',
  summary: "Runs its processors on a list of the step's records: so many at a time, or all as a stream.",
  fields: AGGREGATOR_FIELDS,
  create: (settings, context) => aggregatorOf({ ...settings, preserveMimeTypes: false }, context),
});

const acceptPolicy = mapped(oneOf(['NO_FAILURES', 'ONLY_FAILURES', 'FAILURES_ONLY', 'ALL']), (policy) =>
  policy === 'FAILURES_ONLY' ? 'ONLY_FAILURES' : policy,
);

const step = defineElement({
  name: 'batch:step',
  summary: 'Runs its processors on each record that it accepts. An error fails that record alone.',
  fields: {
    name: required(text),
    'accept-policy': withDefault(acceptPolicy, 'NO_FAILURES'),
    'accept-expression': optional(condition),
    'filter-expression': optional(condition),
    body: processors(),
    aggregator: child(commit),
  },
  create(settings) {
    if (settings['accept-expression'] && settings['filter-expression']) {
      throw new ConfigError('"filter-expression" is the older name of "accept-expression": give just one');
    }
    const acceptExpression = settings['accept-expression'] ?? settings['filter-expression'];
    return { ...settings, acceptPolicy: settings['accept-policy'], acceptExpression };
  },
});

const input = defineElement({
  name: 'batch:input',
  summary: 'An optional source, and the processors that turn a message into the list of records.',
  fields: { source: child(SOURCE), body: processors() },
  create: (settings) => settings,
});

const noThreads = inert('There is no thread pool: blocks wait their turn in the durable queue.');

const threadingProfile = defineElement({
  name: 'batch:threading-profile',
  summary: 'Sets how many blocks are worked on at once.',
  fields: {
    maxThreadsActive: withDefault(integerFrom(1), DEFAULT_CONCURRENCY),
    maxThreadsIdle: noThreads,
    poolExhaustedAction: noThreads,
    threadTTL: noThreads,
    threadWaitTimeout: noThreads,
    maxBufferSize: noThreads,
  },
  create: ({ maxThreadsActive }) => maxThreadsActive,
});

const job = defineElement({
  name: 'batch:job',
  summary: 'Queues records durably and takes them through its steps. Its source or batch:execute starts it.',
  role: BATCH_JOB,
  global: true,
  fields: {
    name: required(text),
    'max-failed-records': withDefault(integerFrom(-1), '0'),
    'block-size': withDefault(integerFrom(1), '100'),
    'scheduling-strategy': SCHEDULING_STRATEGY,
    'job-instance-id': optional(dynamic(text)),
    threads: child(threadingProfile),
    history: child(history),
    input: child(input),
    steps: requiredChild(processRecords(step)),
    onComplete: child(onComplete),
  },
  create(settings, context): Processor {
    const { runtime, site } = context;
    const { name, input } = settings;
    const batchJob = createJob(
      {
        ...settings,
        maxFailedRecords: settings['max-failed-records'],
        blockSize: settings['block-size'],
        maxConcurrency: settings.threads ?? Number(DEFAULT_CONCURRENCY),
        schedulingStrategy: settings['scheduling-strategy'],
        instanceId: settings['job-instance-id'],
        mel: melHost(context).settings,
      },
      context,
    );
    const execute: Processor = (event) => batchJob.execute(event, input?.body);
    const body = input?.source?.guard?.(execute) ?? execute;
    runtime.flows.set(name, new Flow({ name, site, body, source: input?.source }, runtime));
    return execute;
  },
});

const execute = defineElement({
  name: 'batch:execute',
  summary: "Runs a job's input phase on this message and loads its records. It does not wait for the steps.",
  role: PROCESSOR,
  fields: { name: required(lateRef(BATCH_JOB)) },
  create: ({ name: job }, { site }) => notingWorkAhead((event) => job()(event), site),
});

function setRecordVariable(name: string): ElementSpec<Processor> {
  return defineElement({
    name,
    summary: 'Sets a variable that stays with the record from step to step.',
    role: PROCESSOR,
    fields: { variableName: required(dynamic(text)), value: required(expression) },
    create:
      ({ variableName, value }) =>
      (event) =>
        andThen(all([variableName(event), value.run(event)]), ([key, data]) => {
          event.properties = { ...event.properties, record: event.properties.record.with(key, data) };
        }),
  });
}

function removeRecordVariable(name: string): ElementSpec<Processor> {
  return defineElement({
    name,
    summary: "Removes one of the record's variables.",
    role: PROCESSOR,
    fields: { variableName: required(dynamic(text)) },
    create:
      ({ variableName }) =>
      (event) =>
        andThen(variableName(event), (key) => {
          event.properties = { ...event.properties, record: event.properties.record.with(key, undefined) };
        }),
  });
}

export const elements: readonly ElementSpec<unknown>[] = [
  job,
  execute,
  setRecordVariable('batch:set-record-variable'),
  setRecordVariable('batch:set-record-variable-transformer'),
  removeRecordVariable('batch:remove-record-variable'),
  removeRecordVariable('batch:remove-record-variable-transformer'),
];
