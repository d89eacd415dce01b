import { createHash } from 'node:crypto';
import type { Runtime } from '../../../engine/runtime.ts';
import { toJs, toText } from '../../../formats/index.ts';
import type { MarkedPage, PollContext, PollSource, WholeItem } from '../../../polling/poll-source.ts';
import { DataError } from '../../../values/data-error.ts';
import type { DwObject } from '../../../values/object.ts';
import { LocalDate, LocalDateTime, ZonedDateTime, ZoneOffset } from '../../../values/time.ts';
import { parseMoment } from '../../../values/time-parse.ts';
import type { CallOptions } from '../api/call-options.ts';
import type { Org } from '../api/org.ts';
import { queryPages } from '../api/read.ts';
import type { FieldDescription } from '../api/schema.ts';
import { advance, parseSeen, type Seen } from './window.ts';

const RECORDS_PER_PAGE = 500;
/** A record that was stamped this recently may yet be changed again under the same stamp. */
const UNSETTLED_MS = 10_000;
/** Salesforce tells its time only to the second, so a smaller difference is not known to be one. */
const CLOCK_TOLERANCE_MS = 2000;

export type Happening = 'new' | 'modified' | 'deleted';

interface ListenerSettings {
  readonly happening: Happening;
  readonly object: string;
  /** In milliseconds since the epoch. Without it, the listener starts when the app first does. */
  readonly since: number | undefined;
  readonly options: CallOptions;
  org(): Promise<Org>;
}

/** A time with no zone is in UTC. */
export function parseInstant(text: string): number {
  const moment = parseMoment(text.trim());
  const time = moment instanceof LocalDate ? moment.atStartOfDay() : moment;
  const zoned = time instanceof LocalDateTime ? time.atZone(ZoneOffset.UTC) : time;
  if (zoned instanceof ZonedDateTime) return zoned.toEpochSecond() * 1000;
  throw new DataError(`"${text}" is not a time such as 2024-03-17 16:30:40`);
}

/** Lists the ids and stamps from the floor on, and fetches in full only the records that are news. */
export class ObjectSource implements PollSource {
  readonly kind = 'row';
  readonly subject: string;
  private readonly settings: ListenerSettings;
  private readonly stampField: string;
  private startedAt = 0;

  constructor(settings: ListenerSettings, runtime: Runtime) {
    this.settings = settings;
    this.stampField = settings.happening === 'new' ? 'CreatedDate' : 'LastModifiedDate';
    this.subject = `${settings.happening} ${settings.object}`;
    runtime.onStart(() => {
      this.startedAt = runtime.clock.now();
    });
  }

  async *poll({ mark: saved, ledger }: PollContext): AsyncGenerator<MarkedPage> {
    const org = await this.settings.org();
    let mark = saved ? parseInstant(toText(saved.value)) : await this.firstMark(org);
    let floor = typeof saved?.cursor === 'number' ? saved.cursor : mark;
    const page = (items: WholeItem[], delivered: Map<string, Seen>, reached: number): MarkedPage => {
      mark = Math.max(mark, reached);
      const next = advance(ledger, delivered, { floor, mark, reached, now: serverTime(org) });
      floor = next.floor;
      return { items, ledger: next.updates, mark: { value: new Date(mark).toISOString(), cursor: floor } };
    };
    if (!saved) yield page([], new Map(), mark);

    for await (const stamps of this.stampsFrom(org, floor)) {
      const due = stamps.filter(([id, stamp]) => mayBeNews(parseSeen(ledger.get(id)), stamp));
      for (let start = 0; start < due.length; start += RECORDS_PER_PAGE) {
        const some = due.slice(start, start + RECORDS_PER_PAGE);
        const ids = some.map(([id]) => id);
        const { items, delivered } = await this.fetchNews(org, ids, ledger);
        yield page(items, delivered, some.at(-1)![1]);
      }
    }
    const tidied = page([], new Map(), mark);
    if (tidied.ledger!.length > 0) yield tidied;
  }

