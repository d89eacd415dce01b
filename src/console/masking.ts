import type { App } from '../app/app.ts';
import { lineReader } from '../app/diagnostics-text.ts';
import { DataMasking } from '../app/masking/data-masking.ts';
import type { Location } from '../engine/location.ts';
import { toMuleError } from '../engine/mule-error.ts';
import type { Excerpt } from './views.ts';

const LINES_AROUND = 4;
const LONGEST_LINE = 400;
/** A document has been cut shorter already. This is for rows, lists and plain text. */
const LONGEST_VALUE = 100_000;

/** What the page may show of an app's data, errors and code. */
export class Masking extends DataMasking {
  private readonly lineOf: ReturnType<typeof lineReader>;

  constructor({ project, runtime }: App) {
    super(runtime.secrets);
    this.lineOf = lineReader(project, runtime.secrets);
  }

  /** Masked, and cut to a length that a page can show. */
  data(value: unknown, name = ''): unknown {
    const masked = this.within(value, name);
    const text = typeof masked === 'string' ? masked : (JSON.stringify(masked) ?? '');
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}… (cut short)` : masked;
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
