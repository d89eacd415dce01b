import type { Runtime } from '../../../engine/runtime.ts';
import type { MarkedPage, PollContext, PollSource, WholeItem } from '../../../polling/poll-source.ts';
import type { DwObject } from '../../../values/object.ts';
import { itemsOf } from '../../../values/sequence.ts';
import { Spool } from '../../../values/spool.ts';
import type { DwArray } from '../../../values/value.ts';
import type { Database } from '../connection/database.ts';
import { sizeOfRow } from '../drivers/sql-values.ts';
import { type Sighting, unseen } from './fingerprints.ts';
import { PAGE_ROWS, PAGE_SIZE, type RowSource } from './row-source.ts';
import { Table, type TableSettings } from './table.ts';
import { sameMark, Window } from './window.ts';

/** Queries grow, so that a watermark column with no index costs few scans. Their rows wait in a spool. */
const QUERY_GROWTH = 4;
const MOST_ROWS_PER_QUERY = 256 * PAGE_ROWS;

/** Delivers each row once: those past the watermark, and those that turn up late in the window behind it. */
export class WatermarkSource implements PollSource {
  readonly kind = 'row';
  readonly subject: string;
  private readonly database: RowSource['database'];
  private readonly settings: TableSettings;
  private readonly runtime: Runtime;
  private table: Table | undefined = undefined;
  private window: Window | undefined = undefined;
  private hasWarnedOfNulls = false;

  constructor({ database, settings, runtime }: RowSource) {
    this.database = database;
    this.settings = settings;
    this.runtime = runtime;
    this.subject = `${settings.table}.${settings.watermarkColumn}`.toLowerCase();
  }

  async *poll({ flow, mark, ledger, signal }: PollContext): AsyncGenerator<MarkedPage> {
    try {
      this.table ??= await this.describe(await this.database(flow), flow);
      const order = JSON.stringify(
        [this.table.order, this.table.identity].map((columns) => columns.map(({ name }) => name)),
      );
      if (!this.window?.matches(order, mark)) this.window = new Window(order, mark, ledger);
      yield* new Poll(this.table, this.window, this.settings.maxRows, this.runtime, signal).pages();
    } catch (error) {
      // The table may have been altered.
      this.table = undefined;
      throw error;
    }
  }

  private async describe(database: Database, flow: string): Promise<Table> {
    const table = await Table.describe(database, this.settings);
    if (!this.hasWarnedOfNulls && itemsOf(await table.rowsWithoutMark(1)).length > 0) {
      this.hasWarnedOfNulls = true;
      const { table: name, watermarkColumn } = this.settings;
      const hazard = `${name} has rows whose ${watermarkColumn} is null. Such rows are seen only until there is a watermark`;
      this.runtime.log.warn(`${hazard}: make the column NOT NULL, with a default`, flow);
    }
    return table;
  }
}

class Poll {
  private readonly table: Table;
  private readonly window: Window;
  private readonly runtime: Runtime;
  private readonly signal: AbortSignal;
  private rowsLeft: number;

  constructor(
    table: Table,
    window: Window,
    maxRows: number | undefined,
    runtime: Runtime,
    signal: AbortSignal,
  ) {
    this.table = table;
    this.window = window;
    this.rowsLeft = maxRows || Number.POSITIVE_INFINITY;
    this.runtime = runtime;
    this.signal = signal;
  }

  private get isCutShort(): boolean {
    return this.rowsLeft === 0 || this.signal.aborted;
  }

  async *pages(): AsyncGenerator<MarkedPage> {
    const { table, window } = this;
    if (window.end.length === 0) yield* this.deliver(await table.rowsWithoutMark(), false);
    yield* this.lateRows();
    yield* this.newRows();
    if (this.isCutShort) return;
    window.expire();
    window.shrink(true);
    if (window.hasUpdates) yield { items: [], ...window.save() };
  }

  private async *lateRows(): AsyncGenerator<MarkedPage> {
    const { table, window } = this;
    const due = window.dueForCheck(this.runtime.clock.now());
    if (!due) return;
    const [late] = unseen(table, await table.keys(due.range), window.seen);
    if (late) yield* this.deliver(await table.rows(due.range), false);
    if (!this.isCutShort) due.checked();
  }

  private async *newRows(): AsyncGenerator<MarkedPage> {
    const { table, window } = this;
    for (let limit = PAGE_ROWS; !this.isCutShort; ) {
      const after = window.end;
      // With no key to break ties, a query may have stopped in the middle of some, so they are read again.
      const rows = await table.rows(
        { after, inclusive: !table.hasPrimaryKey && window.remembersTies },
        limit,
      );
      yield* this.deliver(rows, true);
      if ((rows instanceof Spool ? rows.knownLength : itemsOf(rows).length) < limit) return;
      const isStuck = table.hasPrimaryKey ? window.end === after : sameMark(window.end, after);
      if (limit < MOST_ROWS_PER_QUERY || isStuck) limit *= QUERY_GROWTH;
    }
  }

  /** The rows that have not been seen, a page at a time. Only rows past the watermark `advance` it. */
  private *deliver(rows: DwArray, advances: boolean): Generator<MarkedPage> {
    let sightings: Sighting[] = [];
    let size = 0;
    for (const sighting of unseen(this.table, rows, this.window.seen)) {
      if (sighting.row && (sightings.length >= PAGE_ROWS || size > PAGE_SIZE || this.rowsLeft === 0)) {
        if (sightings.length > 0) yield this.pageOf(sightings, advances);
        if (this.isCutShort) return;
        sightings = [];
        size = 0;
      }
      sightings.push(sighting);
      if (!sighting.row) continue;
      size += sizeOfRow(sighting.row.values);
      this.rowsLeft--;
    }
    if (sightings.length > 0) yield this.pageOf(sightings, advances);
  }

  private pageOf(sightings: readonly Sighting[], advances: boolean): MarkedPage {
    const { table, window } = this;
    const items: WholeItem[] = [];
    for (const { row } of sightings) {
      if (row) items.push({ id: table.idOf(row), payload: row, attributes: null });
    }
    const last = items.at(-1)?.payload as DwObject | undefined;
    const prints = sightings.map(({ print }) => print);
    window.append(advances && last ? table.positionOf(last) : window.end, prints, this.runtime.clock.now());
    // While late rows are being picked out, every fingerprint is still needed.
    if (advances) window.shrink(table.hasPrimaryKey);
    return { items, ...window.save() };
  }
}
