import { join } from 'node:path';
import Libsql from 'libsql';
import { scratchFolder } from '../support/scratch.ts';

/** A database for the contract suites. `sql` goes around Hinny, through the driver. */
export interface TestDatabase {
  kind: 'sqlite' | 'mariadb' | 'postgres';
  url: string;
  sql(text: string): Promise<Record<string, unknown>[]>;
}

export const COLUMN_TYPES = {
  sqlite: {
    serial: 'INTEGER PRIMARY KEY AUTOINCREMENT',
    time: 'TEXT',
    bytes: 'BLOB',
    json: 'TEXT',
    exact: 'TEXT',
  },
  mariadb: {
    serial: 'BIGINT AUTO_INCREMENT PRIMARY KEY',
    time: 'DATETIME(6)',
    bytes: 'LONGBLOB',
    json: 'JSON',
    exact: 'DECIMAL(40,10)',
  },
  postgres: {
    serial: 'BIGSERIAL PRIMARY KEY',
    time: 'TIMESTAMP',
    bytes: 'BYTEA',
    json: 'JSON',
    exact: 'NUMERIC(40,10)',
  },
};

export function sqliteDatabase(): TestDatabase {
  const file = join(scratchFolder(), 'test.db');
  async function sql(text: string) {
    const client = new Libsql(file);
    try {
      if (/^SELECT/.test(text)) return client.prepare(text).all([]) as Record<string, unknown>[];
      client.exec(text);
      return [];
    } finally {
      client.close();
    }
  }
  return { kind: 'sqlite', url: `jdbc:sqlite:${file}`, sql };
}

export function config(url: string, inside = '', name = 'db') {
  const escaped = url.replaceAll('&', '&amp;');
  return `<db:config name="${name}"><db:generic-connection url="${escaped}">${inside}</db:generic-connection></db:config>`;
}

/** `parameters` is DataWeave. */
export function operation(name: string, sql: string, parameters = '', attributes = '', inside = '') {
  const element = name.startsWith('bulk') ? 'db:bulk-input-parameters' : 'db:input-parameters';
  const input = parameters && `<${element}><![CDATA[#[${parameters}]]]></${element}>`;
  return `<db:${name} config-ref="db" ${attributes}><db:sql><![CDATA[${sql}]]></db:sql>${input}${inside}</db:${name}>`;
}

/** A query for the numbers from 1 to `count`, as the column `n`. */
export function series({ kind }: TestDatabase, count: number) {
  if (kind === 'postgres') return `SELECT n FROM generate_series(1, ${count}) n`;
  if (kind === 'mariadb') return `SELECT seq AS n FROM seq_1_to_${count}`;
  return `WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${count}) SELECT n FROM s`;
}

export async function createTable(db: TestDatabase, name: string, columns: string) {
  await db.sql(`DROP TABLE IF EXISTS ${name}; CREATE TABLE ${name} (${columns})`);
}

export async function column(db: TestDatabase, query: string) {
  return (await db.sql(query)).map((row) => `${Object.values(row)[0]}`);
}

export function range(first: number, last: number) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
