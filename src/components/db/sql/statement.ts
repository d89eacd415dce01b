import { withoutEscapes } from './escapes.ts';
import { isBlank, keywordOf, type Syntax, type Token, tokenize, trimmed } from './tokens.ts';

/** SQL as a driver takes it: the text around its placeholders. Drivers keep what they learn of it by identity. */
export interface Sql {
  /** One more than there are placeholders. */
  readonly parts: readonly string[];
  /** In a statement of many like rows, the placeholders in each. */
  readonly rowWidth?: number;
}

export interface Statement extends Sql {
  /** The name at each placeholder. */
  readonly names: readonly string[];
  /** The first word, in capitals. */
  readonly verb: string;
  /** Whether a semicolon divides it. */
  readonly isSeveral: boolean;
  readonly tokens: readonly Token[];
}

/** Finds each `:name` that stands outside quotes, comments and `::` casts. */
export function parseStatement(text: string, syntax: Syntax): Statement {
  let tokens = trimmed(withoutEscapes(tokenize(text, syntax), syntax.plSql));
  const isBlock = syntax.plSql && ['BEGIN', 'DECLARE'].includes(keywordOf(tokens[0]));
  while (!isBlock && keywordOf(tokens.at(-1)) === ';') tokens = trimmed(tokens.slice(0, -1));
  return statementOf(tokens);
}

export function statementOf(tokens: readonly Token[]): Statement {
  const parts = [''];
  const names: string[] = [];
  for (const { kind, text } of tokens) {
    if (kind === 'parameter') {
      names.push(text.slice(1));
      parts.push('');
    } else {
      parts[parts.length - 1] += text;
    }
  }
  const verb = keywordOf(tokens.find((token) => token.kind === 'word'));
  return { parts, names, verb, tokens, isSeveral: tokens.some((token) => keywordOf(token) === ';') };
}

/** SQL with no placeholders, sent as it is. */
export function plainSql(text: string): Sql {
  return { parts: [text] };
}

export function surrounded({ parts }: Sql, before: string, after: string): Sql {
  const changed = [...parts];
  changed[0] = before + changed[0];
  changed[changed.length - 1] += after;
  return { parts: changed };
}

/** The text, with `placeholder(0)` at the first placeholder and so on. */
export function render({ parts }: Sql, placeholder: (index: number) => string): string {
  let text = parts[0]!;
  for (let index = 1; index < parts.length; index++) text += placeholder(index - 1) + parts[index];
  return text;
}

export function hasKeyword({ tokens }: Statement, ...keywords: string[]): boolean {
  return tokens.some((token) => !isBlank(token) && keywords.includes(keywordOf(token)));
}
