import type { Target } from '../drivers/driver.ts';
import { badSql } from '../errors.ts';
import { parseStatement, type Statement } from '../sql/statement.ts';

// SQL may be built from data, and a parsed statement takes some thirty times the memory of its text.
const KEPT_STATEMENTS = 500;
const KEPT_CHARACTERS = 200_000;

/** One database's statements, each parsed and checked once. */
export class StatementCache {
  private readonly target: Target;
  private readonly statements = new Map<string, Statement>();
  private characters = 0;

  constructor(target: Target) {
    this.target = target;
  }

  get(text: string): Statement {
    return this.statements.get(text) ?? this.keep(text, this.parse(text));
  }

  private keep(text: string, statement: Statement): Statement {
    if (this.statements.size === KEPT_STATEMENTS || this.characters + text.length > KEPT_CHARACTERS) {
      this.statements.clear();
      this.characters = 0;
    }
    this.statements.set(text, statement);
    this.characters += text.length;
    return statement;
  }

  private parse(text: string): Statement {
    const { dialect, options } = this.target;
    const statement = parseStatement(text, dialect.syntax);
    if (statement.tokens.length === 0) throw badSql('The SQL is empty');
    const takesSeveral =
      ['SQL Server', 'Oracle'].includes(dialect.name) || options.get('allowmultiqueries') === 'true';
    if (statement.isSeveral && !takesSeveral) {
      throw badSql(
        'The SQL holds several statements: give each an operation of its own, or run them as a script',
      );
    }
    return statement;
  }
}
