import { isBlank, keywordOf, type Syntax, type Token, textOf, tokenize, trimmed } from './tokens.ts';

/** The lines by which command-line clients divide a script, and which no server understands. */
const DIVIDER = /^[ \t]*(?:DELIMITER[ \t]+(\S+)|GO|\/)[ \t]*$/gim;
const ROUTINES = ['PROCEDURE', 'PROC', 'FUNCTION', 'TRIGGER', 'EVENT', 'PACKAGE'];
const ENDED_BY_NAME = ['IF', 'LOOP', 'WHILE', 'REPEAT'];
const AFTER_BEGIN_OF_TRANSACTION = /^(;|TRAN|TRANSACTION|WORK|IMMEDIATE|EXCLUSIVE|DEFERRED|ISOLATION|READ|)$/;

/** A script's statements. The semicolons in the body of a routine, trigger or block stay where they are. */
export function splitScript(text: string, syntax: Syntax): string[] {
  const statements = sections(text, syntax).flatMap(({ body, delimiter }) => {
    if (delimiter === ';') return splitAtSemicolons(tokenize(body, syntax), syntax);
    return splitAtDelimiter(body, delimiter, syntax);
  });
  return statements.map((tokens) => textOf(trimmed(tokens))).filter((statement) => statement !== '');
}

function sections(text: string, syntax: Syntax): { body: string; delimiter: string }[] {
  const found = [];
  let start = 0;
  let delimiter = ';';
  const code = codeOnly(text, syntax);
  for (const match of code.matchAll(DIVIDER)) {
    if (match[0].trim() === '/' && !syntax.plSql) continue;
    found.push({ body: text.slice(start, match.index), delimiter });
    delimiter = match[1] ?? delimiter;
    start = match.index + match[0].length;
  }
  return [...found, { body: text.slice(start), delimiter }];
}

/** Text of the same length, in which nothing can be found inside a quote or comment. */
function codeOnly(text: string, syntax: Syntax): string {
  const hidden = ({ kind, text }: Token): string =>
    kind === 'quoted' || kind === 'comment' ? '\0'.repeat(text.length) : text;
  return tokenize(text, syntax).map(hidden).join('');
}

function splitAtDelimiter(text: string, delimiter: string, syntax: Syntax): Token[][] {
  let start = 0;
  return codeOnly(text, syntax)
    .split(delimiter)
    .map(({ length }) => {
      const statement = text.slice(start, start + length);
      start += length + delimiter.length;
      return tokenize(statement, syntax);
    });
}

function splitAtSemicolons(tokens: readonly Token[], syntax: Syntax): Token[][] {
  const positions = tokens.flatMap((token, index) => (isBlank(token) ? [] : [index]));
  const words = positions.map((index) => keywordOf(tokens[index]));
  const statements: Token[][] = [];
  for (let first = 0; first < words.length; ) {
    const isBlock = beginsBlock(words, first, syntax);
    const semicolon = isBlock ? endOfBlock(words, first, syntax) : words.indexOf(';', first);
    const last = semicolon < 0 ? words.length : semicolon;
    const keepsSemicolon = isBlock && syntax.plSql;
    const end = (positions[last] ?? tokens.length) + (keepsSemicolon ? 1 : 0);
    statements.push(tokens.slice(positions[first], end));
    first = last + 1;
  }
  return statements;
}

function beginsBlock(words: readonly string[], first: number, { plSql }: Syntax): boolean {
  if (words[first] === 'BEGIN') return !AFTER_BEGIN_OF_TRANSACTION.test(words[first + 1] ?? '');
  if (words[first] === 'DECLARE') return plSql ?? false;
  if (words[first] !== 'CREATE') return false;
  const heading = words.slice(first, first + 12);
  const kind = heading.find((word) => [...ROUTINES, 'TABLE', 'VIEW', 'INDEX', ';'].includes(word));
  return ROUTINES.includes(kind ?? '');
}

/** The position of the semicolon that ends the block, or -1. */
function endOfBlock(words: readonly string[], first: number, { plSql }: Syntax): number {
  let depth = 0;
  let isDeclaring = plSql ?? false;
  for (let index = first; index < words.length; index++) {
    const word = words[index];
    if (word === ';' && depth <= 0 && !isDeclaring) return index;
    if (word === 'BEGIN') isDeclaring = false;
    if (word === 'BEGIN' || (word === 'CASE' && words[index - 1] !== 'END')) depth++;
    else if (word === 'END' && !ENDED_BY_NAME.includes(words[index + 1] ?? '')) depth--;
  }
  return -1;
}
