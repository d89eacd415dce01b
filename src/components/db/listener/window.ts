import { decodeData, encodeData } from '../../../formats/index.ts';
import type { LedgerUpdate, Mark } from '../../../polling/poll-source.ts';
import { Binary } from '../../../values/binary.ts';
import { textOfKey } from './fingerprints.ts';
import type { Position, Range } from './table.ts';

/** How late a row may commit. It also covers the hour that a local clock repeats in autumn. */
const WINDOW_MS = 2 * 3_600_000;
const WINDOW_ROWS = 250_000;

/** The newest rows are looked at on every poll, and older ones ever less often, down to this. */
const LONGEST_CHECK_INTERVAL_MS = 60_000;
const ALWAYS_CHECKED = [
  { rows: 2000, age: LONGEST_CHECK_INTERVAL_MS },
  { rows: 100, age: WINDOW_MS },
];

/** The rows of one page. None of them is past `end`. */
interface Segment {
  readonly key: string;
  readonly end: Position;
  readonly deliveredAt: number;
  readonly prints: Float64Array;
  checkedAt: number;
}

type Cursor = [revision: number, order: string, floor: Position, settledKey: string | null];

/**
 * The stretch behind the watermark in which a row may still turn up, and the rows in it that have been
 * delivered. It runs from `floor` to `end`, and is stored in the ledger, a segment to an entry.
 */
export class Window {
  readonly seen = new Set<number>();
  private readonly order: string;
  private readonly segments: Segment[] = [];
  /** The last segment to have left. A mark that a driver has rounded down lets its rows be read again. */
  private settled: Segment | undefined = undefined;
  private floor: Position = [];
  private revision = 0;
  private size = 0;
  private updates: LedgerUpdate[] = [];

  /** `order` names the columns of a position. If they have changed, only the watermark value carries over. */
  constructor(order: string, mark: Mark | undefined, ledger: ReadonlyMap<string, string>) {
    this.order = order;
    const [revision = 0, savedOrder, floor = [], settledKey] = (mark?.cursor ?? []) as Partial<Cursor>;
    this.revision = revision;
    if (savedOrder !== order) {
      this.floor = mark && mark.value !== null ? [mark.value] : [];
      this.updates = [...ledger.keys()].map((key) => [key, undefined]);
      return;
    }
    this.floor = floor;
    for (const [key, text] of [...ledger].sort(([a], [b]) => Number(a) - Number(b))) {
      const [end, deliveredAt, bytes] = decodeData(Buffer.from(text, 'base64')) as [Position, number, Binary];
      const prints = new Float64Array(Uint8Array.from(bytes.bytes()).buffer);
      this.add({ key, end, deliveredAt, prints, checkedAt: deliveredAt });
      if (key === settledKey) this.settleOldest();
    }
  }

  /** The position of the furthest row delivered. */
  get end(): Position {
    return this.segments.at(-1)?.end ?? this.floor;
  }

  /** Whether rows that tie with the watermark can still be told from those delivered. */
  get remembersTies(): boolean {
    return !sameMark(this.floor, this.end);
  }

  get hasUpdates(): boolean {
    return this.updates.length > 0;
  }

  /** Whether it is what the state holds. It is not after a commit has failed, or the mark was set by hand. */
  matches(order: string, mark: Mark | undefined): boolean {
    const [revision] = (mark?.cursor ?? []) as Partial<Cursor>;
    return order === this.order && revision === this.revision && !this.hasUpdates;
  }

  append(end: Position, fingerprints: readonly number[], now: number): void {
    const prints = Float64Array.from(fingerprints);
    const key = `${this.revision + 1}`;
    this.add({ key, end, deliveredAt: now, prints, checkedAt: now });
    const bytes = encodeData([end, now, Binary.of(new Uint8Array(prints.buffer))]);
    this.updates.push([key, Buffer.from(bytes).toString('base64')]);
  }

  /** What has to be committed for the state to match. */
  save(): { mark: Mark; ledger: LedgerUpdate[] } {
    const cursor: Cursor = [++this.revision, this.order, this.floor, this.settled?.key ?? null];
    return { mark: { value: this.end[0] ?? null, cursor }, ledger: this.updates.splice(0) };
  }

  /** The range that is due to be searched for late rows. Call `checked` once all that it holds is delivered. */
  dueForCheck(now: number): { range: Range; checked(): void } | undefined {
    const { segments, end } = this;
    let first = segments.length;
    let newer = 0;
    for (let index = segments.length - 1; index >= 0; index--) {
      const { prints, deliveredAt, checkedAt } = segments[index]!;
      newer += prints.length;
      const isNew = ALWAYS_CHECKED.some(({ rows, age }) => newer <= rows && now - deliveredAt < age);
      const interval = Math.min(checkedAt - deliveredAt, LONGEST_CHECK_INTERVAL_MS);
      if (isNew || Math.abs(now - checkedAt) >= interval) first = index;
    }
    if (first === segments.length || end.length === 0) return undefined;
    const due = segments.slice(first);
    const after = segments[first - 1]?.end ?? this.floor;
    return {
      // A position that is just the watermark value may be shared with rows that are due.
      range: { after, inclusive: after.length === 1 && !sameMark(after, this.floor), upTo: end },
      checked() {
        for (const segment of due) segment.checkedAt = now;
      },
    };
  }

  /** Lets go of segments that were checked a whole window after the watermark had moved past them. */
  expire(): void {
    for (;;) {
      const [oldest] = this.segments;
      const successor = oldest && this.segments.find(({ end }) => !sameMark(end, oldest.end));
      if (!successor || oldest.checkedAt < successor.deliveredAt + WINDOW_MS) return;
      this.settleOldest();
    }
  }

  /** Keeps to the limit of rows. Ties with the watermark go only with `evenTies`. */
  shrink(evenTies: boolean): void {
    while (this.size > WINDOW_ROWS && this.end.length > 0) {
      if (!evenTies && sameMark(this.segments[0]!.end, this.end)) return;
      this.settleOldest();
    }
  }

  private add(segment: Segment): void {
    this.segments.push(segment);
    this.size += segment.prints.length;
    for (const print of segment.prints) this.seen.add(print);
  }

  private settleOldest(): void {
    if (this.settled) {
      for (const print of this.settled.prints) this.seen.delete(print);
      this.updates.push([this.settled.key, undefined]);
    }
    this.settled = this.segments.shift()!;
    this.size -= this.settled.prints.length;
    this.floor = this.settled.end;
  }
}

export function sameMark([a]: Position, [b]: Position): boolean {
  return a === undefined || b === undefined ? a === b : textOfKey(a) === textOfKey(b);
}
