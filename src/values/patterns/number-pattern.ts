import { signOf } from '../arithmetic.ts';
import { DataError } from '../data-error.ts';
import { Decimal, type DwNumber, numberToText, parseNumber, toDecimal } from '../decimal.ts';
import { digitCount, magnitude, type RoundingMode, roundToDigits, setScale } from '../rounding.ts';
import { cached } from './cache.ts';
import { DEFAULT_LOCALE, localeTag, type NumberSymbols, numberSymbolsOf } from './locale.ts';
import { type Affixes, compileNumberPattern, type NumberLayout } from './number-layout.ts';

const EXPONENT = /E(-?\d+)/y;

/** A pattern of Java's DecimalFormat. */
export class NumberPattern {
  private readonly pattern: string;
  private readonly symbols: NumberSymbols;
  private readonly layout: NumberLayout;

  constructor(pattern: string, locale: string) {
    this.pattern = pattern;
    this.symbols = numberSymbolsOf(locale);
    this.layout = compileNumberPattern(pattern, this.symbols);
  }

  /** DataWeave rounds half up unless it is told otherwise. */
  format(value: DwNumber, rounding: RoundingMode = 'HALF_UP'): string {
    const { layout } = this;
    const { prefix, suffix } = signOf(value) < 0 ? layout.negative : layout.positive;
    const shown = layout.shift === 0 ? value : shifted(value, layout.shift);
    const digits =
      layout.exponentDigits > 0 ? this.scientific(toDecimal(shown), rounding) : this.plain(shown, rounding);
    return prefix + digits + suffix;
  }

  private plain(value: DwNumber, rounding: RoundingMode): string {
    const { minWhole, minFraction, maxFraction, groupSize } = this.layout;
    const [whole, fraction] = splitDigits(value, maxFraction, rounding);
    const wholeText = (whole === '0' ? '' : whole).padStart(minWhole, '0');
    const fractionText = withoutTrailingZeros(fraction).padEnd(minFraction, '0');
    return this.joined(
      grouped(wholeText, groupSize, this.symbols.grouping) || (fractionText ? '' : '0'),
      fractionText,
    );
  }

  private scientific(value: Decimal, rounding: RoundingMode): string {
    const { minWhole, maxWhole, minFraction, maxFraction, exponentDigits } = this.layout;
    const rounded = roundToDigits(value, Math.max(maxWhole + maxFraction, 1), rounding);
    const isZero = rounded.unscaled === 0n;
    const places = digitCount(rounded.unscaled) - rounded.scale;
    const isEngineering = maxWhole > 1 && maxWhole > minWhole;
    const placesMoved = isEngineering ? Math.floor((places - 1) / maxWhole) * maxWhole : places - minWhole;
    const widthOfZero = isEngineering ? 1 : minWhole;
    const exponent = isZero ? 0 : placesMoved;
    const wholeWidth = isZero ? widthOfZero : places - exponent;
    const significant = withoutTrailingZeros(magnitude(rounded.unscaled).toString());
    const digits = significant.padEnd(Math.max(minWhole + minFraction, wholeWidth), '0');
    const power = `${Math.abs(exponent)}`.padStart(exponentDigits, '0');
    const mantissa = this.joined(digits.slice(0, wholeWidth), digits.slice(wholeWidth));
    return `${mantissa}E${exponent < 0 ? this.symbols.minus : ''}${power}`;
  }

  private joined(whole: string, fraction: string): string {
    return fraction === '' && !this.layout.alwaysPoint ? whole : whole + this.symbols.point + fraction;
  }

  /** As in Java, text may follow the number. Unlike in Java, digits may not, since they would be lost. */
  parse(text: string): DwNumber {
    const { positive, negative, shift } = this.layout;
    const asPositive = this.read(text, positive, '');
    const asNegative = this.read(text, negative, '-');
    const best = (asNegative?.end ?? 0) > (asPositive?.end ?? 0) ? asNegative : asPositive;
    if (best === undefined || /\d/.test(text.slice(best.end))) {
      throw new DataError(`"${text.slice(0, 80)}" is not a number in the format "${this.pattern}"`);
    }
    return shift === 0 ? best.value : parseNumber(numberToText(shifted(best.value, -shift)))!;
  }

  private read(
    text: string,
    { prefix, suffix }: Affixes,
    sign: string,
  ): { value: DwNumber; end: number } | undefined {
    if (!text.startsWith(prefix)) return undefined;
    const { point, grouping } = this.symbols;
    let digits = sign;
    let inFraction = false;
    let end = prefix.length;
    for (; end < text.length; end++) {
      const character = text[end]!;
      if (character >= '0' && character <= '9') digits += character;
      else if (inFraction) break;
      else if (character === point) {
        inFraction = true;
        digits += '.';
      } else if (this.layout.groupSize === 0 || !isSameSeparator(character, grouping)) break;
    }
    EXPONENT.lastIndex = end;
    const exponent = EXPONENT.exec(text)?.[0] ?? '';
    end += exponent.length;
    const value = text.startsWith(suffix, end) ? parseNumber(digits + exponent) : undefined;
    return value === undefined ? undefined : { value, end: end + suffix.length };
  }
}

/** Locales group with several kinds of space and apostrophe, and people type the plain ones. */
function isSameSeparator(character: string, separator: string): boolean {
  return (
    character === separator || [/\s/, /['’]/].some((kind) => kind.test(character) && kind.test(separator))
  );
}

function shifted(value: DwNumber, places: number): Decimal {
  const { unscaled, scale } = toDecimal(value);
  return new Decimal(unscaled, scale - places);
}

/** The digits before and after the point, with at most `places` after it. */
function splitDigits(
  value: DwNumber,
  places: number,
  rounding: RoundingMode,
): [whole: string, fraction: string] {
  if (typeof value === 'number') {
    const text = `${Math.abs(value)}`;
    const point = text.indexOf('.');
    const needsNoRounding = !text.includes('e') && (point < 0 || text.length - point - 1 <= places);
    if (needsNoRounding) return point < 0 ? [text, ''] : [text.slice(0, point), text.slice(point + 1)];
  }
  const units = magnitude(setScale(value, places, rounding).unscaled);
  const digits = units.toString().padStart(places + 1, '0');
  return [digits.slice(0, digits.length - places), digits.slice(digits.length - places)];
}

function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (end > 0 && digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

function grouped(digits: string, size: number, separator: string): string {
  if (size === 0) return digits;
  const firstSize = digits.length % size || size;
  let text = digits.slice(0, firstSize);
  for (let start = firstSize; start < digits.length; start += size) {
    text += separator + digits.slice(start, start + size);
  }
  return text;
}

const patternsByLocale = cached((locale) =>
  cached((pattern) => new NumberPattern(pattern, localeTag(locale))),
);

export function numberPattern(pattern: string, locale: string = DEFAULT_LOCALE): NumberPattern {
  return patternsByLocale(locale)(pattern);
}
