// JDBC's escapes, such as `{d '2024-01-31'}` and `{fn now()}`, which a Java driver rewrites for its database.
import { closingIndex, isBlank, keywordOf, type Token } from './tokens.ts';

/** What stands for each escape's opening. Every database compares its times with text. */
const OPENINGS: Readonly<Record<string, string>> = {
  D: '',
  T: '',
  TS: '',
  FN: '',
  OJ: '',
  ESCAPE: 'ESCAPE',
  LIMIT: 'LIMIT',
  CALL: 'CALL',
};

const ORACLE_OPENINGS: Readonly<Record<string, string>> = { ...OPENINGS, D: 'DATE', TS: 'TIMESTAMP' };

/** The standard spelling of functions that JDBC names differently. Those in capitals take no brackets. */
const FUNCTIONS: Readonly<Record<string, string>> = {
  UCASE: 'upper',
  LCASE: 'lower',
  IFNULL: 'coalesce',
  NOW: 'CURRENT_TIMESTAMP',
  CURDATE: 'CURRENT_DATE',
  CURTIME: 'CURRENT_TIME',
  CURRENT_TIMESTAMP: 'CURRENT_TIMESTAMP',
  CURRENT_DATE: 'CURRENT_DATE',
  CURRENT_TIME: 'CURRENT_TIME',
};

const SPACE: Token = { kind: 'space', text: ' ' };

export function withoutEscapes(source: readonly Token[], plSql = false): Token[] {
  const tokens = [...source];
  const following = (index: number): number => {
    let next = index + 1;
    while (tokens[next] && isBlank(tokens[next]!)) next++;
    return next;
  };
  for (let open = 0; open < tokens.length; open++) {
    if (keywordOf(tokens[open]) !== '{') continue;
    const close = closingIndex(tokens, open);
    if (close < 0) break;
    tokens[open] = tokens[close] = SPACE;
    const first = following(open);
    const keyword = keywordOf(tokens[first]);
    const opening = (plSql ? ORACLE_OPENINGS : OPENINGS)[keyword];
    if (opening !== undefined) tokens[first] = opening ? { kind: 'word', text: opening } : SPACE;
    const name = following(first);
    const standard = keyword === 'FN' ? FUNCTIONS[keywordOf(tokens[name])] : undefined;
    if (!standard) continue;
    tokens[name] = { kind: 'word', text: standard };
    if (standard.startsWith('CURRENT')) tokens.fill(SPACE, name + 1, close);
  }
  return tokens;
}
