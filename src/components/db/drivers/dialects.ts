import type { Dialect } from './driver.ts';

const doubleQuoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
const limit = (count: number): string => `LIMIT ${count}`;
const fetchFirst = (count: number): string => `OFFSET 0 ROWS FETCH FIRST ${count} ROWS ONLY`;

export const MYSQL: Dialect = {
  name: 'MySQL',
  syntax: { mysqlStyle: true },
  maxPlaceholders: 60_000,
  quoteName: (name) => `\`${name.replaceAll('`', '``')}\``,
  firstRows: limit,
  primaryKeyQuery: (table) => `SHOW KEYS FROM ${table} WHERE Key_name = 'PRIMARY'`,
  setIsolation: (level) => `SET SESSION TRANSACTION ISOLATION LEVEL ${level}`,
  connect: async (target) => (await import('./mysql.ts')).connect(target),
};

export const POSTGRES: Dialect = {
  name: 'PostgreSQL',
  syntax: { dollarQuotes: true, nestedComments: true },
  maxPlaceholders: 30_000,
  quoteName: doubleQuoted,
  firstRows: limit,
  primaryKeyQuery: () => `
    SELECT attname AS column_name FROM pg_constraint
    JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
    WHERE conrelid = to_regclass(:table) AND contype = 'p' ORDER BY array_position(conkey, attnum)`,
  setIsolation: (level) => `SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL ${level}`,
  connect: async (target) => (await import('./postgres.ts')).connect(target),
};

export const SQLITE: Dialect = {
  name: 'SQLite',
  syntax: { bracketNames: true },
  maxPlaceholders: 30_000,
  quoteName: doubleQuoted,
  firstRows: limit,
  primaryKeyQuery: () => 'SELECT name AS column_name FROM pragma_table_info(:name) WHERE pk > 0 ORDER BY pk',
  // It is always serializable.
  setIsolation: () => undefined,
  connect: async (target) => (await import('./sqlite.ts')).connect(target),
};

export const SQL_SERVER: Dialect = {
  name: 'SQL Server',
  syntax: { bracketNames: true, nestedComments: true },
  maxPlaceholders: 2000,
  quoteName: (name) => `[${name.replaceAll(']', ']]')}]`,
  firstRows: fetchFirst,
  primaryKeyQuery: () => `
    SELECT COL_NAME(c.object_id, c.column_id) AS column_name FROM sys.indexes i
    JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
    WHERE i.object_id = OBJECT_ID(:table) AND i.is_primary_key = 1 ORDER BY c.key_ordinal`,
  setIsolation: (level) => `SET TRANSACTION ISOLATION LEVEL ${level}`,
  connect: async (target) => (await import('./sql-server.ts')).connect(target),
};

export const ORACLE: Dialect = {
  name: 'Oracle',
  syntax: { plSql: true },
  maxPlaceholders: 0,
  quoteName: doubleQuoted,
  firstRows: fetchFirst,
  primaryKeyQuery: () => `
    SELECT column_name FROM all_constraints JOIN all_cons_columns USING (owner, constraint_name, table_name)
    WHERE constraint_type = 'P' AND (owner || '.' || table_name = UPPER(:table)
      OR owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') AND table_name = UPPER(:table))
    ORDER BY position`,
  setIsolation: (level) => `ALTER SESSION SET ISOLATION_LEVEL = ${level}`,
  connect: async (target) => (await import('./oracle.ts')).connect(target),
};
