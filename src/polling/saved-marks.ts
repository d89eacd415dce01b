// How a polling source's state is laid out. The state commands read and change it too.
import { randomUUID } from 'node:crypto';
import { decodeData, encodeData } from '../formats/index.ts';
import type { Change, StateStore } from '../state/store.ts';
import type { Value } from '../values/value.ts';
import type { Mark } from './poll-source.ts';

/** By flow name. */
export const MARKS_SPACE = 'marks';

/** The name of a flow follows each of these, to make the name of a space. */
export const LEDGER_PREFIX = 'ledger/';
export const PAGES_PREFIX = 'pages/';
export const PROGRESS_PREFIX = 'page-progress/';
export const OWED_PREFIX = 'owed/';

/** Who retries a polled item from the failed list. */
export function originOfFlow(flow: string): string {
  return `flow/${flow}`;
}

export interface SavedMark {
  /** There is none after a reset. */
  readonly mark: Mark | undefined;
  readonly subject: string | undefined;
}

export function encodeMark({ mark, subject }: SavedMark, stamp = ''): Uint8Array {
  return encodeData([mark ? [mark.value, mark.cursor] : null, subject ?? null, stamp]);
}

export function decodeMark(bytes: Uint8Array): SavedMark {
  const [parts, subject] = decodeData(bytes) as [[Value, Value] | null, string | null];
  return { mark: parts ? { value: parts[0], cursor: parts[1] } : undefined, subject: subject ?? undefined };
}

/** Replaces a mark and empties its ledger. The stamp makes the entry new, so a running source notices. */
export function replacingMark(flow: string, saved: SavedMark): Change[] {
  return [
    { kind: 'put', space: MARKS_SPACE, key: flow, value: encodeMark(saved, randomUUID()) },
    { kind: 'clear', space: LEDGER_PREFIX + flow },
  ];
}

/** The flows that have a space with this prefix. */
export async function flowsWith(state: StateStore, prefix: string): Promise<string[]> {
  return (await state.spaces(prefix)).map((space) => space.slice(prefix.length));
}

/** The flows that have a mark or a ledger. */
export async function flowsWithMarks(state: StateStore): Promise<string[]> {
  const marked = (await state.scan(MARKS_SPACE)).filter((entry) => decodeMark(entry.value).mark);
  return [...new Set([...marked.map(({ key }) => key), ...(await flowsWith(state, LEDGER_PREFIX))])].sort();
}
