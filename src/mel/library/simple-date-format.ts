// SimpleDateFormat's patterns, as those of the DateTimeFormatter that the rest of Hinny uses.
import { DataError } from '../../values/data-error.ts';
import { cached } from '../../values/patterns/cache.ts';
import { datePattern } from '../../values/patterns/date-pattern.ts';
import { LocalDateTime, ZonedDateTime, type ZoneId } from '../../values/time.ts';
import { JavaError } from '../runtime/java-object.ts';

const PIECES = /'(?:[^']|'')*'|([A-Za-z])\1*|[^A-Za-z']+/g;
const NUMERIC = /^(?:[yYdHhkKmsSD]+|M{1,2})$/;

/** The most letters that DateTimeFormatter takes; SimpleDateFormat takes any number. */
const WIDEST = new Map(Object.entries({ E: 4, M: 4, a: 1, G: 1, z: 4, Z: 1, X: 3 }));

const piecesOf = cached((pattern): string[] =>
  (pattern.match(PIECES) ?? []).map((piece) => {
    if (/^[A-Za-z]/.test(piece)) return piece.slice(0, WIDEST.get(piece[0]!));
    return piece.startsWith("'") ? piece : piece.replace(/[[\]{}#]+/g, "'$&'");
  }),
);

export function formatDate(time: ZonedDateTime, pattern: string, locale?: string): string {
  const pieces = piecesOf(pattern).map((piece) => {
    // These count milliseconds and days of the week here, not a fraction and years.
    if (piece[0] === 'S') return `${Math.floor(time.nano() / 1e6)}`.padStart(piece.length, '0');
    if (piece[0] === 'u') return `${time.dayOfWeek().value()}`.padStart(piece.length, '0');
    return piece === "''" ? "'" : datePattern(piece, locale).format(time);
  });
  return pieces.join('');
}

/** What the pattern leaves out is taken from the start of 1970, and what follows the date is passed over. */
export function parseDate(text: string, pattern: string, zone: ZoneId, locale?: string): ZonedDateTime {
  const pieces = piecesOf(pattern);
  const has = (letters: string): boolean => pieces.some((piece) => letters.includes(piece[0]!));
  const defaults = [
    ['yY', 'yyyy', '1970'],
    ['MD', 'MM', '01'],
    ['dD', 'dd', '01'],
    ['HhkK', 'HH', '00'],
    ['m', 'mm', '00'],
    ...(has('hK') ? [['a', 'a', 'AM']] : []),
  ].filter(([letters]) => !has(letters!));
  const lenient = pieces.map((piece, index) => {
    const standsAlone = !NUMERIC.test(pieces[index + 1] ?? '') && !NUMERIC.test(pieces[index - 1] ?? '');
    if (piece[0] === 'Y') return piece.toLowerCase();
    return standsAlone && /^[MdHhkKms]{2}$/.test(piece) ? piece[0] : piece;
  });
  const reader = datePattern(
    defaults.map(([, letters]) => `${letters}|`).join('') + lenient.join(''),
    locale,
  );
  const prefix = defaults.map(([, , value]) => `${value}|`).join('');
  const type = has('zZX') ? 'DateTime' : 'LocalDateTime';
  try {
    const parsed = reader.parse(reader.startOf(prefix + text.trim()), type, true, 'LENIENT');
    return parsed instanceof LocalDateTime ? ZonedDateTime.of(parsed, zone) : parsed;
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    throw new JavaError(
      'java.text.ParseException',
      `Unparseable date: "${text.slice(0, 80)}" for "${pattern}"`,
    );
  }
}
