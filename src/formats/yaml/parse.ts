import type { Event, YAMLException } from 'js-yaml';
import type { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';

export const library = onDemand<typeof import('js-yaml')>('js-yaml');

const CLOSING_BRACKET = /^ *[\]}]/gm;

/** The events refer to places in the text. */
export interface ParsedYaml {
  readonly text: string;
  readonly events: readonly Event[];
}

export function parseYaml(input: Input): ParsedYaml {
  const eventsOf = (text: string): Event[] => {
    try {
      return library().parseEvents(text, { maxDepth: MAX_DEPTH + 2 });
    } catch (error) {
      if (!(error instanceof library().YAMLException)) throw error;
      const { reason, mark } = error as YAMLException;
      throw errorIn(input, text, mark?.position ?? 0, /maxDepth/.test(reason) ? TOO_DEEP : reason);
    }
  };
  const text = input.text().replace(/\r\n?/g, '\n');
  try {
    return { text, events: eventsOf(text) };
  } catch (error) {
    if (!/deficient indentation/.test(`${error}`)) throw error;
    const mended = withIndentedBrackets(text, eventsOf);
    return { text: mended, events: eventsOf(mended) };
  }
}

/**
 * People put a closing bracket straight below its key, where the standard wants it further in. A trial with
 * every such line moved shows which of them are only text inside a scalar, and those are put back.
 */
function withIndentedBrackets(text: string, eventsOf: (text: string) => Event[]): string {
  const trial = text.replace(CLOSING_BRACKET, ' $&');
  const isInScalar = new Uint8Array(trial.length);
  for (const event of eventsOf(trial)) {
    if ('valueStart' in event && event.valueStart >= 0) isInScalar.fill(1, event.valueStart, event.valueEnd);
  }
  return trial.replace(CLOSING_BRACKET, (line, at: number) => (isInScalar[at] ? line.slice(1) : line));
}

export function errorIn(input: Input, text: string, offset: number, problem: string): DataError {
  const lines = text.slice(0, offset).split('\n');
  return input.error(problem, lines.length, lines.at(-1)!.length + 1);
}
