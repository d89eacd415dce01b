import type { Event, YAMLException } from 'js-yaml';
import type { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';

export const library = onDemand<typeof import('js-yaml')>('js-yaml');

const CLOSING_BRACKET = /^ *[\]}]/gm;

/** Slips that the library meets only through what they lead to. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^ *\t/m, 'Indent with spaces, not tabs'],
  [/[:-]\u00a0|^ *\u00a0/m, 'A no-break space (U+00A0) here or on the line above must be a plain space'],
  [/^```/m, 'Remove the ``` lines around it'],
];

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
      const offset = mark?.position ?? 0;
      throw errorIn(
        input,
        text,
        offset,
        /maxDepth/.test(reason) ? TOO_DEEP : withLikelyCause(reason, text, offset),
      );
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

function withLikelyCause(reason: string, text: string, offset: number): string {
  const before = text.slice(0, offset).split('\n').slice(-2).join('\n');
  const nearby = before + text.slice(offset).split('\n', 1)[0];
  const advice = SLIPS.find(([pattern]) => pattern.test(nearby))?.[1];
  return advice === undefined ? reason : `${reason}. ${advice}`;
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
