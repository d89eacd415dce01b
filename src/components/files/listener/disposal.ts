import type { MuleEvent } from '../../../engine/event.ts';
import type { AfterAction, ProcessedItem } from '../../../polling/poll-source.ts';
import { entriesOf, type StateStore } from '../../../state/store.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import type { Value } from '../../../values/value.ts';
import { type FileEntry, identityOf, versionOf } from '../engine/file-system.ts';
import { moveEntry } from '../engine/relocate.ts';
import type { Volume } from '../engine/volume.ts';
import type { Watch } from './folder-source.ts';

/** A processed file goes to `folder` under `name`. Either may stay as it is; with neither, the file does. */
export interface Destination {
  readonly folder: string | undefined;
  readonly name: string | undefined;
}

export interface DisposalSettings {
  readonly deletes: boolean;
  readonly overwrite: boolean;
  /** Whether a file whose flow failed is dealt with too. Its content is in the failed list by then. */
  readonly whenFailed: boolean;
  destination(item: ProcessedItem, event: MuleEvent): Promise<Destination>;
}

/** What one poll needs to know of the files that were dealt with before it. */
export interface Disposed {
  /** Paths that were freed since the last poll, so that whatever is there now is new. */
  readonly removed: ReadonlySet<string>;
  /** Whether this is a processed file under its new name. */
  isResult(entry: FileEntry): boolean;
  forgetUnseenResults(): Promise<void>;
}

/** A null target deletes the file. */
type Plan = [flow: string, path: string, identity: string, target: string | null];

/** Deletes, moves or renames a file after its flow, provided that it is still the file that was processed. */
export class Disposal implements AfterAction {
  private readonly settings: DisposalSettings;
  private readonly recursive: boolean;
  private readonly watch: () => MaybePromise<Watch>;
  private removed = new Set<string>();
  /** The versions of processed files that still lie in the watched folder, by their new paths. */
  private results: Promise<Map<string, string>> | undefined = undefined;

  constructor(settings: DisposalSettings, recursive: boolean, watch: () => MaybePromise<Watch>) {
    this.settings = settings;
    this.recursive = recursive;
    this.watch = watch;
  }

  async plan(item: ProcessedItem, event: MuleEvent): Promise<Value | undefined> {
    if (!item.succeeded && !this.settings.whenFailed) return undefined;
    const { folder, name } = await this.settings.destination(item, event);
    const planned = (target: string | null): Plan => [event.run.flow, item.id, item.version ?? '', target];
    if (folder === undefined && name === undefined) return this.settings.deletes ? planned(null) : undefined;

    const { volume } = await this.watch();
    const { dirname, basename, join } = volume.fs.paths;
    const parent = folder === undefined ? dirname(item.id) : volume.resolve(folder);
    const target = name === undefined ? join(parent, basename(item.id)) : volume.inside(parent, name);
    return target === item.id ? undefined : planned(target);
  }

  async perform(plan: Value): Promise<void> {
    const [flow, path, identity, target] = plan as Plan;
    const watch = await this.watch();
    const { volume } = watch;
    await volume.inTurn(target === null ? [path] : [path, target], async () => {
      const entry = await volume.fs.stat(path);
      if (!entry || identityOf(entry) !== identity) return;
      if (target === null) await volume.fs.removeFile(path);
      else await this.move(watch, flow, entry, target);
      this.removed.add(path);
    });
  }

  async recall(volume: Volume, flow: string): Promise<Disposed> {
    const { state } = volume.runtime;
    const results = await this.resultsOf(state, flow);
    const unseen = new Set(results.keys());
    const { removed } = this;
    this.removed = new Set();
    // The listing may have missed a file that was being renamed.
    const forget = (path: string): Promise<void> =>
      volume.inTurn([path], async () => {
        if (await volume.fs.stat(path)) return;
        results.delete(path);
        await state.commit([{ kind: 'remove', space: spaceOf(flow), key: path }]);
      });
    return {
      removed,
      isResult(entry) {
        unseen.delete(entry.path);
        return results.has(entry.path) && results.get(entry.path) === versionOf(entry);
      },
      forgetUnseenResults: async () => {
        await Promise.all([...unseen].map(forget));
      },
    };
  }

  private async move(watch: Watch, flow: string, entry: FileEntry, target: string): Promise<void> {
    const { volume } = watch;
    const { state } = volume.runtime;
    const options = { overwrite: this.settings.overwrite, createParents: true };
    if (!this.isWatched(watch, target)) return moveEntry(volume, entry, target, options);

    // The record comes first, so that no poll ever takes the renamed file for a new one.
    const version = versionOf(entry);
    const results = await this.resultsOf(state, flow);
    await moveEntry(volume, entry, target, {
      ...options,
      async beforeMoving() {
        await state.commit([{ kind: 'put', space: spaceOf(flow), key: target, value: Buffer.from(version) }]);
        results.set(target, version);
      },
    });
  }

  private isWatched({ volume, folder, archive }: Watch, path: string): boolean {
    if (!this.recursive) return volume.fs.paths.dirname(path) === folder;
    const isArchived =
      archive !== undefined && volume.contains(folder, archive) && volume.contains(archive, path);
    return volume.contains(folder, path) && !isArchived;
  }

  private resultsOf(state: StateStore, flow: string): Promise<Map<string, string>> {
    this.results ??= loadResults(state, flow).catch((error) => {
      this.results = undefined;
      throw error;
    });
    return this.results;
  }
}

function spaceOf(flow: string): string {
  return `renamed-files/${flow}`;
}

async function loadResults(state: StateStore, flow: string): Promise<Map<string, string>> {
  const results = new Map<string, string>();
  for await (const { key, value } of entriesOf(state, spaceOf(flow))) {
    results.set(key, Buffer.from(value).toString());
  }
  return results;
}
