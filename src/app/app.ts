import type { EventEmitter } from 'node:events';
import { endsWithin } from '../engine/concurrency/deadline.ts';
import type { Flow } from '../engine/flow.ts';
import { flowNamed } from '../engine/flow-call.ts';
import type { LifeCycleEvents } from '../engine/life-cycle.ts';
import { messageOf } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Source } from '../engine/source.ts';
import { leaseOfFlow } from '../polling/tick-log.ts';
import type { Diagnostic } from '../project/diagnostics.ts';
import type { Project } from '../project/load-project.ts';
import type { StateStore } from '../state/store.ts';
import { type RunSummary, summarise } from './summary.ts';
import { eventFor, FlowResult, type TriggerInput } from './trigger.ts';

export interface StartOptions {
  /** Whether schedulers, polls and listeners start. Without them, flows run only when triggered. */
  readonly sources?: boolean;
}

/** A loaded app. It is started once and stopped once; load it again to run it again. */
export class App {
  readonly name: string;
  readonly events: EventEmitter<LifeCycleEvents>;
  readonly warnings: readonly Diagnostic[];
  /** @internal */
  readonly runtime: Runtime;
  /** @internal */
  readonly project: Project;
  private readonly openState: () => Promise<StateStore>;
  private readonly runningSources = new Map<string, Source>();
  private starting: Promise<void> | undefined = undefined;
  private stopping: Promise<boolean> | undefined = undefined;
  private state: StateStore | undefined = undefined;
  private hasStarted = false;

  constructor(runtime: Runtime, project: Project, openState: () => Promise<StateStore>) {
    this.name = project.layout.name;
    this.events = runtime.events;
    this.warnings = project.diagnostics;
    this.runtime = runtime;
    this.project = project;
    this.openState = openState;
  }

  get flowNames(): string[] {
    return [...this.runtime.flows.keys()];
  }

  get phase(): 'starting' | 'running' | 'stopping' {
    if (this.stopping) return 'stopping';
    return this.hasStarted ? 'running' : 'starting';
  }

  /** If it fails, whatever had started is stopped again. */
  async start({ sources = true }: StartOptions = {}): Promise<void> {
    if (this.starting || this.stopping) throw new Error('An app starts once: load it again');
    this.starting = this.open(sources);
    try {
      await this.starting;
      this.hasStarted = true;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** Starts, fires every scheduler and poll once, waits for all the work that follows, and stops. */
  async runOnce(): Promise<RunSummary> {
    const summary = summarise(this.events);
    this.runtime.once = true;
    await this.start();
    try {
      await Promise.all([...this.runningSources.values()].map((source) => source.fire?.()));
      await this.idle();
    } finally {
      await this.stop();
    }
    return summary();
  }

  /** Runs a flow on a message of the caller's. It rejects with the `MuleError` that the flow did not handle. */
  async trigger(flowName: string, input: TriggerInput = {}): Promise<FlowResult> {
    if (!this.state || this.stopping) throw new Error('The app is not running: call start() first');
    const flow = flowNamed(this.runtime, flowName);
    const event = eventFor(flow, input);
    await flow.process(event);
    return new FlowResult(event);
  }

  /** Makes a flow's scheduler or poll run now, and resolves when that run has ended. */
  async fire(flowName: string): Promise<void> {
    const source = this.runningSources.get(flowNamed(this.runtime, flowName).name);
    if (!source?.fire) throw new Error(`"${flowName}" has no scheduler or poll that is running`);
    const { state } = this.runtime;
    const runner = (await state.nodes()).find(({ leases }) => leases.includes(leaseOfFlow(flowName)));
    if (runner && runner.id !== state.nodeId) {
      throw new Error(`"${flowName}" is run by the node ${runner.id} on ${runner.host}: fire it there`);
    }
    await source.fire();
  }

  /** Stops a flow's source from taking more work. */
  async pause(flowName: string): Promise<void> {
    const source = this.runningSources.get(flowNamed(this.runtime, flowName).name);
    this.runningSources.delete(flowName);
    await source?.stop();
  }

  async resume(flowName: string): Promise<void> {
    if (!this.stopping) await this.startSource(flowNamed(this.runtime, flowName));
  }

  isSourceRunning(flowName: string): boolean {
    return this.runningSources.has(flowName);
  }

  /** Resolves when no flow, batch job or queued message is in flight, or waiting for an outage to end. */
  idle(): Promise<void> {
    return this.runtime.work.finished();
  }

  /** Resolves to whether the work in flight finished within the grace period. */
  stop(): Promise<boolean> {
    this.stopping ??= this.close();
    return this.stopping;
  }

  private async open(withSources: boolean): Promise<void> {
    const { runtime } = this;
    this.state = await this.openState();
    runtime.attach(this.state);
    for (const hook of runtime.startHooks) await hook();
    for (const flow of withSources ? runtime.flows.values() : []) {
      if (runtime.stopping.aborted) return;
      if (flow.definition.startsWithApp ?? true) await this.startSource(flow);
    }
  }

  private async startSource(flow: Flow): Promise<void> {
    const { source } = flow.definition;
    if (!source || this.runningSources.has(flow.name)) return;
    this.runningSources.set(flow.name, source);
    try {
      await source.start(flow);
    } catch (error) {
      await this.logFailure(() => this.pause(flow.name));
      throw error;
    }
  }

  private async close(): Promise<boolean> {
    const { runtime } = this;
    // First, because the start may be waiting for a server that never comes.
    runtime.beginStopping();
    await this.starting?.catch(() => {});
    if (!this.state) return true;

    const drained = await endsWithin(runtime.gracePeriod, this.drain());
    if (!drained) {
      runtime.log.warn(
        `Work was still in flight after ${runtime.gracePeriod} ms. It repeats at the next start.`,
      );
    }
    const closing = this.runStopHooks();
    // Closing a connection waits for its work, which here has already outstayed its time.
    if (drained) await closing;
    await this.state.close();
    return drained;
  }

  private async drain(): Promise<void> {
    await Promise.all([...this.runningSources.keys()].map((name) => this.logFailure(() => this.pause(name))));
    await this.idle();
  }

  private async runStopHooks(): Promise<void> {
    for (const hook of this.runtime.stopHooks.toReversed()) await this.logFailure(hook);
  }

  private async logFailure(step: () => unknown): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.runtime.log.warn(`While stopping: ${messageOf(error)}`);
    }
  }
}
