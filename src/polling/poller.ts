import { setImmediate } from 'node:timers/promises';
import type { QueueConsumer } from '../engine/concurrency/queue-consumer.ts';
import type { MuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Source } from '../engine/source.ts';
import { StateConflict } from '../state/store.ts';
import { Deliveries } from './deliveries.ts';
import { Faults } from './faults.ts';
import { LeftBehindCheck } from './left-behind.ts';
import type { MarkedPage, PollSource, UnmarkedPage } from './poll-source.ts';
import { Position } from './position.ts';
import type { Schedule } from './schedule.ts';
import { type Duty, ScheduledSource, type Term } from './scheduled-source.ts';
import { StoredPage } from './stored-page.ts';

/** What a polling element's `create` returns. */
export function pollingSource(source: PollSource, schedule: Schedule, runtime: Runtime): Source {
  runtime.service(LeftBehindCheck);
  return new ScheduledSource(runtime, schedule, (term) => new Poller(term, source));
}

/** Asks a source for pages, and moves its mark only in the commit that stores the items behind it. */
class Poller implements Duty {
  readonly retries = true;
  private readonly term: Term;
  private readonly source: PollSource;
  private readonly faults: Faults;
  private readonly position: Position;
  private readonly deliveries: Deliveries;
  private readonly failedRetries: QueueConsumer;
  private readonly recovery: Promise<unknown>;
  private recovered = false;
  private repeatsLoaded = false;
  private lastPage = 0;
  private failing = false;

  constructor(term: Term, source: PollSource) {
    this.term = term;
    this.source = source;
    this.faults = new Faults(term);
    this.position = new Position(term, source.subject);
    this.deliveries = new Deliveries(term, source, this.position, this.faults);
    const { origin, concurrency } = this.deliveries;
    this.failedRetries = term.runtime.failed.retries(origin, term.flow.name, concurrency, (item, taken) =>
      this.deliveries.retry(item, taken),
    );
    term.signal.addEventListener('abort', () => this.failedRetries.stop());
    // What an earlier run left does not wait for the schedule.
    this.recovery = term.runtime.work.track(() => this.recover().catch((error) => this.faults.report(error)));
  }

  async tick(): Promise<MuleError | undefined> {
    const { runtime, flow, signal } = this.term;
    await this.recovery;
    this.faults.beginPoll();
    try {
      await this.recover();
      await this.poll();
    } catch (error) {
      if (signal.aborted) return undefined;
      if (error instanceof StateConflict) {
        runtime.log.info('The mark was changed during a poll. The next poll starts from it.', flow.name);
        return undefined;
      }
      this.failing = true;
      return this.faults.report(error);
    }
    if (this.failing) runtime.log.info('Polling works again', flow.name);
    this.failing = false;
    return undefined;
  }

  async settled(): Promise<void> {
    await this.recovery;
    await this.deliveries.settled();
  }

  private async recover(): Promise<void> {
    if (this.recovered) return;
    const { runtime, flow, signal } = this.term;
    const { deliveries } = this;
    if (this.lastPage === 0) await deliveries.actions?.load();
    for await (const page of StoredPage.leftBy(flow.name, runtime.state)) {
      if (page.number <= this.lastPage) continue;
      this.lastPage = page.number;
      deliveries.addStored(page);
      await deliveries.dispatcher.room();
    }
    this.recovered = true;
    if (!signal.aborted) this.failedRetries.start();
  }

  private async poll(): Promise<void> {
    const { position, deliveries } = this;
    const { dispatcher, actions } = deliveries;
    if (dispatcher.isHalted) return;
    await actions?.performOverdue();
    if (await position.isStale()) {
      // Items in flight are about to write to the ledger.
      if (position.ledger.size > 0) await deliveries.settled();
      await position.load();
    }
    const passedOver = new Set([...dispatcher.busyIds(), ...(actions?.overdueIds() ?? [])]);
    const pages = this.source.poll({
      flow: this.term.flow.name,
      mark: position.mark,
      ledger: position.ledger,
      signal: this.term.signal,
      report: (error) => void this.faults.report(error),
    });
    for await (const page of pages) {
      if (dispatcher.isHalted) return;
      if (page.mark) await this.takeMarked(page);
      else await this.takeUnmarked(page, passedOver);
      await dispatcher.room();
      if (dispatcher.isHalted) return;
    }
  }

  private async takeMarked({ items, mark, ledger = [] }: MarkedPage): Promise<void> {
    if (items.length === 0) return this.position.advance(mark, ledger, []);
    const page = new StoredPage(this.term.flow.name, ++this.lastPage, items);
    try {
      await this.position.advance(mark, ledger, [page.storing()]);
    } catch (error) {
      // A commit whose answer was lost may have been applied, so the next poll looks for the page.
      this.lastPage--;
      this.recovered = false;
      throw error;
    }
    this.deliveries.addStored(page);
  }

  private async takeUnmarked({ items, ledger = [] }: UnmarkedPage, passedOver: Set<string>): Promise<void> {
    const { deliveries } = this;
    if (ledger.length > 0) await this.position.advance(undefined, ledger, []);
    const offered = items.filter(({ id }) => id === undefined || !passedOver.has(id));
    if (offered.length === 0) return;
    if (!this.repeatsLoaded) await deliveries.repeats.load(this.term.runtime.state, deliveries.origin);
    this.repeatsLoaded = true;
    deliveries.addOffered(offered);
    // These items may need no commit, and then nothing else would let timers and signals in.
    await setImmediate();
  }
}
