import type { App } from '../app/app.ts';
import type { StateStore } from '../state/store.ts';
import { FlowRecord } from './flow-record.ts';
import { JobRecord } from './job-record.ts';
import { Masking } from './masking.ts';
import type { Meters } from './meters.ts';
import { Outline, type Part } from './outline.ts';

const SAMPLE_MS = 1000;

export interface WatchedSource {
  readonly flow: string;
  readonly element: string;
  /** Those of its flow, and of the flows that it calls. */
  readonly parts: readonly Part[];
}

/** Listens to one version of an app, from before it starts. */
export class Monitor {
  readonly app: App;
  readonly meters: Meters;
  readonly outline: Outline;
  readonly masking: Masking;
  readonly loadedAt: number;
  readonly sources: readonly WatchedSource[];
  readonly flows = new Map<string, FlowRecord>();
  readonly jobs = new Map<string, JobRecord>();
  private readonly sampler: NodeJS.Timeout;

  constructor(app: App, meters: Meters) {
    this.app = app;
    this.meters = meters;
    this.outline = new Outline(app);
    this.masking = new Masking(app);
    this.loadedAt = this.now();
    this.sources = app.flowNames.flatMap((flow) => {
      const source = this.outline.within(flow).find(({ kind }) => kind === 'source');
      return source ? [{ flow, element: source.site.element, parts: this.outline.reachedFrom(flow) }] : [];
    });
    for (const { flow } of this.sources) this.flow(flow);
    for (const { site } of this.outline.parts) {
      if (site.element === 'batch:job') this.job(site.attributes.jobName ?? site.owner!);
    }
    this.listen();
    this.sampler = setInterval(() => this.sample(), SAMPLE_MS).unref();
  }

  now(): number {
    return this.app.runtime.clock.now();
  }

  flow(name: string): FlowRecord {
    let record = this.flows.get(name);
    if (!record) {
      record = new FlowRecord(this.now());
      this.flows.set(name, record);
    }
    return record;
  }

  /** The state, if the app is running and can reach it. */
  async reachableState(): Promise<StateStore | undefined> {
    const { phase, runtime } = this.app;
    return phase === 'running' && (await runtime.state.isReachable()) ? runtime.state : undefined;
  }

  sample(): void {
    for (const { flow, parts } of this.sources) {
      const steps = parts.reduce((sum, { site }) => sum + (this.meters.of(site)?.calls ?? 0), 0);
      this.flow(flow).sample(this.now(), steps);
    }
  }

  close(): void {
    clearInterval(this.sampler);
  }

  private job(name: string): JobRecord {
    if (!this.jobs.has(name)) this.jobs.set(name, new JobRecord());
    return this.jobs.get(name)!;
  }

  private listen(): void {
    const { events } = this.app;
    events.on('flow-start', (event) => this.flow(event.run.flow).begin(event));
    events.on('flow-end', ({ event, error }) => this.flow(event.run.flow).end(event, error));
    events.on('error-handled', ({ flow }) => this.flow(flow).handledErrors++);
    events.on('fault', ({ flow }) => this.flow(flow).faults++);
    events.on('item-failed', ({ flow }) => this.flow(flow).failedItems++);
    events.on('schedule-status', (status) => {
      this.flow(status.flow).schedule = status;
    });
    events.on('listener-status', ({ flow, error }) => {
      this.flow(flow).listenerError = error;
    });
    events.on('batch-progress', (counts) => this.job(counts.job).progress(counts, this.now()));
    events.on('batch-end', (counts) => this.job(counts.job).end(counts, counts.status, this.now()));
  }
}
