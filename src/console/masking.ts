import type { App } from '../app/app.ts';
import { lineReader } from '../app/report.ts';
import type { Location } from '../engine/location.ts';
import { toMuleError } from '../engine/mule-error.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { Excerpt } from './views.ts';

const MASK = '****';
const LINES_AROUND = 4;
const LONGEST_LINE = 400;
/** A document has been cut shorter already. This is for rows, lists and plain text. */
const LONGEST_VALUE = 100_000;

const SECRET_WORD =
  '(?:password|passwd|pwd|passphrase|secret|token|authorization|cookie|(?:api|private|access|secret)[._-]?key)';
const SECRET_NAME = new RegExp(`${SECRET_WORD}$`, 'i');
/** In each, the first group stays and the rest is the secret. */
const SECRETS_IN_TEXT = [
  String.raw`(${SECRET_WORD}["']?\s{0,9}[:=]\s{0,9}")(?!\$\{|#\[)(?:[^"\\]|\\.)+`,
  String.raw`(${SECRET_WORD}["']?\s{0,9}[:=]\s{0,9}')(?!\$\{|#\[)(?:[^'\\]|\\.)+`,
  String.raw`(<[\w:.-]{0,80}${SECRET_WORD}(?:\s[^<>]{0,200})?>)(?:<!\[CDATA\[)?[^<]+`,
  String.raw`(${SECRET_WORD}=)[^\s&;"']+`,
  String.raw`(\b(?:Bearer|Basic) )(?=[a-z]{0,40}[^a-z\s])[\w.~+/=-]{12,}`,
].map((pattern) => new RegExp(pattern, 'gi'));

/** Hides the app's own secrets, and whatever data goes by the name of one. */
export class Masking {
  private readonly secrets: Secrets;
  private readonly lineOf: ReturnType<typeof lineReader>;

  constructor({ project, runtime }: App) {
    this.secrets = runtime.secrets;
    this.lineOf = lineReader(project, runtime.secrets);
  }

  text(text: string): string {
    const hide = (rest: string, pattern: RegExp): string => rest.replace(pattern, `$1${MASK}`);
    return SECRETS_IN_TEXT.reduce(hide, this.secrets.mask(text));
  }

  /** For what `JSON.parse` could have made. `name` is what the value is kept under. */
  data(value: unknown, name = ''): unknown {
    const masked = this.within(value, name);
    const text = typeof masked === 'string' ? masked : (JSON.stringify(masked) ?? '');
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}… (cut short)` : masked;
  }

  private within(value: unknown, name = ''): unknown {
    if (value === null || value === undefined) return value;
    if (SECRET_NAME.test(name)) return MASK;
    if (Array.isArray(value)) return value.map((item) => this.within(item));
    if (typeof value === 'object') {
      const fields = Object.entries(value).map(([key, field]) => [this.text(key), this.within(field, key)]);
      return Object.fromEntries(fields);
    }
    const masked = this.text(String(value));
    return masked === String(value) ? value : masked;
  }

  error(error: unknown): string {
    const { type, message } = toMuleError(error);
    return this.text(`${type}: ${message}`);
  }

  excerpt(location: Location): Excerpt {
    const first = location.line - LINES_AROUND;
    const lines = Array.from({ length: 2 * LINES_AROUND + 1 }, (_, index) => first + index).flatMap(
      (number) => {
        const text = this.lineOf(location.file, number);
        return text === undefined ? [] : [{ number, text: this.text(text).trimEnd().slice(0, LONGEST_LINE) }];
      },
    );
    return { location, lines };
  }
}
