import { type FileEntry, isUnchanged } from '../engine/file-system.ts';
import type { Watch } from './folder-source.ts';

export const DEFAULT_HOLD_STILL_MS = 1000;

interface Sighting {
  readonly file: FileEntry;
  /** Since when, by our clock, the file has been like that. */
  readonly since: number;
}

/**
 * Holds files back until they have been known in one state for long enough. A file's modification time is no
 * guide: a copy may set it early, and a server has a clock of its own. Whoever reads the file looks at it again.
 */
export class Stillness {
  private sightings = new Map<string, Sighting>();

  /** The files that are due now and, after a wait, the others. `together` keeps them in one group. */
  async *whenDue(
    watch: Watch,
    files: readonly FileEntry[],
    together: boolean,
    signal: AbortSignal,
  ): AsyncGenerator<readonly FileEntry[]> {
    const { volume, folder, holdStill = DEFAULT_HOLD_STILL_MS } = watch;
    const { clock } = volume.runtime;
    const earlier = this.sightings;
    this.sightings = new Map();
    if (files.length === 0) return;

    const now = clock.now();
    const knowsAges = volume.fs.sharesOurClock?.(folder) ?? false;
    const due: FileEntry[] = [];
    const young: FileEntry[] = [];
    let lastDue = now;
    for (const file of files) {
      const age = knowsAges && file.local ? Math.max(Date.now() - file.local.changed, 0) : 0;
      const dueAt = (age >= holdStill ? now - age : this.sight(file, earlier, now - age)) + holdStill;
      (dueAt <= now && !together ? due : young).push(file);
      lastDue = Math.max(lastDue, dueAt);
    }
    yield due;
    if (young.length === 0) return;
    await clock.sleep(Math.min(Math.max(lastDue - clock.now(), 0), holdStill), signal);
    if (!signal.aborted) yield young;
  }

  private sight(file: FileEntry, earlier: ReadonlyMap<string, Sighting>, since: number): number {
    const last = earlier.get(file.path);
    const sighting = last && isUnchanged(last.file, file) ? last : { file, since };
    this.sightings.set(file.path, sighting);
    return sighting.since;
  }
}
