import { Postponed } from '../engine/concurrency/queue-consumer.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { FailedItem, Parking } from '../engine/failed/failed-list.ts';
import type { Message } from '../engine/message.ts';
import { type MuleError, toMuleError } from '../engine/mule-error.ts';
import type { PolledItem } from '../engine/run.ts';
import { digestOf } from '../engine/stores/digest.ts';
import { Transaction } from '../engine/transaction.ts';
import type { Change } from '../state/store.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import { EMPTY_OBJECT } from '../values/object.ts';
import { Dispatcher, type Job } from './dispatcher.ts';
import type { Faults } from './faults.ts';
import { OwedActions } from './owed-actions.ts';
import type { ItemIdentity, LazyItem, PollItem, PollSource } from './poll-source.ts';
import type { Position } from './position.ts';
import { Recorder } from './recorder.ts';
import { RepeatFailures } from './repeat-failures.ts';
import { originOfFlow } from './saved-marks.ts';
import type { Term } from './scheduled-source.ts';
import type { StoredPage } from './stored-page.ts';

const DEFAULT_CONCURRENCY = 16;
const NO_CHANGES: readonly Change[] = [];

/** An item on its way through the flow, and what has to be committed when it ends. */
interface Delivery {
  readonly item: ItemIdentity & Pick<LazyItem, 'ledgerValue'>;
  readonly message: Message;
  /** Its place, if it is stored behind a mark. */
  readonly page?: StoredPage;
  readonly index?: number;
  /** For a retry: what takes it off the failed list. */
  readonly taken?: readonly Change[];
  /** Whether the source may offer it again. */
  readonly recurs?: boolean;
}

type Outcome = MaybePromise<MuleError | undefined>;

/** Takes a source's items through its flow, and records how each one ended. */
export class Deliveries {
  readonly origin: string;
  readonly concurrency: number;
  readonly dispatcher: Dispatcher;
  readonly recorder: Recorder;
  readonly actions: OwedActions | undefined;
  readonly repeats = new RepeatFailures();
  private readonly knownOutages = new Set<string>();
  private readonly term: Term;
  private readonly source: PollSource;
  private readonly position: Position;
  private readonly faults: Faults;

  constructor(term: Term, source: PollSource, position: Position, faults: Faults) {
    this.term = term;
    this.source = source;
    this.position = position;
    this.faults = faults;
    this.origin = originOfFlow(term.flow.name);
    this.concurrency = term.flow.maxConcurrency ?? source.concurrency ?? DEFAULT_CONCURRENCY;
    this.recorder = new Recorder(term, faults);
    this.dispatcher = new Dispatcher(term, this.recorder, this.concurrency);
    this.actions = source.after && new OwedActions(term, source.after, this.recorder, faults);
  }

  addStored(page: StoredPage): void {
    const jobs: Job[] = [];
    page.items.forEach((item, index) => {
      if (page.hasEnded(index)) return;
      jobs.push({
        id: item.id,
        run: (lastTry) => this.deliver({ item, message: item, page, index }, lastTry),
      });
    });
    this.dispatcher.add(jobs);
  }

  addOffered(items: readonly PollItem[]): void {
    const run = (item: PollItem, lastTry: boolean): Outcome =>
      'open' in item
        ? this.openAndDeliver(item, lastTry)
        : this.deliver({ item, message: item, recurs: true }, lastTry);
    this.dispatcher.add(items.map((item) => ({ id: item.id, run: (lastTry) => run(item, lastTry) })));
  }

  /** Resolves when the item has ended, one way or the other. */
  retry(failed: FailedItem, taken: readonly Change[]): Promise<void> {
    const item = { id: failed.label, version: (failed.resume as string | null) ?? undefined };
    const delivery = { item, message: failed, taken, recurs: failed.fingerprint !== undefined };
    return new Promise((resolve, reject) => {
      const dropped = (): void => reject(new Postponed());
      const run = async (lastTry: boolean): Promise<MuleError | undefined> => {
        const obstacle = await this.deliver(delivery, lastTry);
        if (obstacle) return obstacle;
        if (await this.recorder.flushed()) resolve();
        else dropped();
        return undefined;
      };
      this.dispatcher.add([{ id: item.id, run, dropped }]);
    });
  }

  async settled(): Promise<void> {
    await this.dispatcher.idle();
    await this.recorder.flushed();
  }

