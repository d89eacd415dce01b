import { setMaxListeners } from 'node:events';
import { backOffDelay } from '../../engine/concurrency/back-off.ts';
import type { QueueConsumer } from '../../engine/concurrency/queue-consumer.ts';
import type { FailedItem } from '../../engine/failed/failed-list.ts';
import type { Flow } from '../../engine/flow.ts';
import type { Message } from '../../engine/message.ts';
import { type MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { Source } from '../../engine/source.ts';
import { originOfFlow } from '../../polling/saved-marks.ts';
import type { Change } from '../../state/store.ts';
import { DataError } from '../../values/data-error.ts';
import { messageFrom } from '../trigger.ts';
import type { ConnectorMessage, SourceInput } from './connector.ts';

type Stop = () => unknown;
type Begin = (emit: SourceInput<unknown>['emit']) => Promise<Stop>;

/** A plug-in's source that pushes. Each of its messages ends in a run that succeeded, or in the failed list. */
export class PushedMessages implements Source {
  private readonly runtime: Runtime;
  private readonly label: string;
  private readonly begin: Begin;
  private stopped = new AbortController();
  private starting: Promise<Stop | undefined> | undefined = undefined;
  private retries: QueueConsumer | undefined = undefined;
  private isClosed = false;

  constructor(runtime: Runtime, label: string, begin: Begin) {
    this.runtime = runtime;
    this.label = label;
    this.begin = begin;
    runtime.onStop(() => {
      this.isClosed = true;
    });
  }

  async start(flow: Flow): Promise<void> {
    this.stopped = new AbortController();
    // Any number of messages may be waiting out an outage.
    setMaxListeners(0, this.stopped.signal);
    this.retries ??= this.runtime.failed.retries(originOfFlow(flow.name), flow.name, 1, (item, taken) =>
      this.retry(flow, item, taken),
    );
    this.retries.start();
    this.starting = this.keepStarting(flow, this.stopped.signal);
    if (this.runtime.once) await this.starting;
  }

  async stop(): Promise<void> {
    this.stopped.abort();
    this.retries?.stop();
    const stopPlugIn = await this.starting;
    await stopPlugIn?.();
  }

  /** A source that cannot start is tried again with back-off, as the built-in ones are. */
  private async keepStarting(flow: Flow, signal: AbortSignal): Promise<Stop | undefined> {
    const { runtime } = this;
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await this.begin((message) => this.emit(flow, message, signal));
      } catch (error) {
        runtime.reportFault(error, flow.name);
        if (runtime.once) break;
        await runtime.clock.sleep(backOffDelay(failures), signal);
      }
    }
    return undefined;
  }

  private emit(flow: Flow, message: ConnectorMessage, signal: AbortSignal): Promise<void> {
    const delivery = this.runtime.work.track(() => this.deliver(flow, message, signal));
    // A plug-in that does not wait for the outcome must not end the process with an unhandled rejection.
    delivery.catch((error) => this.runtime.reportFault(error, flow.name));
    return delivery;
  }

  private async deliver(flow: Flow, given: ConnectorMessage, signal: AbortSignal): Promise<void> {
    const { once, clock } = this.runtime;
    if (this.isClosed) throw new DataError(`${this.label} emitted a message after the app had stopped`);
    const message = messageFrom(given);
    let error = await failureOf(flow, message);
    // An outage is not the message's fault.
    for (let outages = 1; error?.isConnectivity && !once; outages++) {
      await clock.sleep(backOffDelay(outages), signal);
      if (signal.aborted) break;
      error = await failureOf(flow, message);
    }
    if (error) await this.park(flow, message, error, []);
  }

  private async retry(flow: Flow, item: FailedItem, taken: readonly Change[]): Promise<void> {
    const error = await failureOf(flow, item);
    if (error?.isConnectivity) throw error;
    if (error) await this.park(flow, item, error, taken);
    else await this.runtime.state.commit(taken);
  }

  private async park(
    flow: Flow,
    message: Message,
    error: MuleError,
    taken: readonly Change[],
  ): Promise<void> {
    const parking = await this.runtime.failed.parkLarge({
      kind: 'message',
      origin: originOfFlow(flow.name),
      flow: flow.name,
      label: this.label,
      payload: message.payload,
      attributes: message.attributes,
      vars: null,
      resume: null,
      error,
    });
    await this.runtime.state.commit([...taken, ...parking.changes]);
    parking.announce();
  }
}

async function failureOf(flow: Flow, { payload, attributes }: Message): Promise<MuleError | undefined> {
  try {
    await flow.process(flow.newEvent(payload, attributes));
    return undefined;
  } catch (error) {
    return toMuleError(error);
  }
}
