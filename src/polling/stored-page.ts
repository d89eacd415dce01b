import { decodeData, encodeData } from '../formats/index.ts';
import { type Change, entriesOf, type StateStore } from '../state/store.ts';
import type { Data } from '../values/value.ts';
import type { WholeItem } from './poll-source.ts';
import { PAGES_PREFIX, PROGRESS_PREFIX } from './saved-marks.ts';

const FIELDS_PER_ITEM = 4;
const KEY_DIGITS = 15;

/** Items behind a mark. They are written once; a bit for each then records whether it has ended. */
export class StoredPage {
  readonly number: number;
  readonly items: readonly WholeItem[];
  private readonly flow: string;
  private readonly key: string;
  private readonly ended: Uint8Array;
  private remaining: number;

  constructor(flow: string, number: number, items: readonly WholeItem[], ended?: Uint8Array) {
    this.flow = flow;
    this.number = number;
    this.key = String(number).padStart(KEY_DIGITS, '0');
    this.items = items;
    this.ended = new Uint8Array(Math.ceil(items.length / 8));
    this.remaining = items.length;
    if (!ended) return;
    this.ended.set(ended);
    this.remaining = items.filter((_, index) => !this.hasEnded(index)).length;
  }

  /** The pages that still have items to run, oldest first. */
  static async *leftBy(flow: string, state: StateStore): AsyncGenerator<StoredPage> {
    for await (const { key, value } of entriesOf(state, PAGES_PREFIX + flow, 4)) {
      const progress = await state.get(PROGRESS_PREFIX + flow, key);
      yield new StoredPage(flow, Number(key), decodeItems(value), progress?.value);
    }
  }

  hasEnded(index: number): boolean {
    return (this.ended[index >> 3]! & (1 << (index & 7))) !== 0;
  }

  end(index: number): void {
    this.ended[index >> 3]! |= 1 << (index & 7);
    this.remaining--;
  }

  storing(): Change {
    const fields: Data[] = [];
    for (const { id, version, payload, attributes } of this.items) {
      fields.push(id ?? null, version ?? null, payload, attributes);
    }
    return { kind: 'put', space: PAGES_PREFIX + this.flow, key: this.key, value: encodeData(fields) };
  }

  /** The changes that record how far it has got. */
  progress(): Change[] {
    if (this.remaining === 0) return this.removing();
    return [{ kind: 'put', space: PROGRESS_PREFIX + this.flow, key: this.key, value: this.ended.slice() }];
  }

  removing(): Change[] {
    const { flow, key } = this;
    return [
      { kind: 'remove', space: PAGES_PREFIX + flow, key },
      { kind: 'remove', space: PROGRESS_PREFIX + flow, key },
    ];
  }
}

function decodeItems(bytes: Uint8Array): WholeItem[] {
  const fields = decodeData(bytes);
  const items: WholeItem[] = [];
  for (let start = 0; start < fields.length; start += FIELDS_PER_ITEM) {
    items.push({
      id: (fields[start] as string | null) ?? undefined,
      version: (fields[start + 1] as string | null) ?? undefined,
      payload: fields[start + 2]!,
      attributes: fields[start + 3]!,
    });
  }
  return items;
}