  private async openAndDeliver(item: LazyItem, lastTry: boolean): Promise<MuleError | undefined> {
    let message: Message | undefined;
    try {
      // Waiting here lets the items in flight take each stage together, while its code is in the CPU's cache.
      message = await item.open();
    } catch (error) {
      const failure = this.faults.report(error);
      return failure.isConnectivity && !lastTry ? failure : undefined;
    }
    return message && this.deliver({ item, message, recurs: true }, lastTry);
  }

  private deliver(delivery: Delivery, lastTry: boolean): Outcome {
    const { flow } = this.term;
    const event = flow.newEvent(delivery.message.payload, delivery.message.attributes);
    event.run.item = polledItem(delivery);
    event.run.knownOutages = this.knownOutages;
    let result: MaybePromise<void>;
    try {
      result = flow.process(event, this.source.transactional ? new Transaction() : undefined);
    } catch (error) {
      return this.fail(delivery, event, toMuleError(error), lastTry);
    }
    if (!(result instanceof Promise)) return this.succeed(delivery, event, false);
    return result.then(
      () => this.succeed(delivery, event, true),
      (error) => this.fail(delivery, event, toMuleError(error), lastTry),
    );
  }

  /** A flow that waited may have had an effect, so its item keeps its place until it is recorded. */
  private succeed(delivery: Delivery, event: MuleEvent, waited: boolean): Outcome {
    const { page, index } = delivery;
    if (this.knownOutages.size > 0) this.knownOutages.clear();
    if (!page || this.actions || waited) return this.conclude(delivery, event, undefined);
    page.end(index!);
    void this.recorder.record(NO_CHANGES, page);
    return undefined;
  }

  private fail(delivery: Delivery, event: MuleEvent, error: MuleError, lastTry: boolean): Outcome {
    return error.isConnectivity && !lastTry ? error : this.conclude(delivery, event, error);
  }

  private conclude(delivery: Delivery, event: MuleEvent, error?: MuleError): Promise<MuleError | undefined> {
    return this.record(delivery, event, error).catch((fault) => {
      // Nothing was recorded, so the item is still in its page, in the failed list or at its source.
      const failure = this.faults.report(fault);
      return failure.isConnectivity ? failure : undefined;
    });
  }

  private async record(
    delivery: Delivery,
    event: MuleEvent,
    error: MuleError | undefined,
  ): Promise<undefined> {
    const { item, message, page, index, taken = NO_CHANGES, recurs } = delivery;
    const { id, version, ledgerValue } = item;
    const action =
      this.actions && id !== undefined
        ? await this.actions.plan({ id, version, attributes: message.attributes, succeeded: !error }, event)
        : undefined;
    const changes = taken.concat(event.run.item?.leftovers ?? NO_CHANGES);
    if (action) changes.push(this.actions!.storing(action));
    if (ledgerValue !== undefined) changes.push(this.position.ledgerChange([id!, ledgerValue]));
    const fingerprint = recurs && error ? digestOf(message.payload) : undefined;
    const parking = error && (await this.park(delivery, error, fingerprint));
    if (recurs) changes.push(...this.repeats.superseding(id, message.payload));
    if (parking) changes.push(...parking.changes);
    if (parking && fingerprint) this.repeats.add(id, fingerprint, parking.id);
    if (!page && changes.length === 0) return;

    page?.end(index!);
    if (!(await this.recorder.record(changes, page))) {
      this.dispatcher.halt();
      return;
    }
    if (ledgerValue !== undefined) this.position.remember([id!, ledgerValue]);
    parking?.announce();
    if (action) await this.actions!.perform(action);
  }

  private park({ item, message }: Delivery, error: MuleError, fingerprint?: string): Promise<Parking> {
    return this.term.runtime.failed.parkLarge({
      kind: this.source.kind,
      origin: this.origin,
      flow: this.term.flow.name,
      label: item.id,
      fingerprint,
      payload: message.payload,
      attributes: message.attributes,
      vars: EMPTY_OBJECT,
      resume: item.version ?? null,
      error,
    });
  }
}

/** With neither a version nor a stored place, nothing tells a second offer from a new item. */
function polledItem({ item: { id, version }, page, index }: Delivery): PolledItem | undefined {
  if (version !== undefined) return { identity: `${id}\n${version}`, leftovers: [] };
  return page && { identity: `${page.number}/${index}`, leftovers: [] };
}
