import { randomUUID } from 'node:crypto';
import type { QueueConsumer } from '../engine/concurrency/queue-consumer.ts';
import { CoreErrors } from '../engine/error-type.ts';
import type { FailedItem, Failure } from '../engine/failed/failed-list.ts';
import type { Flow } from '../engine/flow.ts';
import { MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Change } from '../state/store.ts';
import type { ListenerOptions } from './listener-options.ts';
import { Receipts } from './receipts.ts';
import { beginTransaction } from './transactions.ts';

type Resume = readonly [correlationId: string | null, ackId: string | null];

/** A listener's part of the failed list. */
export class FailedMessages<M> {
  private readonly options: ListenerOptions<M>;
  private readonly flow: Flow;
  private readonly runtime: Runtime;
  private readonly origin: string;

  constructor(options: ListenerOptions<M>, flow: Flow, runtime: Runtime) {
    this.options = options;
    this.flow = flow;
    this.runtime = runtime;
    this.origin = options.address ? `flow/${flow.name}/${options.address}` : `flow/${flow.name}`;
  }

  park(message: M, deliveryCount: number, error: MuleError): Promise<void> {
    const ackId = this.options.ackMode === 'MANUAL' ? randomUUID() : undefined;
    const { payload, attributes, correlationId } = this.options.read(message, deliveryCount, ackId);
    const resume: Resume = [correlationId ?? null, ackId ?? null];
    return this.list({ payload, attributes, resume, error }, []);
  }

  retries(): QueueConsumer {
    return this.runtime.failed.retries(this.origin, this.flow.name, 1, (item, taken) =>
      this.retry(item, taken),
    );
  }

  private async retry({ payload, attributes, resume }: FailedItem, taken: readonly Change[]): Promise<void> {
    const [correlationId, ackId] = resume as Resume;
    const { transactsOn } = this.options;
    const receipts = this.runtime.service(Receipts);
    let error: MuleError | undefined;
    // The broker no longer has the message, so the app's verdict decides only whether it stays listed.
    const pass = async (): Promise<void> => {};
    const release = async (): Promise<void> => {
      error = new MuleError(CoreErrors.REDELIVERY_EXHAUSTED, 'The app gave the message back');
    };
    if (ackId) receipts.issue({ ack: pass, reject: pass, release }, ackId);
    try {
      const event = this.flow.newEvent(payload, attributes, correlationId ?? undefined);
      await this.flow.process(event, transactsOn && beginTransaction(transactsOn));
    } catch (thrown) {
      error = toMuleError(thrown);
      if (error.isConnectivity) throw error;
    } finally {
      if (ackId) receipts.withdraw(ackId);
    }
    await (error
      ? this.list({ payload, attributes, resume, error }, taken)
      : this.runtime.state.commit(taken));
  }

  private async list(
    content: Pick<Failure, 'payload' | 'attributes' | 'resume' | 'error'>,
    alongWith: readonly Change[],
  ): Promise<void> {
    const { origin, flow, options, runtime } = this;
    const facts = { kind: 'message', origin, flow: flow.name, label: options.label } as const;
    const parking = await runtime.failed.parkLarge({ ...facts, ...content, vars: null });
    await runtime.state.commit([...alongWith, ...parking.changes]);
    parking.announce();
  }
}
