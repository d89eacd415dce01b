// Queries, searches and retrievals.
import { fromJs, toJs } from '../../../formats/index.ts';
import { type DwObject, EMPTY_OBJECT } from '../../../values/object.ts';
import { type Cursor, itemsOf, Sequence } from '../../../values/sequence.ts';
import { SpoolBuilder } from '../../../values/spool.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import { type CallOptions, merged, pageSize } from './call-options.ts';
import type { Org } from './org.ts';
import { chunksOf, idOf } from './records.ts';
import { errorFor, exactJson, refusalOf } from './responses.ts';
import { pagesFrom, recordsIn, rowGroups } from './rows.ts';

/** Salesforce takes 16,384 bytes of URI and headers together. */
const LONGEST_PATH = 12_000;
const IDS_PER_RETRIEVAL = 2000;
const COUNT_QUERY = /^SELECT\s+COUNT\s*\(\s*\)/i;

/** `queryAll` also finds deleted and archived records. */
export type QueryKind = 'query' | 'queryAll';

function firstPage(org: Org, kind: QueryKind, soql: string, options: CallOptions): Promise<DwObject> {
  return get(org, `${org.rest}/${kind}?q=${encodeURIComponent(soql)}`, options);
}

/** Salesforce answers `COUNT()` with a total and no rows, and apps read that total as the result's size. */
class CountedRows extends Sequence {
  private readonly count: number;

  constructor(count: number) {
    super();
    this.count = count;
  }

  override get knownLength(): number {
    return this.count;
  }

  protected start(): Cursor {
    let left = this.count;
    return { next: () => (left-- > 0 ? EMPTY_OBJECT : undefined) };
  }
}

/** The rows, up to a page at a time. A page is fetched when the one before it has been taken. */
export async function* queryPages(
  org: Org,
  kind: QueryKind,
  soql: string,
  options: CallOptions = {},
): AsyncGenerator<DwObject[], void> {
  const first = await firstPage(org, kind, soql, options);
  for await (const page of pagesFrom(first, (path) => get(org, path, options))) {
    yield* rowGroups(org, recordsIn(page));
  }
}

/** Every row, in bounded memory: past the first 2,000 they go to a spill file, page by page. */
export async function query(org: Org, kind: QueryKind, soql: string, options: CallOptions): Promise<DwArray> {
  if (COUNT_QUERY.test(soql)) {
    return new CountedRows(Number((await firstPage(org, kind, soql, options)).get('totalSize')));
  }
  return spooled(queryPages(org, kind, soql, options));
}

async function spooled(groups: AsyncIterable<DwObject[]>): Promise<DwArray> {
  const rows = new SpoolBuilder();
  for await (const group of groups) for (const row of group) rows.add(row, textLength(row));
  return rows.build();
}

function textLength({ values }: DwObject): number {
  let length = 0;
  for (const value of values) if (typeof value === 'string') length += value.length;
  return length;
}

export async function queryFirst(org: Org, soql: string, options: CallOptions): Promise<Value> {
  for await (const [row] of queryPages(org, 'query', soql, merged(pageSize(1), options))) if (row) return row;
  return null;
}

export async function search(org: Org, sosl: string, options: CallOptions): Promise<readonly Value[]> {
  const found = await get(org, `${org.rest}/search?q=${encodeURIComponent(sosl)}`, options);
  const records = itemsOf(found.get('searchRecords') as DwArray) as DwObject[];
  return itemsOf(await spooled(rowGroups(org, records)));
}

/** An id that names no record gives no row. */
export function retrieve(
  org: Org,
  { type, ids, fields }: { readonly type: string; readonly ids: DwArray; readonly fields: DwArray },
  options: CallOptions,
): Promise<DwArray> {
  async function* groups(): AsyncGenerator<DwObject[], void> {
    for (const chunk of chunksOf(ids, IDS_PER_RETRIEVAL)) {
      const json = fromJs({ ids: chunk.map(idOf), fields });
      const response = await org.call(`${org.rest}/composite/sobjects/${type}`, {
        ...options,
        method: 'POST',
        json,
      });
      const records = itemsOf(exactJson(response) as DwArray).filter((record) => record !== null);
      yield* rowGroups(org, records as DwObject[]);
    }
  }
  return spooled(groups());
}

/** A path that is too long for a request line travels in the body of a composite request. */
export async function get(org: Org, path: string, options: CallOptions): Promise<DwObject> {
  if (path.length <= LONGEST_PATH) {
    return exactJson(await org.call(path, { ...options, method: 'GET' })) as DwObject;
  }
  const json = fromJs({ compositeRequest: [{ method: 'GET', url: path, referenceId: 'only' }] });
  const whole = exactJson(await org.call(`${org.rest}/composite`, { ...options, method: 'POST', json }));
  const answer = itemsOf((whole as DwObject).get('compositeResponse') as DwArray)[0] as DwObject;
  const status = Number(answer.get('httpStatusCode'));
  if (status >= 300) throw errorFor(refusalOf(status, toJs(answer.get('body') ?? null)));
  return answer.get('body') as DwObject;
}
