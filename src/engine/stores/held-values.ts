import type { Change } from '../../state/store.ts';
import type { Data } from '../../values/value.ts';
import type { Run } from '../run.ts';
import type { Runtime } from '../runtime.ts';
import type { Write } from './backing.ts';
import { digestOf } from './digest.ts';

interface Version {
  /** `undefined` for a removal. */
  readonly data: Data | undefined;
  readonly write: Write;
}

interface Held {
  /** `undefined` once it is being committed, when it takes no more versions. */
  run: Run | undefined;
  latest: Version;
  /** The version to keep if the run fails. */
  fallback?: Version;
  /** A version from a failed attempt, which may have done none of the work behind it. */
  doubted?: Version;
  /** Set once that has been read, since the work that starts from it skips some. */
  isSpoilt?: boolean;
  /** Committed with it. There are some only for a watermark. */
  readonly extras: readonly Change[];
}

/** Values that the whole app already sees, and that become durable with the runs that stored them. */
export class HeldValues {
  private readonly runtime: Runtime;
  private readonly values = new Map<string, Held>();

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  get(key: string): Pick<Version, 'data'> | undefined {
    return this.values.get(key)?.latest;
  }

  noteRead(key: string): void {
    const held = this.values.get(key);
    if (held && held.doubted === held.latest && held.fallback !== held.latest) held.isSpoilt = true;
  }

  entries(): [string, Data | undefined][] {
    return [...this.values].map(([key, { latest }]) => [key, latest.data]);
  }

  /** For a later write of the key, by anyone, which takes the place of the one that is held. */
  delete(key: string): void {
    this.values.delete(key);
  }

  clear(): void {
    this.values.clear();
  }

  add(key: string, version: Version, run: Run, extras: readonly Change[] = []): void {
    const earlier = this.values.get(key);
    const held: Held = earlier?.run === run ? earlier : { run, latest: version, extras };
    held.latest = version;
    this.values.set(key, held);
    const decides = (): boolean => this.values.get(key) === held && held.latest === version;
    run.defer({
      keep: () => {
        if (!held.isSpoilt) held.fallback = version;
      },
      doubt: () => {
        held.doubted = version;
      },
      changes: () => {
        held.run = undefined;
        return decides() && !held.isSpoilt ? [...held.extras, ...version.write.changes] : [];
      },
      settled: (committed) => {
        if (decides()) this.settle(key, held, committed && !held.isSpoilt, run);
      },
    });
  }

  private settle(key: string, held: Held, committed: boolean, run: Run): void {
    this.values.delete(key);
    const { latest, fallback, extras } = held;
    if (committed) {
      latest.write.apply();
    } else if (fallback && !isRepeatedBy(fallback, latest)) {
      this.commitAlone(key, { run: undefined, latest: fallback, extras }, run);
    } else if (extras.length > 0) {
      this.runtime.log.info(`Some of the run's work was not done, so "${key}" keeps its earlier value`, run);
    }
  }

  private commitAlone(key: string, held: Held, run: Run): void {
    const { runtime } = this;
    this.values.set(key, held);
    void runtime.work.track(async () => {
      let committed = true;
      await runtime.state
        .commit(run.fenced([...held.extras, ...held.latest.write.changes]))
        .catch((error) => {
          committed = false;
          runtime.reportFault(error, run.flow);
        });
      if (this.values.get(key) === held) this.settle(key, held, committed, run);
    });
  }
}

/** A value that the failed item stored too covers that item's work, which has not been done. */
function isRepeatedBy(kept: Version, latest: Version): boolean {
  return kept !== latest && digestOf(kept.data ?? null) === digestOf(latest.data ?? null);
}
