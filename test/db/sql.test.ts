import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MYSQL, ORACLE, POSTGRES, SQL_SERVER, SQLITE } from '../../src/components/db/drivers/dialects.ts';
import { MultiRowInsert } from '../../src/components/db/sql/multi-row.ts';
import { splitScript } from '../../src/components/db/sql/script.ts';
import { parseStatement, render } from '../../src/components/db/sql/statement.ts';
import { textOf, tokenize } from '../../src/components/db/sql/tokens.ts';

const dialect = fc.constantFrom(MYSQL, POSTGRES, SQLITE, SQL_SERVER, ORACLE);
const awkwardText = fc.string({ unit: fc.constantFrom(...`'"\`\\[]{}()$:;#-/* \nqE1a😀`), maxLength: 30 });

describe('named parameters', () => {
  test.each([
    [MYSQL, String.raw`SELECT 'it\'s :no', ":no", ${'`:no`'}, @n := :a # :no${'\n'}, 1--:b`, ['a', 'b']],
    [
      POSTGRES,
      String.raw`SELECT '\', :a::int, E'\':no', $x$ $$ :no $x$, l[1:2] /* /* :no */ :no */ #> :b`,
      ['a', 'b'],
    ],
    [SQL_SERVER, 'SELECT [a]]:no] FROM t WHERE x=:größe AND y IN(:a.b,:1)', ['größe', 'a.b', '1']],
    [ORACLE, "BEGIN x := q'[it's :no]' || :a; END;", ['a']],
  ])('are found only in code: %#', ({ syntax }, sql, names) => {
    expect(parseStatement(sql, syntax).names).toEqual(names);
  });

  test('are never found in a string, whatever it holds', () => {
    const property = fc.property(dialect, awkwardText, ({ syntax }, text) => {
      const escaped = (syntax.mysqlStyle ? text.replaceAll('\\', '\\\\') : text).replaceAll("'", "''");
      const statement = parseStatement(`SELECT :a, '${escaped}', :b`, syntax);
      expect(statement).toMatchObject({ parts: ['SELECT ', `, '${escaped}', `, ''], isSeveral: false });
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('tokens add up to the text, however broken it is', () => {
    const property = fc.property(dialect, awkwardText, fc.boolean(), ({ syntax }, text, withExpressions) => {
      expect(textOf(tokenize(text, syntax, withExpressions))).toBe(text);
    });
    fc.assert(property, { seed: 2, numRuns: 1000 });
  });
});

describe('inserts of many rows', () => {
  const rewritten = (sql: string) => {
    const insert = MultiRowInsert.from(parseStatement(sql, MYSQL.syntax));
    return insert && render(insert.forRows(2), (index) => `$${index}`);
  };

  test('repeat the values', () => {
    expect(rewritten("insert into t (a, b) values (:a, concat(')', :b));")).toBe(
      "insert into t (a, b) values ($0, concat(')', $1)),($2, concat(')', $3))",
    );
  });

  test.each([
    'INSERT INTO t VALUES (:a, (SELECT max(n) + 1 FROM u))',
    'INSERT IGNORE INTO t VALUES (:a)',
    'INSERT INTO t VALUES (:a), (:b)',
    'INSERT INTO t VALUES (:a) ON DUPLICATE KEY UPDATE a = VALUES(a)',
    'INSERT INTO t SET a = :a',
  ])('are not made of %s', (sql) => expect(rewritten(sql)).toBeUndefined());
});

test.each([
  [MYSQL, ['CREATE TABLE event (begin_at INT)', 'BEGIN', "SELECT CASE WHEN 1 THEN ';' END"], ';\n'],
  [
    MYSQL,
    ['CREATE PROCEDURE p() BEGIN CASE 1 WHEN 1 THEN DO 1; END CASE; WHILE 0 DO DO 1; END WHILE; END', 'DO 1'],
    ';',
  ],
  [SQL_SERVER, ['CREATE PROC p AS BEGIN SELECT 1; SELECT 2; END', "SELECT '\nGO\n'"], '\r\nGO\r\n'],
  [ORACLE, ['DECLARE n INT; BEGIN IF n > 0 THEN NULL; END IF; END;', 'DROP TABLE t'], '\n/\n'],
])('a script is divided between its statements: %#', ({ syntax }, statements, divider) => {
  expect(splitScript(`-- first\n${statements.join(divider)}${divider}-- last`, syntax)).toEqual(statements);
});
