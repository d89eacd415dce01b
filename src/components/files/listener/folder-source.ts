import type { Message } from '../../../engine/message.ts';
import { toText } from '../../../formats/index.ts';
import type {
  AfterAction,
  LazyItem,
  LedgerUpdate,
  Page,
  PollContext,
  PollSource,
} from '../../../polling/poll-source.ts';
import type { Binary } from '../../../values/binary.ts';
import { andThen, attempt, type MaybePromise } from '../../../values/maybe-promise.ts';
import { isFault } from '../engine/errors.ts';
import { type FileEntry, identityOf, isUnchanged, versionOf } from '../engine/file-system.ts';
import { parseInstant } from '../engine/instant.ts';
import { byPath } from '../engine/list.ts';
import { createdTime, type Matcher } from '../engine/matcher.ts';
import type { Volume } from '../engine/volume.ts';
import { walk } from '../engine/walk.ts';
import { Disposal, type DisposalSettings } from './disposal.ts';
import { Stillness } from './stillness.ts';

export const WATERMARK_MODES = ['DISABLED', 'MODIFIED_TIMESTAMP', 'CREATED_TIMESTAMP'] as const;

/** What one poll looks at. */
export interface Watch {
  readonly volume: Volume;
  readonly folder: string;
  readonly matcher: Matcher | undefined;
  /** For how many milliseconds a file must stay as it is, if the app says. */
  readonly holdStill: number | undefined;
  /** Where processed files go, which is not watched even if it lies inside the folder. */
  readonly archive: string | undefined;
}

export interface FolderSettings {
  readonly recursive: boolean;
  readonly watermark: (typeof WATERMARK_MODES)[number];
  /** The default is oldest first. */
  readonly order?: ((a: FileEntry, b: FileEntry) => number) | undefined;
  readonly disposal: DisposalSettings | undefined;
  volume(): MaybePromise<Volume>;
  /** Asked before each poll. */
  watch(volume: Volume): Promise<Omit<Watch, 'volume'>>;
  message(watch: Watch, entry: FileEntry, content: Binary): MaybePromise<Message>;
}

const PAGE_ITEMS = 500;

export function oldestFirst(a: FileEntry, b: FileEntry): number {
  return a.modified - b.modified || byPath(a, b);
}

/** Offers the files in a folder that the ledger does not hold, once they have stopped changing. */
export class FolderSource implements PollSource {
  readonly kind = 'file';
  readonly concurrency: number | undefined;
  readonly after: AfterAction | undefined;
  private readonly settings: FolderSettings;
  private readonly disposal: Disposal | undefined;
  private readonly stillness = new Stillness();
  private latest: Watch | undefined = undefined;

  constructor(settings: FolderSettings) {
    this.settings = settings;
    this.disposal =
      settings.disposal &&
      new Disposal(settings.disposal, settings.recursive, () => this.latest ?? this.look());
    this.after = this.disposal;
    // An order that the app asks for holds only if files go one at a time.
    this.concurrency = settings.order && 1;
  }

  async *poll(context: PollContext): AsyncGenerator<Page> {
    const watch = await this.look();
    const { fresh, forgotten } = await this.survey(watch, context);
    if (forgotten.length > 0) yield { items: [], ledger: forgotten };
    fresh.sort(this.settings.order ?? oldestFirst);
    const inOrder = this.settings.order !== undefined;
    for await (const files of this.stillness.whenDue(watch, fresh, inOrder, context.signal)) {
      for (let start = 0; start < files.length; start += PAGE_ITEMS) {
        yield { items: files.slice(start, start + PAGE_ITEMS).map((entry) => this.itemFor(watch, entry)) };
      }
    }
  }

  private async look(): Promise<Watch> {
    const volume = await this.settings.volume();
    this.latest = { volume, ...(await this.settings.watch(volume)) };
    return this.latest;
  }

  /** Finds the files to offer, and the ledger's entries for files that have gone. */
  private async survey(
    watch: Watch,
    context: PollContext,
  ): Promise<{ fresh: FileEntry[]; forgotten: LedgerUpdate[] }> {
    const { volume, folder, matcher, archive } = watch;
    const { ledger, mark } = context;
    const startAfter = mark ? parseInstant(toText(mark.value)) : undefined;
    const disposed = await this.disposal?.recall(volume, context.flow);
    const fresh: FileEntry[] = [];
    const present: string[] = [];
    let recorded = 0;
    let complete = true;

    const enters = ({ path }: FileEntry): boolean => this.settings.recursive && path !== archive;
    const report = (error: unknown): void => {
      complete = false;
      context.report(error);
    };
    await walk(volume, folder, { enters, report }, (entry) => {
      if (entry.kind !== 'file') return;
      present.push(entry.path);
      const noted = ledger.get(entry.path);
      if (noted !== undefined) recorded++;
      if (disposed?.isResult(entry)) return;
      if (noted !== undefined && noted === this.ledgerValueOf(entry) && !disposed?.removed.has(entry.path)) {
        return;
      }
      if (startAfter !== undefined && this.timeOf(entry) <= startAfter) return;
      if (matcher?.(entry) ?? true) fresh.push(entry);
    });

    const gone = new Set([...(disposed?.removed ?? [])].filter((path) => ledger.has(path)));
    // An empty folder may be a disk that is not mounted. Forgetting its files would deliver them all again.
    if (complete && present.length > 0) {
      if (recorded < ledger.size) for (const path of absentFrom(present, ledger.keys())) gone.add(path);
      await disposed?.forgetUnseenResults();
    }
    return { fresh, forgotten: [...gone].map((path) => [path, undefined]) };
  }

  private timeOf(entry: FileEntry): number {
    return this.settings.watermark === 'CREATED_TIMESTAMP' ? createdTime(entry) : Math.floor(entry.modified);
  }

  private ledgerValueOf(entry: FileEntry): string | undefined {
    const { watermark } = this.settings;
    if (watermark === 'DISABLED') return undefined;
    return watermark === 'CREATED_TIMESTAMP' ? String(entry.local?.created) : versionOf(entry);
  }

  private itemFor(watch: Watch, entry: FileEntry): LazyItem {
    const open: LazyItem['open'] = () =>
      andThen(
        readListed(watch.volume, entry),
        (bytes) => bytes && this.settings.message(watch, entry, bytes),
      );
    return { id: entry.path, version: identityOf(entry), ledgerValue: this.ledgerValueOf(entry), open };
  }
}

function absentFrom(present: readonly string[], paths: Iterable<string>): string[] {
  const found = new Set(present);
  return [...paths].filter((path) => !found.has(path));
}

/** A file that has changed or gone since it was listed is left for a later poll. */
function readListed({ fs }: Volume, entry: FileEntry): MaybePromise<Binary | undefined> {
  return attempt(
    () => fs.readUnchanged(entry),
    async (error) => {
      if (isFault(error, 'connection') || isUnchanged(entry, await fs.stat(entry.path))) throw error;
      return undefined;
    },
  );
}
