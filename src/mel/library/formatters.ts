import { signOf } from '../../values/arithmetic.ts';
import { DataError } from '../../values/data-error.ts';
import { numberPattern } from '../../values/patterns/number-pattern.ts';
import { setScale, toBigInt } from '../../values/rounding.ts';
import type { ZoneId } from '../../values/time.ts';
import type { Data } from '../../values/value.ts';
import { dateTimeAt, systemZone } from '../../values/zone.ts';
import { number, text, textArgument } from '../runtime/convert.ts';
import { javaDate, millisOf } from '../runtime/dates.ts';
import { JavaObject, type Methods, methods } from '../runtime/java-object.ts';
import { moment, zoneOf } from './dates.ts';
import { formatDate, parseDate } from './simple-date-format.ts';

export class Formatter extends JavaObject {
  readonly typeName: 'java.text.SimpleDateFormat' | 'java.text.DecimalFormat';
  readonly locale: string | undefined;
  pattern: string;
  zone: ZoneId = systemZone();

  constructor(typeName: Formatter['typeName'], pattern: Data, locale?: Data) {
    super();
    this.typeName = typeName;
    this.pattern = textArgument(pattern);
    this.locale = locale === undefined ? undefined : text(locale);
  }

  get methods(): Methods<Formatter> {
    return FORMAT_METHODS;
  }

  toString(): string {
    return this.pattern;
  }
}

export const FORMAT_METHODS: Methods<Formatter> = methods<Formatter>({
  format: ({ typeName, pattern, zone, locale }, data) =>
    typeName === 'java.text.DecimalFormat'
      ? numberPattern(pattern).format(number(data))
      : formatDate(dateTimeAt(millisOf(moment(data)), zone), pattern, locale),
  parse: ({ typeName, pattern, zone, locale }, data) =>
    typeName === 'java.text.DecimalFormat'
      ? numberPattern(pattern).parse(textArgument(data))
      : javaDate(millisOf(parseDate(textArgument(data), pattern, zone, locale))),
  setTimeZone(self, zone) {
    self.zone = zoneOf(zone);
    return null;
  },
  applyPattern(self, pattern) {
    self.pattern = textArgument(pattern);
    return null;
  },
  toPattern: (self) => self.pattern,
});

const SPECIFIER = /%(?:(\d+)\$)?([-+0,]*)(\d{1,4})?(?:\.(\d{1,3}))?(.?)/gs;

/** `String.format` */
export function formatText(template: string, args: readonly Data[]): string {
  let next = 0;
  return template.replace(
    SPECIFIER,
    (whole, position, flags: string, width = 0, precision, letter: string) => {
      if (letter === '%' || letter === 'n') return letter === 'n' ? '\n' : '%';
      const argument = args[position === undefined ? next++ : position - 1];
      if (argument === undefined) throw new DataError(`There is no argument for ${whole}`);
      const body = converted(
        argument,
        letter,
        flags,
        precision === undefined ? undefined : Number(precision),
      );
      if (flags.includes('-')) return body.padEnd(width);
      const sign = /^[-+]/.exec(body)?.[0] ?? '';
      return flags.includes('0')
        ? sign + body.slice(sign.length).padStart(width - sign.length, '0')
        : body.padStart(width);
    },
  );
}

function converted(argument: Data, letter: string, flags: string, precision: number | undefined): string {
  if (/[SXBC]/.test(letter)) return converted(argument, letter.toLowerCase(), flags, precision).toUpperCase();
  if (letter === 'b') return `${argument !== null && argument !== false}`;
  if (letter === 's' || letter === 'c' || argument === null) return text(argument).slice(0, precision);
  if (letter === 'x') return toBigInt(number(argument)).toString(16);
  if (letter !== 'd' && letter !== 'f') throw new DataError(`The format %${letter} is not supported`);
  const value = setScale(number(argument), letter === 'd' ? 0 : (precision ?? 6), 'HALF_UP');
  const digits = flags.includes(',')
    ? `${value}`.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en-US'))
    : `${value}`;
  return flags.includes('+') && signOf(value) >= 0 ? `+${digits}` : digits;
}
