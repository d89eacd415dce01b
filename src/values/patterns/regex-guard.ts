// A time limit for the regular expressions that can take far too long to fail, such as `(\w+\s?)*$`.
import { type Context, createContext, Script } from 'node:vm';
import { DataError } from '../data-error.ts';

const MAX_MATCH_SECONDS = 2;

/** So few characters cannot be divided among the groups in enough ways to matter. */
const HARMLESS_LENGTH = 12;

const OPENING = String.raw`\((?:\?(?:<?[=!]|<\w+>|:))?`;
const ATOM = String.raw`\[(?:\\.|[^\\\]])*\]|\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\k<\w+>|\\.|.`;
const TOKEN = new RegExp(String.raw`(${OPENING}|${ATOM})([*+?]|\{[\d,]+\})?\??`, 'gsu');
const NOT_A_CHARACTER = /^(?:[$^]|\\[bBk1-9])/;

/** With this many of `.*` or `[^,]+`, the time to fail grows as the text's length to that power. */
const TOO_MANY_WILDCARDS = 4;

/** The Latin, Greek and Cyrillic letters stand for all characters when two atoms are compared. */
const SAMPLES = Array.from({ length: 0x500 }, (_, code) => String.fromCharCode(code));

interface Group {
  /** The characters and classes in it, at any depth. */
  readonly atoms: string[];
  hasChoice: boolean;
  hasRepeat: boolean;
  /** Whether it has an atom that must occur exactly once. */
  hasDelimiter: boolean;
}

const newGroup = (): Group => ({ atoms: [], hasChoice: false, hasRepeat: false, hasDelimiter: false });

/** Whether a text can be spread over the repeats of the group in more than one way. It errs towards yes. */
function isAmbiguous({ atoms, hasChoice, hasRepeat, hasDelimiter }: Group, flags: string): boolean {
  if (!hasChoice && !hasRepeat) return false;
  if (hasRepeat && (hasChoice || !hasDelimiter)) return true;
  const patterns = atoms.map((atom) => new RegExp(atom, flags));
  return SAMPLES.some((sample) => patterns.filter((pattern) => pattern.test(sample)).length > 1);
}

/** For a translated expression, in which whatever repeats is a group. */
export function canRunAway(source: string, flags: string): boolean {
  const open = [newGroup()];
  let wildcards = 0;
  for (const [, token = '', count] of source.matchAll(TOKEN)) {
    const closed = token === ')' ? open.pop() : undefined;
    const group = open.at(-1)!;
    group.hasRepeat ||= count !== undefined && !/^\{\d+\}$/.test(count);
    if (closed) {
      if (count !== undefined && count !== '?' && isAmbiguous(closed, flags)) return true;
      group.atoms.push(...closed.atoms);
      group.hasChoice ||= closed.hasChoice;
      group.hasRepeat ||= closed.hasRepeat;
      group.hasDelimiter ||= closed.hasDelimiter && !closed.hasChoice && count === undefined;
      if ((count === '*' || count === '+') && closed.atoms[0]?.startsWith('[^')) wildcards++;
    } else if (token.startsWith('(')) open.push(newGroup());
    else if (token === '|') group.hasChoice = true;
    else if (!NOT_A_CHARACTER.test(token)) {
      group.atoms.push(token);
      group.hasDelimiter ||= count === undefined;
    }
  }
  return wildcards >= TOO_MANY_WILDCARDS;
}

let watched: { readonly context: Context; readonly script: Script } | undefined;

/** Only `vm` can interrupt a match. That costs about 0.1 ms a call, so other expressions go without. */
export class TimedRegExp extends RegExp {
  override exec(text: string): RegExpExecArray | null {
    if (text.length <= HARMLESS_LENGTH) return super.exec(text);
    watched ??= { context: createContext(), script: new Script('match()') };
    watched.context.match = () => super.exec(text);
    try {
      return watched.script.runInContext(watched.context, { timeout: MAX_MATCH_SECONDS * 1000 });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new DataError(
        `A regular expression took over ${MAX_MATCH_SECONDS} seconds on a text of ${text.length} characters. ` +
          'It can match the same text in too many ways, as (a+)+ does',
      );
    } finally {
      watched.context.match = undefined;
    }
  }
}
