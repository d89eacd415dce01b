// The text format of Prometheus.
import { countFailed, listQueues } from '../app/state-actions/status.ts';
import type { StateStore } from '../state/store.ts';
import { DURATION_BOUNDS_MS, type FlowRecord } from './flow-record.ts';
import type { Meter } from './meters.ts';
import type { Monitor } from './monitor.ts';
import { sourceViews } from './sources.ts';
import type { SourceView } from './views.ts';

type Labels = Readonly<Record<string, string>>;
type Sample = readonly [labels: Labels, value: number | undefined, suffix?: string];
type Counter<T> = readonly [name: string, help: string, read: (subject: T) => number];

const FLOW_COUNTERS: readonly Counter<FlowRecord>[] = [
  ['hinny_flow_runs_total', 'Runs that have ended.', (flow) => flow.runs],
  ['hinny_flow_failures_total', 'Runs that ended in an error.', (flow) => flow.failures],
  ['hinny_flow_handled_errors_total', 'Errors that a handler dealt with.', (flow) => flow.handledErrors],
  ['hinny_flow_faults_total', 'Failures outside a run, as of a poll.', (flow) => flow.faults],
  ['hinny_flow_failed_items_total', 'Items put on the failed list.', (flow) => flow.failedItems],
];

const PROCESSOR_COUNTERS: readonly Counter<Meter>[] = [
  ['hinny_processor_calls_total', 'Calls that have ended.', (meter) => meter.calls],
  ['hinny_processor_errors_total', 'Calls that ended in an error.', (meter) => meter.errors],
  ['hinny_processor_seconds_total', 'Time spent in calls.', (meter) => meter.totalMs / 1000],
];

export async function metricsText(monitor: Monitor): Promise<string> {
  const state = await monitor.reachableState();
  return [
    gauge('hinny_ready', 'Whether the app is running and can reach its state.', [[{}, state ? 1 : 0]]),
    ...flowMetrics(monitor),
    ...processorMetrics(monitor),
    ...sourceMetrics(monitor),
    ...batchMetrics(monitor),
    ...(state ? await stateMetrics(state, monitor) : []),
    ...processMetrics(),
  ].join('');
}

function flowMetrics({ flows }: Monitor): string[] {
  const each = (read: (record: FlowRecord) => number): Sample[] =>
    [...flows].map(([flow, record]) => [{ flow }, read(record)]);
  const inFlight = each(({ measures }) => measures.inFlight);
  const durations = [...flows].flatMap(([flow, record]) => durationSamples(flow, record));
  return [
    ...countersOf(FLOW_COUNTERS, each),
    gauge('hinny_flow_in_flight', 'Runs that have not ended.', inFlight),
    family('histogram', 'hinny_flow_duration_seconds', 'How long runs took.', durations),
  ];
}

function durationSamples(flow: string, { durations, totalMs, runs }: FlowRecord): Sample[] {
  let below = 0;
  const buckets = DURATION_BOUNDS_MS.map((bound, index): Sample => {
    below += durations[index]!;
    return [{ flow, le: Number.isFinite(bound) ? String(bound / 1000) : '+Inf' }, below, '_bucket'];
  });
  return [...buckets, [{ flow }, totalMs / 1000, '_sum'], [{ flow }, runs, '_count']];
}

function processorMetrics({ outline, meters }: Monitor): string[] {
  const each = (read: (meter: Meter) => number): Sample[] =>
    outline.parts.map(({ site }) => {
      const { file, line, column } = site.location;
      const meter = meters.of(site);
      return [
        { flow: site.owner ?? '', processor: site.element, at: `${file}:${line}:${column}` },
        meter && read(meter),
      ];
    });
  return countersOf(PROCESSOR_COUNTERS, each);
}

function sourceMetrics(monitor: Monitor): string[] {
  const sources = sourceViews(monitor);
  const each = (read: (source: SourceView) => number | undefined): Sample[] =>
    sources.map((source) => [{ flow: source.flow }, read(source)]);
  const states = (['failing', 'stalled', 'paused'] as const).map((wanted) =>
    gauge(
      `hinny_source_${wanted}`,
      `Whether the source is ${wanted}.`,
      each(({ health }) => Number(health === wanted)),
    ),
  );
  const lastRuns = each(({ lastRunAt }) => lastRunAt && lastRunAt / 1000);
  return [
    ...states,
    gauge('hinny_source_last_run_timestamp_seconds', 'When it last polled or ran.', lastRuns),
  ];
}

function batchMetrics({ jobs }: Monitor): string[] {
  // Prometheus keeps the label `job` for itself.
  const records = [...jobs].flatMap(([batch_job, { successful, failed }]): Sample[] => [
    [{ batch_job, outcome: 'successful' }, successful],
    [{ batch_job, outcome: 'failed' }, failed],
  ]);
  const instances = [...jobs].flatMap(([batch_job, { ended }]) =>
    [...ended].map(([status, count]): Sample => [{ batch_job, status }, count]),
  );
  return [
    counter('hinny_batch_records_total', 'Records that have been through their job.', records),
    counter('hinny_batch_instances_total', 'Job instances that have ended.', instances),
  ];
}

async function stateMetrics(state: StateStore, { app }: Monitor): Promise<string[]> {
  const queues = await listQueues(state, app.runtime.localQueues);
  return [
    gauge('hinny_failed_items', 'Items on the failed list.', [[{}, (await countFailed(state)).total]]),
    gauge(
      'hinny_queue_depth',
      'Messages in a queue.',
      queues.map(({ name, depth }) => [{ queue: name }, depth]),
    ),
    gauge('hinny_nodes', 'Processes that run the app.', [[{}, (await state.nodes()).length]]),
  ];
}

function processMetrics(): string[] {
  const { user, system } = process.cpuUsage();
  return [
    counter('process_cpu_seconds_total', 'User and system CPU time.', [[{}, (user + system) / 1e6]]),
    gauge('process_resident_memory_bytes', 'Resident memory.', [[{}, process.memoryUsage.rss()]]),
    gauge('process_start_time_seconds', 'When the process began.', [[{}, performance.timeOrigin / 1000]]),
  ];
}

function countersOf<T>(
  counters: readonly Counter<T>[],
  each: (read: (subject: T) => number) => Sample[],
): string[] {
  return counters.map(([name, help, read]) => counter(name, help, each(read)));
}

function counter(name: string, help: string, samples: readonly Sample[]): string {
  return family('counter', name, help, samples);
}

function gauge(name: string, help: string, samples: readonly Sample[]): string {
  return family('gauge', name, help, samples);
}

function family(type: string, name: string, help: string, samples: readonly Sample[]): string {
  const lines = samples
    .filter(([, value]) => value !== undefined)
    .map(([labels, value, suffix = '']) => `${name}${suffix}${labelText(labels)} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}

function labelText(labels: Labels): string {
  const pairs = Object.entries(labels).map(
    ([name, value]) => `${name}="${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`,
  );
  return pairs.length === 0 ? '' : `{${pairs.join(',')}}`;
}
