// Compiles the pattern language of Java's DecimalFormat.
import { DataError } from '../data-error.ts';
import type { NumberSymbols } from './locale.ts';

export interface Affixes {
  readonly prefix: string;
  readonly suffix: string;
}

export interface NumberLayout {
  readonly positive: Affixes;
  readonly negative: Affixes;
  /** The power of ten that the number is shown multiplied by: 2 for a percentage. */
  readonly shift: number;
  readonly minWhole: number;
  readonly maxWhole: number;
  readonly minFraction: number;
  readonly maxFraction: number;
  /** 0 for no grouping. */
  readonly groupSize: number;
  readonly alwaysPoint: boolean;
  /** 0 for no exponent. */
  readonly exponentDigits: number;
}

const TOKEN = /'((?:[^']|'')*)'|([#0,.]+)(?:E(0+))?|¤¤|./gsu;
const DIGITS = /^([#,]*)([0,]*)(?:(\.)(0*)(#*))?$/;

/** The part of a pattern before or after its `;`. */
interface Side {
  prefix: string;
  suffix: string;
  digits: string;
  exponentDigits: number;
  shift: number;
}

export function compileNumberPattern(pattern: string, symbols: NumberSymbols): NumberLayout {
  const [positive, negative] = sidesOf(pattern === '' ? '#,##0.###############' : pattern, symbols);
  const match = DIGITS.exec(positive.digits);
  if (!match || match[0].split('.')[0]!.endsWith(','))
    throw invalid(pattern, 'expected digits in the order #,##0.00##');
  const [, optionalWhole = '', requiredWhole = '', point, requiredFraction = '', optionalFraction = ''] =
    match;
  const whole = optionalWhole + requiredWhole;
  const maxWhole = whole.replaceAll(',', '').length;
  const maxFraction = requiredFraction.length + optionalFraction.length;
  // Java reads "#.##" as "0.##", and ".##" as ".0#".
  const impliesZero = point !== undefined && !positive.digits.includes('0');
  const hasOwnNegative =
    negative && (negative.prefix !== positive.prefix || negative.suffix !== positive.suffix);
  return {
    positive,
    negative: hasOwnNegative
      ? negative
      : { prefix: symbols.minus + positive.prefix, suffix: positive.suffix },
    shift: positive.shift,
    minWhole: impliesZero && maxWhole > 0 ? 1 : requiredWhole.replaceAll(',', '').length,
    maxWhole,
    minFraction: impliesZero && maxWhole === 0 ? Math.min(1, maxFraction) : requiredFraction.length,
    maxFraction,
    groupSize: whole.includes(',') ? whole.length - 1 - whole.lastIndexOf(',') : 0,
    alwaysPoint: point !== undefined && (maxFraction === 0 || maxWhole === 0),
    exponentDigits: positive.exponentDigits,
  };
}

function sidesOf(pattern: string, symbols: NumberSymbols): [Side, ...Side[]] {
  const emptySide = (): Side => ({ prefix: '', suffix: '', digits: '', exponentDigits: 0, shift: 0 });
  const replacements = new Map([
    ['-', symbols.minus],
    ['¤', symbols.currencySign],
    ['¤¤', symbols.currencyCode],
  ]);
  const sides: [Side, ...Side[]] = [emptySide()];
  for (const [token, quoted, digits, exponent] of pattern.matchAll(TOKEN)) {
    const side = sides.at(-1)!;
    if (token === "'") throw invalid(pattern, 'a quote is not closed');
    if (token === ';') sides.push(emptySide());
    else if (digits !== undefined) {
      // Java joins digits that text has split, and moves that text to the end.
      side.digits += digits;
      side.exponentDigits = exponent?.length ?? side.exponentDigits;
    } else {
      if (token === '%' || token === '‰') side.shift = token === '%' ? 2 : 3;
      const text =
        quoted === undefined ? (replacements.get(token) ?? token) : quoted.replaceAll("''", "'") || "'";
      side[side.digits === '' ? 'prefix' : 'suffix'] += text;
    }
  }
  if (sides.length > 2) throw invalid(pattern, 'it has more than one ;');
  return pattern.endsWith(';') ? [sides[0]] : sides;
}

function invalid(pattern: string, reason: string): DataError {
  return new DataError(`The number format "${pattern}" is invalid: ${reason}`);
}
