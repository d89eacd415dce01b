import { type Statement, statementOf } from './statement.ts';
import { closingIndex, isBlank, keywordOf, type Token, textOf, trimmed } from './tokens.ts';

/** `call routine(…)` or `:result = call routine(…)`, with or without JDBC's braces. */
export interface Call {
  readonly routine: string;
  /** The parameter that takes a function's result. */
  readonly result: string | undefined;
  readonly args: readonly (readonly Token[])[];
}

export function parseCall({ tokens }: Statement): Call | undefined {
  const call = tokens.findIndex((token) => keywordOf(token) === 'CALL');
  if (call < 0) return undefined;
  const [result, equals, ...more] = tokens.slice(0, call).filter((token) => !isBlank(token));
  if (result && (result.kind !== 'parameter' || keywordOf(equals) !== '=' || more.length > 0)) {
    return undefined;
  }
  const rest = tokens.slice(call + 1);
  const open = rest.findIndex((token) => keywordOf(token) === '(');
  if (open >= 0 && closingIndex(rest, open) !== rest.length - 1) return undefined;
  return {
    routine: textOf(trimmed(open < 0 ? rest : rest.slice(0, open))),
    result: result?.text.slice(1),
    args: open < 0 ? [] : splitArguments(rest.slice(open + 1, -1)),
  };
}

/** The arguments between the two texts, divided by commas. */
export function withArguments(before: string, args: Call['args'], after: string): Statement {
  const comma = verbatim(', ');
  const list = args.flatMap((argument, index) => (index === 0 ? argument : [comma, ...argument]));
  return statementOf([verbatim(before), ...list, verbatim(after)]);
}

/** The name of the parameter, if the argument is one. A cast may follow it. */
export function parameterOf([first]: readonly Token[]): string | undefined {
  return first?.kind === 'parameter' ? first.text.slice(1) : undefined;
}

export function verbatim(text: string): Token {
  return { kind: 'quoted', text };
}

function splitArguments(tokens: readonly Token[]): Token[][] {
  const args: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    const symbol = keywordOf(token);
    if (symbol === '(' || symbol === '[') depth++;
    else if (symbol === ')' || symbol === ']') depth--;
    if (symbol === ',' && depth === 0) args.push([]);
    else args.at(-1)!.push(token);
  }
  return args.map(trimmed).filter((argument) => argument.length > 0);
}