  private async firstMark(org: Org): Promise<number> {
    if (this.settings.since !== undefined) return this.settings.since;
    // Any call shows Salesforce's clock, and this one is needed later in any case.
    await org.schema.fieldsOf(this.settings.object);
    const lead = Math.abs(org.clockLead) > CLOCK_TOLERANCE_MS ? org.clockLead : 0;
    return Math.floor((this.startedAt + lead) / 1000) * 1000;
  }

  private async *stampsFrom(org: Org, floor: number): AsyncGenerator<[id: string, stamp: number][]> {
    const { happening, object, options } = this.settings;
    const stamp = this.stampField;
    const deleted = happening === 'deleted';
    const condition = `${stamp} >= ${new Date(floor).toISOString()}${deleted ? ' AND IsDeleted = true' : ''}`;
    const soql = `SELECT Id, ${stamp} FROM ${object} WHERE ${condition} ORDER BY ${stamp}, Id`;
    for await (const rows of queryPages(org, deleted ? 'queryAll' : 'query', soql, options)) {
      yield rows.map((row) => [row.get('Id') as string, this.stampOf(row)]);
    }
  }

  private async fetchNews(
    org: Org,
    ids: string[],
    ledger: ReadonlyMap<string, string>,
  ): Promise<{ items: WholeItem[]; delivered: Map<string, Seen> }> {
    // A query that names a file field gives one record a call.
    const fields = (await org.schema.fieldsOf(this.settings.object)).filter(({ type }) => type !== 'base64');
    const settledBefore = serverTime(org) - UNSETTLED_MS;
    const items: WholeItem[] = [];
    const delivered = new Map<string, Seen>();
    for (const row of await this.rowsWith(org, ids, fields)) {
      const id = row.get('Id') as string;
      const stamp = this.stampOf(row);
      const before = parseSeen(ledger.get(id));
      const unsettled = this.settings.happening === 'modified' && stamp >= settledBefore;
      const digest = unsettled || before?.digest ? digestOf(row, fields) : undefined;
      delivered.set(id, { stamp, digest: unsettled ? digest : undefined });
      if (before?.stamp !== stamp || before.digest !== digest) {
        items.push({ id, payload: row, attributes: null });
      }
    }
    return { items, delivered };
  }

  private async rowsWith(org: Org, ids: string[], fields: readonly FieldDescription[]): Promise<DwObject[]> {
    const { object, options } = this.settings;
    const names = fields.map(({ name }) => name).join(',');
    const soql = `SELECT ${names} FROM ${object} WHERE Id IN ('${ids.join("','")}') ORDER BY ${this.stampField}, Id`;
    const rows: DwObject[] = [];
    try {
      // A record that has been deleted since it was listed is still news.
      for await (const page of queryPages(org, 'queryAll', soql, options)) rows.push(...page);
    } catch (error) {
      // One of the fields may have been removed.
      org.schema.forget(object);
      throw error;
    }
    return rows;
  }

  private stampOf(row: DwObject): number {
    return Date.parse(row.get(this.stampField) as string);
  }
}

function serverTime(org: Org): number {
  return org.runtime.clock.now() + org.clockLead;
}

function mayBeNews(seen: Seen | undefined, stamp: number): boolean {
  return seen === undefined || stamp > seen.stamp || (stamp === seen.stamp && seen.digest !== undefined);
}

/** A formula's value, and when a record was last looked at, change without anyone changing the record. */
function digestOf(row: DwObject, fields: readonly FieldDescription[]): string {
  const own = fields.filter(
    ({ name, calculated }) =>
      !calculated && !/^(LastViewedDate|LastReferencedDate|SystemModstamp|IsDeleted)$/.test(name),
  );
  const content = JSON.stringify(own.map(({ name }) => toJs(row.get(name) ?? null)));
  return createHash('sha256').update(content).digest('base64url').slice(0, 16);
}
