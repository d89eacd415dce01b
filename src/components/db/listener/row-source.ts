import type { Runtime } from '../../../engine/runtime.ts';
import type { PollSource, UnmarkedPage, WholeItem } from '../../../polling/poll-source.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import type { DwObject } from '../../../values/object.ts';
import { cursorOf } from '../../../values/sequence.ts';
import type { DwArray } from '../../../values/value.ts';
import type { Database } from '../connection/database.ts';
import { Results } from '../drivers/results.ts';
import { sizeOfRow } from '../drivers/sql-values.ts';
import { plainSql } from '../sql/statement.ts';
import { columnIn, idText, queryRows, type TableSettings } from './table.ts';

export const PAGE_ROWS = 1000;
/** A page of large rows ends sooner. */
export const PAGE_SIZE = 4 << 20;

export interface RowSource {
  database(flow: string): MaybePromise<Database>;
  readonly settings: TableSettings;
  readonly runtime: Runtime;
}

/** With no watermark, every row is offered on every poll. */
export function wholeTableSource({ database, settings }: RowSource): PollSource {
  const { table, idColumn, maxRows } = settings;
  const query = plainSql(`SELECT * FROM ${table}`);
  return {
    kind: 'row',
    async *poll({ flow }) {
      const results = new Results(maxRows || undefined);
      const rows = await queryRows(await database(flow), settings, query, [], results);
      const column =
        idColumn === undefined ? undefined : columnIn(results.shape, idColumn, 'idColumn', table);
      yield* pagesOf(rows, (row) => {
        const id = column ? row.get(column.name)! : null;
        return id === null ? undefined : idText(id);
      });
    },
  };
}

function* pagesOf(rows: DwArray, idOf: (row: DwObject) => string | undefined): Generator<UnmarkedPage> {
  const cursor = cursorOf(rows);
  let items: WholeItem[] = [];
  let size = 0;
  for (let row = cursor.next(); row !== undefined; row = cursor.next()) {
    size += sizeOfRow((row as DwObject).values);
    items.push({ id: idOf(row as DwObject), payload: row, attributes: null });
    if (items.length < PAGE_ROWS && size < PAGE_SIZE) continue;
    yield { items };
    items = [];
    size = 0;
  }
  yield { items };
}
