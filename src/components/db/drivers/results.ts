import { DwObject, EMPTY_OBJECT } from '../../../values/object.ts';
import { cursorOf } from '../../../values/sequence.ts';
import { Shape } from '../../../values/shape.ts';
import { SpoolBuilder } from '../../../values/spool.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { queryFailed } from '../errors.ts';

/** Turns what a driver gives for a column, other than null, into a value. */
export type ColumnReader = (raw: never) => Value;

export interface Column {
  readonly name: string;
  /** Left out where the driver's value needs no change. */
  readonly read: ColumnReader | undefined;
}

/**
 * Gathers what a statement returns, in bounded memory. It never throws into a driver, which would leave the
 * connection in mid-reply: a fault is thrown when the rows are asked for.
 */
export class Results {
  readonly maxRows: number;
  readonly updateCounts: number[] = [];
  /** The columns of the last result set. */
  shape: Shape = EMPTY_OBJECT.shape;
  private readonly spools: SpoolBuilder[] = [];
  private spool = new SpoolBuilder();
  private readers: (ColumnReader | undefined)[] = [];
  private fault: unknown = undefined;

  constructor(maxRows: number = Number.POSITIVE_INFINITY) {
    this.maxRows = maxRows;
  }

  beginSet(columns: readonly Column[]): void {
    const names = columns.map((column) => column.name);
    this.shape = Shape.of(names, true);
    this.readers = columns.map((column) => column.read);
    this.spool = new SpoolBuilder();
    this.spools.push(this.spool);
    if (!this.shape.hasDuplicates) return;
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    this.fault ??= queryFailed(`The result has two columns called "${repeated}": give one of them an alias`);
  }

  /** Takes over the array. */
  addRow(fields: unknown[]): void {
    const { readers, spool } = this;
    if (spool.length >= this.maxRows || this.fault !== undefined) return;
    try {
      let size = 0;
      for (let index = 0; index < readers.length; index++) {
        const read = readers[index];
        const raw = fields[index];
        if (typeof raw === 'string' || raw instanceof Uint8Array) size += raw.length;
        if (read !== undefined && raw !== null) fields[index] = read(raw as never);
      }
      spool.add(new DwObject(this.shape, fields as Value[]), size);
    } catch (error) {
      this.fault = error;
    }
  }

  /** Ask once, when the statement has ended. */
  sets(): DwArray[] {
    if (this.fault !== undefined) throw this.fault;
    return this.spools.map((spool) => spool.build());
  }

  rows(): DwArray {
    return this.sets()[0] ?? [];
  }

  firstRow(): DwObject | undefined {
    return cursorOf(this.rows()).next() as DwObject | undefined;
  }
}
