import { randomBytes } from 'node:crypto';
import type { Change, Claim, Entry } from '../../state/store.ts';
import { QueueConsumer } from '../concurrency/queue-consumer.ts';
import type { Location } from '../location.ts';
import type { MuleError } from '../mule-error.ts';
import type { Runtime } from '../runtime.ts';
import {
  type FailedContent,
  largeBodyOf,
  PIECES_PREFIX,
  readFailedContent,
  removingContent,
  storePieces,
  storingContent,
} from './failed-content.ts';

/** Summaries, as JSON, by id. They are apart from the contents so that listing reads no payload. */
export const FAILED_SPACE = 'failed';
/** The ids that are on a retry queue, so that none is queued twice. */
export const RETRYING_SPACE = 'failed-retrying';

const TIME_DIGITS = 9;
/** Pieces with no item are what a crash left, once they are too old for anyone to be writing them. */
const ABANDONED_AFTER_MS = 3_600_000;

/** `hinny failed retry` puts an item's id on its origin's queue. The item stays listed until it is taken. */
export function retryQueue(origin: string): string {
  return `retry/${origin}`;
}

export interface FailedItemSummary {
  /** Ids sort by time. */
  readonly id: string;
  readonly kind: 'row' | 'file' | 'message' | 'record';
  /** Who can retry it, such as `flow/orders` or `batch/syncJob`. It must stay the same across restarts. */
  readonly origin: string;
  readonly flow: string;
  /** What a person would know it by: a file's path, a row's id. */
  readonly label?: string | undefined;
  readonly job?: string | undefined;
  readonly instance?: string | undefined;
  readonly step?: string | undefined;
  /** The same each time that a source offers the same item, so that it is listed once. */
  readonly fingerprint?: string | undefined;
  readonly failedAt: string;
  readonly error: {
    readonly type: string;
    readonly message: string;
    readonly location?: Location | undefined;
  };
}

export interface FailedItem extends FailedItemSummary, FailedContent {}

export type Failure = Omit<FailedItemSummary, 'id' | 'failedAt' | 'error'> &
  FailedContent & { readonly error: MuleError };

/** The changes that put an item on the list. Commit them with whatever lets go of it, then `announce`. */
export interface Parking {
  readonly id: string;
  readonly changes: readonly Change[];
  announce(): void;
}

/** Takes items up again. `taken` removes them from the list: commit it with their outcome or new home. */
export type RetryHandler = (item: FailedItem, taken: readonly Change[]) => Promise<void>;

export function summaryOf(entry: Entry): FailedItemSummary {
  return JSON.parse(Buffer.from(entry.value).toString());
}

/** The changes that take an item off the list. */
export function unlisting(id: string): Change[] {
  return [
    { kind: 'remove', space: FAILED_SPACE, key: id },
    { kind: 'remove', space: RETRYING_SPACE, key: id },
    ...removingContent(id),
  ];
}

/** Rows, files, messages and batch records that did not get through. They stay until retried or dropped. */
export class FailedList {
  private readonly runtime: Runtime;
  private sequence = 0;

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  park(failure: Failure): Parking {
    return this.parking(this.nextId(), failure, false);
  }

  /** The same, for a payload of any size. Most of a large one is written before this resolves. */
  async parkLarge(failure: Failure): Promise<Parking> {
    const body = largeBodyOf(failure.payload);
    if (!body) return this.park(failure);
    await this.clearAbandonedPieces();
    const id = this.nextId();
    await storePieces(this.runtime.state, PIECES_PREFIX + id, body);
    return this.parking(id, failure, true);
  }

  private async clearAbandonedPieces(): Promise<void> {
    const { state, clock } = this.runtime;
    for (const space of await state.spaces(PIECES_PREFIX)) {
      const id = space.slice(PIECES_PREFIX.length);
      const isOld = clock.now() - Number.parseInt(id.slice(0, TIME_DIGITS), 36) > ABANDONED_AFTER_MS;
      if (isOld && !(await state.get(FAILED_SPACE, id))) await state.commit([{ kind: 'clear', space }]);
    }
  }

  private parking(id: string, failure: Failure, inPieces: boolean): Parking {
    const { payload, attributes, vars, resume, error, ...facts } = failure;
    const { clock, secrets, events } = this.runtime;
    const summary: FailedItemSummary = {
      id,
      ...facts,
      failedAt: new Date(clock.now()).toISOString(),
      error: { type: `${error.type}`, message: secrets.mask(error.message), location: error.site?.location },
    };
    return {
      id,
      changes: [
        { kind: 'put', space: FAILED_SPACE, key: id, value: Buffer.from(JSON.stringify(summary)) },
        storingContent(id, { payload, attributes, vars, resume }, inPieces, secrets),
      ],
      announce: () => events.emit('item-failed', summary),
    };
  }

  /** The consumer of an origin's retries. The caller starts it, and may stop it. */
  retries(origin: string, flow: string, concurrency: number, handler: RetryHandler): QueueConsumer {
    const handle = (claim: Claim): Promise<void> => this.retry(claim, handler);
    return new QueueConsumer(this.runtime, { queue: retryQueue(origin), flow, concurrency, handle });
  }

  private async retry(claim: Claim, handler: RetryHandler): Promise<void> {
    const { state } = this.runtime;
    const id = Buffer.from(claim.value).toString();
    const [summary, content] = await Promise.all([state.get(FAILED_SPACE, id), readFailedContent(state, id)]);
    if (!summary || !content) return state.commit([{ kind: 'ack', claim }]);
    return handler({ ...summaryOf(summary), ...content }, [{ kind: 'ack', claim }, ...unlisting(id)]);
  }

  private nextId(): string {
    const time = this.runtime.clock.now().toString(36).padStart(TIME_DIGITS, '0');
    const order = (this.sequence++ % 36 ** 3).toString(36).padStart(3, '0');
    return `${time}${order}${randomBytes(2).toString('hex')}`;
  }
}
