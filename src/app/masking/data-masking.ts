import { Secrets } from '../../engine/settings/secrets.ts';
import { findFormat } from '../../formats/index.ts';
import type { MediaType } from '../../values/media-type.ts';
import { maskNamedValues } from './named-values.ts';
import { isSecretName, MASK, mentionsSecret } from './secret-names.ts';
import { maskColumns } from './table-columns.ts';

const CREDENTIALS = /(\b(?:Bearer|Basic) )(?=[a-z]{0,40}[^a-z\s])[\w.~+/=-]{12,}/gi;
/** A workbook, an archive or undeclared UTF-16 may hold secrets in a form that cannot be searched. */
const BINARY = /\0.\0/s;

/** Hides the app's own secrets, and whatever data goes by the name of one. */
export class DataMasking {
  private readonly secrets: Secrets;

  constructor(secrets: Secrets) {
    this.secrets = secrets;
  }

  /** The text may be in any format, or hold a piece of a document. */
  text(text: string, mediaType?: MediaType): string {
    if (!mentionsSecret(text)) return this.secrets.mask(text);
    const format = mediaType && findFormat(mediaType)?.id;
    const separator = format === 'csv' ? mediaType!.parameters.get('separator') || ',' : undefined;
    // Names go first, since the app's own password may be a word such as "password".
    const masked = maskNamedValues(maskColumns(text, separator), format);
    return this.secrets.mask(masked).replace(CREDENTIALS, `$1${MASK}`);
  }

  /** For what `JSON.parse` could have made. `name` is what the value is kept under. */
  within(value: unknown, name = '', mediaType?: MediaType): unknown {
    if (value === null || value === undefined) return value;
    if (isSecretName(name)) return MASK;
    if (Array.isArray(value)) return value.map((item) => this.within(item));
    if (typeof value === 'object') return this.fieldsOf(value as Record<string, unknown>);
    const text = String(value);
    if (BINARY.test(text)) return '(binary data)';
    const masked = this.text(text, mediaType);
    return masked === text ? value : masked;
  }

  private fieldsOf(object: Record<string, unknown>): Record<string, unknown> {
    // As in `{name: "password", value: …}`.
    const label = object.name ?? object.key;
    const nameOf = (key: string): string => (key === 'value' && typeof label === 'string' ? label : key);
    return Object.fromEntries(
      Object.entries(object).map(([key, field]) => [this.text(key), this.within(field, nameOf(key))]),
    );
  }
}

/** For where no app is loaded, so that secrets are known only by their names. */
export const MASKING_BY_NAME: DataMasking = new DataMasking(new Secrets());
