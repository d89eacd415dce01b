/** What the Mule 3 and Mule 4 spellings of a job share. */
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { ConfigError, defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, children, optional, processors, withDefault } from '../../engine/spec/fields.ts';
import { flag, integerFrom, oneOf, timeUnit } from '../../engine/spec/types.ts';
import type { AggregatorDefinition, JobDefinition, StepDefinition } from './definition.ts';
import { OPEN_PREFIX } from './instance.ts';
import { BatchJob } from './job.ts';

export const DEFAULT_CONCURRENCY = '16';
export const SCHEDULING_STRATEGY = withDefault(
  oneOf(['ORDERED_SEQUENTIAL', 'ROUND_ROBIN']),
  'ORDERED_SEQUENTIAL',
);
export const AGGREGATOR_FIELDS = {
  size: optional(integerFrom(1)),
  streaming: withDefault(flag, 'false'),
  body: processors(),
};

const WEEK_MS = 7 * 86_400_000;

export const onComplete: ElementSpec<Processor> = defineElement({
  name: 'batch:on-complete',
  summary: 'Runs once the records have been through the steps, with the counts as its payload.',
  fields: { body: processors() },
  create: ({ body }) => body,
});

const expiration = defineElement({
  name: 'batch:expiration',
  summary: 'How long a finished instance is remembered. Failed and unprocessed records never expire.',
  fields: { maxAge: withDefault(integerFrom(0), '7'), ageUnit: withDefault(timeUnit, 'DAYS') },
  create: ({ maxAge, ageUnit }) => maxAge * ageUnit,
});

export const history: ElementSpec<number | undefined> = defineElement({
  name: 'batch:history',
  summary: "Holds the expiration of a job's history.",
  fields: { expiration: child(expiration) },
  create: (settings) => settings.expiration,
});

export function processRecords(step: ElementSpec<StepDefinition>): ElementSpec<readonly StepDefinition[]> {
  return defineElement({
    name: 'batch:process-records',
    summary: 'The steps that each record goes through, in order.',
    fields: { steps: children(step) },
    create({ steps }) {
      if (steps.length === 0) {
        throw new ConfigError('<batch:process-records> needs a <batch:step>', { code: 'missing-value' });
      }
      const repeated = steps.find(
        ({ name }, index) => steps.findIndex((other) => other.name === name) < index,
      );
      if (!repeated) return steps;
      throw new ConfigError(`Two steps are named "${repeated.name}"`, { code: 'duplicate-name' });
    },
  });
}

export function aggregatorOf(
  settings: AggregatorDefinition & { readonly streaming: boolean },
  { site, warn }: BuildContext,
): AggregatorDefinition {
  const inStep = site.parent!.written();
  if (inStep.at(-site.written().length)?.element !== site.element) {
    const advice = 'Move them above it, or to the next step if they should follow it';
    warn(
      'after-aggregator',
      `The processors below <${site.element}> run before it, on each record. ${advice}`,
    );
  }
  if (settings.streaming === (settings.size === undefined)) return settings;
  throw new ConfigError(`<${site.element}> needs either "size" or streaming="true", and not both`);
}

export function createJob(
  definition: Omit<JobDefinition, 'runtime' | 'flow' | 'historyMs'> & {
    readonly history: number | undefined;
  },
  { runtime, site }: BuildContext,
): BatchJob {
  runtime.service(JobNames).add(definition.name);
  const flow = site.owner ?? definition.name;
  return new BatchJob({ ...definition, runtime, flow, historyMs: definition.history ?? WEEK_MS });
}

/** A job's state is found by its name. */
class JobNames {
  private readonly names = new Set<string>();

  constructor(runtime: Runtime) {
    runtime.onStart(async () => {
      for (const space of await runtime.state.spaces(OPEN_PREFIX)) {
        const name = space.slice(OPEN_PREFIX.length);
        if (this.names.has(name)) continue;
        runtime.log.warn(`Records are waiting for a batch job named "${name}", which the app no longer has`);
      }
    });
  }

  add(name: string): void {
    if (this.names.has(name)) {
      throw new ConfigError(`Two batch jobs are named "${name}"`, { code: 'duplicate-name' });
    }
    this.names.add(name);
  }
}
