import { DataError } from '../../values/data-error.ts';
import type { Options } from '../options.ts';

/** Each is one character. `quote` and `escape` may be empty, for none. */
export interface Dialect {
  readonly separator: string;
  readonly quote: string;
  readonly escape: string;
}

export function dialectOf(options: Options, defaultSeparator = ','): Dialect {
  const separator = options.character('separator') ?? defaultSeparator;
  const quote = options.character('quote') ?? '"';
  const escaper = options.character('escape') ?? '\\';
  if (['', '\n', '\r', quote].includes(separator)) {
    throw new DataError('The option separator must be one character, other than the quote or a line end');
  }
  // A quote escapes only another quote, which needs no escape character.
  return { separator, quote, escape: escaper === quote || escaper === separator ? '' : escaper };
}
