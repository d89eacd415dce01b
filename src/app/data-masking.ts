import type { Secrets } from '../engine/settings/secrets.ts';

const MASK = '****';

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
export class DataMasking {
  private readonly secrets: Secrets;

  constructor(secrets: Secrets) {
    this.secrets = secrets;
  }

  text(text: string): string {
    const hide = (rest: string, pattern: RegExp): string => rest.replace(pattern, `$1${MASK}`);
    return SECRETS_IN_TEXT.reduce(hide, this.secrets.mask(text));
  }

  /** For what `JSON.parse` could have made. `name` is what the value is kept under. */
  within(value: unknown, name = ''): unknown {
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
}
