import { toText } from '../formats/index.ts';
import { type Change, entriesOf } from '../state/store.ts';
import type { LedgerUpdate, Mark } from './poll-source.ts';
import { decodeMark, encodeMark, LEDGER_PREFIX, MARKS_SPACE, replacingMark } from './saved-marks.ts';
import type { Term } from './scheduled-source.ts';

/** A source's mark and ledger, in memory and in step with the state. */
export class Position {
  mark: Mark | undefined = undefined;
  ledger = new Map<string, string>();
  private readonly term: Term;
  private readonly flow: string;
  private readonly subject: string | undefined;
  private saved: Uint8Array | undefined = undefined;
  private loaded = false;

  constructor(term: Term, subject: string | undefined) {
    this.term = term;
    this.flow = term.flow.name;
    this.subject = subject;
  }

  /** Whether the state holds something else: at first, and after `hinny watermark` has been at it. */
  async isStale(): Promise<boolean> {
    if (!this.loaded) return true;
    const stored = (await this.term.runtime.state.get(MARKS_SPACE, this.flow))?.value;
    return stored && this.saved ? Buffer.compare(stored, this.saved) !== 0 : stored !== this.saved;
  }

  async load(): Promise<void> {
    const { state, log } = this.term.runtime;
    const entry = await state.get(MARKS_SPACE, this.flow);
    const saved = entry && decodeMark(entry.value);
    if (saved?.mark && saved.subject !== undefined && saved.subject !== this.subject) {
      await state.commit(replacingMark(this.flow, { mark: undefined, subject: this.subject }));
      const old = `The saved mark (${toText(saved.mark.value)}) was for ${saved.subject}`;
      log.warn(`${old}, which this flow no longer polls. It starts from the beginning.`, this.flow);
      return this.load();
    }
    const ledger = new Map<string, string>();
    for await (const { key, value } of entriesOf(state, LEDGER_PREFIX + this.flow, 5000)) {
      ledger.set(key, Buffer.from(value).toString());
    }
    this.saved = entry?.value;
    this.mark = saved?.mark;
    this.ledger = ledger;
    this.loaded = true;
  }

  /** One commit for the mark, the ledger and `items`. A conflict if someone else has moved the mark. */
  async advance(
    mark: Mark | undefined,
    updates: readonly LedgerUpdate[],
    items: readonly Change[],
  ): Promise<void> {
    const value = mark && encodeMark({ mark, subject: this.subject });
    const place = { space: MARKS_SPACE, key: this.flow };
    await this.term.runtime.state.commit([
      { kind: 'hold', lease: this.term.lease },
      { kind: 'expect', ...place, value: this.saved },
      ...items,
      ...updates.map((update) => this.ledgerChange(update)),
      ...(value ? [{ kind: 'put', ...place, value } as const] : []),
    ]);
    this.saved = value ?? this.saved;
    this.mark = mark ?? this.mark;
    for (const update of updates) this.remember(update);
  }

  ledgerChange([key, value]: LedgerUpdate): Change {
    const space = LEDGER_PREFIX + this.flow;
    if (value === undefined) return { kind: 'remove', space, key };
    return { kind: 'put', space, key, value: Buffer.from(value) };
  }

  /** For an update that has been committed. */
  remember([key, value]: LedgerUpdate): void {
    if (value === undefined) this.ledger.delete(key);
    else this.ledger.set(key, value);
  }
}
