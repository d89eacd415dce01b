import { hasKeyword, type Sql, type Statement, statementOf } from './statement.ts';
import { closingIndex, keywordOf, type Token } from './tokens.ts';

/** With any of these, a row's result depends on the rows before it, or its count may be other than one. */
const ROW_BY_ROW = ['SELECT', 'IGNORE', 'OR', 'OUTPUT', 'RETURNING', 'CONFLICT', 'DUPLICATE'];

const KEPT_SIZES = 8;

/** A plain `INSERT … VALUES (…)`, which can take many rows at once and mean the same. */
export class MultiRowInsert {
  private readonly head: string;
  private readonly row: readonly string[];
  private readonly bySize = new Map<number, Sql>();

  private constructor(head: Sql, row: Sql) {
    this.head = head.parts[0]!;
    this.row = row.parts;
  }

  static from(statement: Statement): MultiRowInsert | undefined {
    const { tokens, verb, names } = statement;
    if (verb !== 'INSERT' || names.length === 0 || hasKeyword(statement, ...ROW_BY_ROW)) return undefined;
    const values = tokens.findIndex((token) => keywordOf(token) === 'VALUES');
    const isOpening = (token: Token, index: number): boolean => index > values && keywordOf(token) === '(';
    const open = values < 0 ? -1 : tokens.findIndex(isOpening);
    if (open < 0 || closingIndex(tokens, open) !== tokens.length - 1) return undefined;
    const head = statementOf(tokens.slice(0, open));
    return head.names.length === 0 ? new MultiRowInsert(head, statementOf(tokens.slice(open))) : undefined;
  }

  forRows(count: number): Sql {
    let sql = this.bySize.get(count);
    if (!sql) {
      if (this.bySize.size === KEPT_SIZES) this.bySize.clear();
      sql = this.repeated(count);
      this.bySize.set(count, sql);
    }
    return sql;
  }

  private repeated(count: number): Sql {
    const inner = this.row.slice(1, -1);
    const between = `${this.row.at(-1)},${this.row[0]}`;
    const parts = [this.head + this.row[0], ...inner];
    for (let row = 1; row < count; row++) parts.push(between, ...inner);
    parts.push(this.row.at(-1)!);
    return { parts, rowWidth: this.row.length - 1 };
  }
}
