import type { MuleEvent } from '../engine/event.ts';
import type { FailedItemSummary } from '../engine/failed/failed-list.ts';
import type { Message } from '../engine/message.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Data, Value } from '../values/value.ts';

/** How far a source has read. */
export interface Mark {
  /** What `hinny watermark list` shows. After `watermark set` it is the text that the user typed. */
  readonly value: Value;
  /** Whatever else the source needs in order to go on. It is null after `watermark set`. */
  readonly cursor: Value;
}

/** `undefined` removes the key. */
export type LedgerUpdate = readonly [key: string, value: string | undefined];

export interface ItemIdentity {
  /** Items with the same id run one at a time, in order. It also labels the item in the failed list. */
  readonly id?: string | undefined;
  /** Tells apart the states of one id: a file's size and time, say. */
  readonly version?: string | undefined;
}

/** An item that is all there, as a row is. */
export interface WholeItem extends ItemIdentity, Message {}

/** An item that stays where it is until its turn comes, as a file does. */
export interface LazyItem extends ItemIdentity {
  readonly id: string;
  /** Written to the ledger, under the id, in the commit that records the item as done or failed. */
  readonly ledgerValue?: string | undefined;
  /**
   * Resolves to `undefined` if the item has gone or is not ready. A connectivity error pauses the source;
   * any other is logged once, and the item is left for a later poll.
   */
  open(): MaybePromise<Message | undefined>;
}

export type PollItem = WholeItem | LazyItem;

/** Items that the source will not offer again. They are stored in the commit that moves the mark. */
export interface MarkedPage {
  readonly items: readonly WholeItem[];
  readonly mark: Mark;
  readonly ledger?: readonly LedgerUpdate[] | undefined;
}

/**
 * Items that the source offers on every poll, until the ledger or an action hides them. They are not stored.
 * One whose id was in flight when the poll began, or whose action is still owed, is passed over.
 */
export interface UnmarkedPage {
  readonly items: readonly PollItem[];
  readonly mark?: undefined;
  /** Committed before the items run: the place to forget files that have gone. */
  readonly ledger?: readonly LedgerUpdate[] | undefined;
}

/** Up to about a thousand items. A page with no items, mark or ledger updates costs nothing. */
export type Page = MarkedPage | UnmarkedPage;

export interface PollContext {
  readonly flow: string;
  /** As it stood when the poll began. */
  readonly mark: Mark | undefined;
  /** Held in memory, and up to date with every commit. `watermark set` and `reset` empty it. */
  readonly ledger: ReadonlyMap<string, string>;
  /** Aborted when the source stops. */
  readonly signal: AbortSignal;
  /** For a fault that does not end the poll, such as one unreadable folder. Logged once while it lasts. */
  report(error: unknown): void;
}

export interface ProcessedItem extends ItemIdentity {
  readonly id: string;
  /** As the item arrived. */
  readonly attributes: Data;
  /** If not, the item is in the failed list, with its content. */
  readonly succeeded: boolean;
}

/** What is done to an item after its flow, such as moving a file. */
export interface AfterAction {
  /**
   * Decides what to do, as data that is stored with "processed"; `undefined` for nothing.
   * `event` is as the flow left it or, after a failed plan, holds just the attributes.
   */
  plan(item: ProcessedItem, event: MuleEvent): MaybePromise<Value | undefined>;
  /**
   * Tried again before each poll until it succeeds, and perhaps once more after a crash or a retry from the
   * failed list. So it must do nothing if the item has gone, or now has another version.
   */
  perform(plan: Value): Promise<void>;
}

/** The part of a polling source that knows the other system. `pollingSource` does the rest. */
export interface PollSource {
  readonly kind: FailedItemSummary['kind'];
  /** What the mark measures, such as `orders.id`. A mark that was saved for another subject is not used. */
  readonly subject?: string | undefined;
  /** How many items run at once if the flow has no `maxConcurrency`. The default is 16. */
  readonly concurrency?: number | undefined;
  /** Whether each item's flow runs in a transaction. */
  readonly transactional?: boolean | undefined;
  readonly after?: AfterAction | undefined;
  /**
   * One poll. The next page is asked for once this one is committed and its items have started, which may
   * take any length of time. A connectivity error is retried with back-off; any other, on the next tick.
   */
  poll(context: PollContext): AsyncIterable<Page>;
}
