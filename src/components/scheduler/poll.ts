import type { MuleEvent } from '../../engine/event.ts';
import { Flow } from '../../engine/flow.ts';
import { type MuleError, toMuleError } from '../../engine/mule-error.ts';
import { chain, type Processor } from '../../engine/processor.ts';
import type { Source } from '../../engine/source.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, inert, optional, processors, withDefault } from '../../engine/spec/fields.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { integer, integerFrom, timeUnit } from '../../engine/spec/types.ts';
import { fixedRate, type Schedule } from '../../polling/schedule.ts';
import { runScheduled } from '../../polling/scheduled-run.ts';
import { type Duty, ScheduledSource, type Term } from '../../polling/scheduled-source.ts';
import { cronElement } from '../../polling/scheduling-strategy.ts';
import type { Lease } from '../../state/store.ts';
import type { Value } from '../../values/value.ts';
import { type Watermark, watermark } from './watermark.ts';

const DEFAULT_FREQUENCY = 1000;

/** Mule 3 takes a frequency of zero or less to mean the default. */
function everyFrequency(frequency = 0, unit = 1, startDelay = 0): Schedule {
  return fixedRate((frequency > 0 ? frequency : DEFAULT_FREQUENCY) * unit, startDelay * unit);
}

const fixedFrequency = defineElement({
  name: 'fixed-frequency-scheduler',
  summary: 'Ticks at a fixed rate, from start to start.',
  fields: {
    frequency: withDefault(integer, String(DEFAULT_FREQUENCY)),
    startDelay: withDefault(integerFrom(0), '0'),
    timeUnit: withDefault(timeUnit, 'MILLISECONDS'),
  },
  create: ({ frequency, timeUnit, startDelay }) => everyFrequency(frequency, timeUnit, startDelay),
});

export const cronScheduler: ElementSpec<Schedule> = cronElement('schedulers:cron-scheduler');

/** The ticks of one poll. They never overlap. */
class PollDuty implements Duty {
  private readonly context: BuildContext;
  private readonly lease: Lease;
  private readonly polled: Processor;
  private readonly watermark: Watermark | undefined;
  private readonly flow: Flow;
  /** Set once this tick's read has succeeded. A handler may swallow a failed one, and then no mark moves. */
  private read: { readonly selected: Value | undefined } | undefined = undefined;

  constructor(
    { flow, lease }: Term,
    polled: Processor,
    watermark: Watermark | undefined,
    context: BuildContext,
  ) {
    this.context = context;
    this.lease = lease;
    this.polled = polled;
    this.watermark = watermark;
    const steps = [(event: MuleEvent) => this.poll(event), flow.definition.body];
    const body = chain(steps.map((processor) => ({ processor, site: context.site })));
    this.flow = new Flow({ ...flow.definition, body }, context.runtime);
  }

  /** There, nothing follows the loading of the job, so the mark can move in the same commit. */
  private get feedsBatchJob(): boolean {
    return this.context.site.parent?.element === 'batch:input';
  }

  async tick(): Promise<MuleError | undefined> {
    this.read = undefined;
    const event = this.flow.newEvent('');
    const error = await runScheduled(this.flow, event, this.lease);
    if (error) return error;
    try {
      await this.saveMark(event);
      return undefined;
    } catch (fault) {
      this.context.runtime.reportFault(fault, this.flow.name);
      return toMuleError(fault);
    }
  }

  private async poll(event: MuleEvent): Promise<void> {
    await this.watermark?.load(event);
    await this.polled(event);
    if (event.payload === null) event.halted = true;
    if (event.halted || !this.watermark) return;
    const selected = await this.watermark.select(event);
    if (selected !== undefined && this.feedsBatchJob) this.watermark.moveWith(event, selected);
    else this.read = { selected };
  }

  private async saveMark(event: MuleEvent): Promise<void> {
    const { watermark, read } = this;
    if (!watermark || !read) return;
    watermark.moveWith(
      event,
      read.selected === undefined ? await watermark.valueAfter(event) : read.selected,
    );
    await event.run.handOver(this.context.runtime.state);
  }
}

export const poll: ElementSpec<Source> = defineElement({
  name: 'poll',
  summary: 'Runs a processor on a schedule, and the flow on its result unless that is null.',
  role: SOURCE,
  fields: {
    name: inert('It only names a thread.'),
    frequency: optional(integer),
    schedule: child([fixedFrequency, cronScheduler]),
    watermark: child(watermark),
    polled: processors(),
  },
  create: ({ frequency, schedule, watermark, polled }, context) =>
    new ScheduledSource(
      context.runtime,
      schedule ?? everyFrequency(frequency),
      (term) => new PollDuty(term, polled, watermark, context),
    ),
});
