import type { BuildContext } from '../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  inertElement,
  refusedElement,
  type Settings,
} from '../../engine/spec/element.ts';
import { defineTransport } from '../../engine/spec/endpoint.ts';
import {
  child,
  children,
  inert,
  optional,
  refused,
  required,
  withDefault,
} from '../../engine/spec/fields.ts';
import { flag, integer, integerFrom, ref, resource, text } from '../../engine/spec/types.ts';
import { fixedRate, type Schedule } from '../../polling/schedule.ts';
import { runScheduled } from '../../polling/scheduled-run.ts';
import { ScheduledSource } from '../../polling/scheduled-source.ts';
import { cronExpression, scheduleOfCron, timeZone } from '../../polling/scheduling-strategy.ts';
import { decodeText } from '../../values/charset.ts';

const CONNECTOR = defineRole<undefined>('Quartz connector');
const ONLY_A_LABEL = inert('It is only a label inside Quartz.');

const factoryProperty = defineElement({
  name: 'quartz:factory-property',
  summary: 'A setting of Quartz itself, which Hinny does not use.',
  fields: { key: required(text), value: inert('Hinny has its own scheduler.') },
  create({ key }, { warn }) {
    if (key !== 'org.quartz.jobStore.isClustered') return;
    warn('quartz-cluster', 'Quartz clustering has no effect. Give every process the same --state instead.');
  },
});

const connector = defineElement({
  name: 'quartz:connector',
  summary: 'Has no effect: Hinny has its own scheduler.',
  role: CONNECTOR,
  global: true,
  fields: {
    name: required(text),
    validateConnections: inert('There is no connection.'),
    'scheduler-ref': refused('it names a Java object. Remove it.'),
    properties: children(factoryProperty),
    threads: children(
      ['receiver', 'dispatcher'].map((side) =>
        inertElement(`${side}-threading-profile`, 'There are no threads.'),
      ),
    ),
  },
  create: () => undefined,
});

const payload = defineElement({
  name: 'quartz:payload',
  summary: 'The payload of each event: its own text, or that of a resource.',
  fields: {
    content: optional(text, { in: '#text' }),
    file: optional(resource),
    ref: refused('it names a Java object. Write the payload as text.'),
  },
  create: ({ content, file }) => (file ? decodeText(Buffer.from(file), undefined) : content?.trim()),
});

const eventGenerator = defineElement({
  name: 'quartz:event-generator-job',
  summary: 'Starts the flow on each tick. Runs overlap only with `stateful="false"`.',
  fields: {
    groupName: ONLY_A_LABEL,
    jobGroupName: ONLY_A_LABEL,
    stateful: withDefault(flag, 'true'),
    payload: child(payload),
  },
  create: (settings) => settings,
});

const FIELDS = {
  'connector-ref': optional(ref(CONNECTOR)),
  jobName: ONLY_A_LABEL,
  cronExpression: optional(cronExpression),
  cronTimeZone: optional(timeZone),
  repeatInterval: optional(integerFrom(0)),
  repeatCount: withDefault(integer, '-1'),
  startDelay: withDefault(integerFrom(0), '0'),
  job: child(eventGenerator),
};

function scheduleOf(settings: Settings<typeof FIELDS>, context: BuildContext): Schedule {
  const { cronExpression, repeatInterval, repeatCount, startDelay } = settings;
  if (cronExpression) {
    const cron = scheduleOfCron(cronExpression, settings.cronTimeZone, context);
    return { ...cron, first: (now) => cron.first(now + startDelay) };
  }
  if (!repeatInterval && repeatCount !== 0) {
    throw new ConfigError('A Quartz endpoint needs a "cronExpression", or a "repeatInterval" above 0');
  }
  const schedule = fixedRate(repeatInterval ?? 0, startDelay);
  return repeatCount < 0 ? schedule : { ...schedule, times: repeatCount + 1 };
}

const endpoints = defineTransport({
  prefix: 'quartz',
  inbound: {
    summary: 'Runs its flow on a cron schedule or at an interval.',
    fields: FIELDS,
    create: (settings, context) =>
      new ScheduledSource(context.runtime, scheduleOf(settings, context), ({ flow, lease }) => ({
        overlaps: settings.job?.stateful === false,
        tick: () => runScheduled(flow, flow.newEvent(settings.job?.payload ?? null), lease),
      })),
  },
});

const SEND_LATER = 'Write the message to a persistent VM queue, and read it from a flow with a <poll>.';
const JAVA_JOB = 'It runs a Java class. Use <quartz:event-generator-job>, and do the work in the flow.';

export const QUARTZ_ELEMENTS: readonly ElementSpec<unknown>[] = [
  connector,
  ...endpoints,
  refusedElement('quartz:outbound-endpoint', SEND_LATER),
  refusedElement('quartz:scheduled-dispatch-job', SEND_LATER),
  refusedElement('quartz:endpoint-polling-job', 'Make the polled endpoint the source of the flow instead.'),
  refusedElement('quartz:custom-job', JAVA_JOB),
  refusedElement('quartz:custom-job-from-message', JAVA_JOB),
];
