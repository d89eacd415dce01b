import { toText } from '../../../formats/index.ts';
import { Binary } from '../../../values/binary.ts';
import { type DwObject, objectOf } from '../../../values/object.ts';
import { itemsOf } from '../../../values/sequence.ts';
import type { Shape } from '../../../values/shape.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import type { Database } from '../connection/database.ts';
import { Results } from '../drivers/results.ts';
import { badSql } from '../errors.ts';
import { bind } from '../parameters.ts';
import { plainSql, type Sql } from '../sql/statement.ts';

const NAME = '(?:[\\p{L}\\p{N}_$#]+|"[^"]+"|`[^`]+`|\\[[^\\]]+\\])';
const TABLE_NAME = new RegExp(`^(?:${NAME}\\.)*(${NAME})$`, 'u');

/** As the app spells them. Like Mule, the queries use them as they stand, so they may be quoted. */
export interface TableSettings {
  readonly table: string;
  readonly watermarkColumn: string | undefined;
  readonly idColumn: string | undefined;
  readonly maxRows: number | undefined;
  readonly timeout: number;
}

/** A watermark value, then the primary key that breaks its ties. Empty stands before every row. */
export type Position = readonly Value[];

/** The rows past `after`, or from it if `inclusive`, and up to `upTo`. */
export interface Range {
  readonly after: Position;
  readonly inclusive?: boolean;
  readonly upTo?: Position;
}

interface Column {
  /** In a query. */
  readonly sql: string;
  /** In a row. */
  readonly name: string;
}

export async function queryRows(
  database: Database,
  { timeout }: TableSettings,
  sql: Sql,
  values: readonly Value[] = [],
  results: Results = new Results(),
): Promise<DwArray> {
  await database.use({ timeout }, (connection) => connection.run(sql, values, results));
  return results.rows();
}

export function columnIn(shape: Shape, spelling: string, attribute: string, table: string): Column {
  const name = shape.names[shape.indexOf(unquoted(TABLE_NAME.exec(spelling)?.[1] ?? spelling))];
  if (name !== undefined) return { sql: spelling, name };
  throw badSql(`The ${attribute} "${spelling}" is not in ${table}, which has ${shape.names.join(', ')}`);
}

/** A table with a watermark column, read in the order of its positions. */
export class Table {
  /** The columns of a position. */
  readonly order: readonly Column[];
  /** The columns that tell apart the rows with one watermark value, or none if the table has no such key. */
  readonly identity: readonly Column[];
  /** If so, no two rows have the same position. */
  readonly hasPrimaryKey: boolean;
  private readonly label: readonly Column[];
  private readonly database: Database;
  private readonly settings: TableSettings;

  private constructor(database: Database, settings: TableSettings, shape: Shape, key: readonly Column[]) {
    const { table, watermarkColumn, idColumn } = settings;
    const mark = columnIn(shape, watermarkColumn!, 'watermarkColumn', table);
    const id = idColumn === undefined ? [] : [columnIn(shape, idColumn, 'idColumn', table)];
    this.database = database;
    this.settings = settings;
    this.order = [mark, ...key.filter(({ name }) => name !== mark.name)];
    this.identity = key.length > 0 ? key : id;
    this.label = id.length > 0 ? id : key;
    this.hasPrimaryKey = key.length > 0;
  }

  static async describe(database: Database, settings: TableSettings): Promise<Table> {
    const results = new Results();
    await queryRows(database, settings, plainSql(`SELECT * FROM ${settings.table} WHERE 1 = 0`), [], results);
    const { shape } = results;
    const names = await primaryKey(database, settings);
    const key = names.map((name) => ({ name, sql: database.dialect.quoteName(name) }));
    return new Table(database, settings, shape, names.every((name) => shape.names.includes(name)) ? key : []);
  }

  positionOf(row: DwObject): Position {
    return this.markOf(row) === null ? [] : this.order.map(({ name }) => row.get(name)!);
  }

  markOf(row: DwObject): Value {
    return row.get(this.order[0]!.name)!;
  }

  idOf(row: DwObject): string | undefined {
    const values = this.label.map(({ name }) => row.get(name) ?? null);
    return values.length === 0 || values.includes(null) ? undefined : values.map(idText).join('/');
  }

  rows(range: Range, limit?: number): Promise<DwArray> {
    return this.select('*', range, limit);
  }

  /** The same rows, with just enough columns to tell them apart. */
  keys(range: Range): Promise<DwArray> {
    const columns = new Map([this.order[0]!, ...this.identity].map(({ name, sql }) => [name, sql]));
    return this.select(this.identity.length > 0 ? [...columns.values()].join(', ') : '*', range, undefined);
  }

  rowsWithoutMark(limit?: number): Promise<DwArray> {
    const query = `SELECT * FROM ${this.settings.table} WHERE ${this.order[0]!.sql} IS NULL`;
    return queryRows(this.database, this.settings, plainSql(query + (limit ? this.ordering(limit) : '')));
  }

  private select(
    columns: string,
    { after, inclusive, upTo }: Range,
    limit: number | undefined,
  ): Promise<DwArray> {
    const mark = this.order[0]!.sql;
    // The plain bound beside each exact one lets the database use an index on the watermark column.
    const conditions = [after.length > 0 ? `${mark} >= :after0` : `${mark} IS NOT NULL`];
    if (after.length > 0 && !inclusive) conditions.push(this.isPast('after', after.length));
    if (upTo) conditions.push(`${mark} <= :upTo0`, `NOT ${this.isPast('upTo', upTo.length)}`);
    const statement = this.database.statement(
      `SELECT ${columns} FROM ${this.settings.table} WHERE ${conditions.join(' AND ')}${this.ordering(limit)}`,
    );
    const bounds = Object.entries({ after, upTo: upTo ?? [] }).flatMap(([name, position]) =>
      position.map((value, index) => [name + index, value]),
    );
    const { sql, values } = bind(statement, objectOf(Object.fromEntries(bounds)));
    return queryRows(this.database, this.settings, sql, values);
  }

  private isPast(bound: string, length: number, index = 0): string {
    const [column, parameter] = [this.order[index]!.sql, `:${bound}${index}`];
    if (index === length - 1) return `(${column} > ${parameter})`;
    return `(${column} > ${parameter} OR ${column} = ${parameter} AND ${this.isPast(bound, length, index + 1)})`;
  }

  private ordering(limit: number | undefined): string {
    const order = ` ORDER BY ${this.order.map(({ sql }) => sql).join(', ')}`;
    return limit === undefined ? order : `${order} ${this.database.dialect.firstRows(limit)}`;
  }
}

export function idText(value: Value): string {
  return value instanceof Binary ? value.bytes().toString('hex') : toText(value);
}

/** A view, or a query in the place of a table, has none. */
async function primaryKey(database: Database, settings: TableSettings): Promise<string[]> {
  const { table } = settings;
  const name = TABLE_NAME.exec(table)?.[1];
  if (name === undefined) return [];
  const statement = database.statement(database.dialect.primaryKeyQuery(table));
  const { sql, values } = bind(statement, objectOf({ table, name: unquoted(name) }));
  const rows = itemsOf(await queryRows(database, settings, sql, values)) as DwObject[];
  return rows.map((row) => toText(row.get('column_name')!));
}

function unquoted(name: string): string {
  return /^["`[]/.test(name) ? name.slice(1, -1) : name;
}
