import type { Data } from '../../values/value.ts';
import type { Run } from '../run.ts';

/** A run that uses more keys than this is looking things up, and the later ones are no marks. */
const MOST_KEYS = 100;

interface Use {
  /** Whether the run began by reading the key, as it would a mark. */
  readonly wasRead: boolean;
  before: Data | undefined;
  written: Data | undefined;
  /** How many loads the run had made when it last wrote the key. */
  loads?: number;
}

/** Puts `before` back, unless the key has come to hold something other than `written`. */
type Restore = (key: string, written: Data | undefined, before: Data | undefined) => Promise<void>;

/** Keeps a store's marks from passing the input of a batch job that could not be loaded, whatever began the run. */
export class LoadGuard {
  private readonly uses = new WeakMap<Run, Map<string, Use>>();
  private readonly restore: Restore;

  constructor(restore: Restore) {
    this.restore = restore;
  }

  noteRead(key: string, before: Data | undefined, run: Run): void {
    this.useOf(key, run, { wasRead: true, before, written: before });
  }

  /** `undefined` is a removal. */
  noteWrite(key: string, written: Data | undefined, run: Run): void {
    const use = this.useOf(key, run, { wasRead: false, before: undefined, written });
    if (!use?.wasRead) return;
    // A mark that is moved from load to load goes back by one step only.
    if (run.loads > (use.loads ?? run.loads)) use.before = use.written;
    use.loads = run.loads;
    use.written = written;
    run.undoneByFailedLoad ??= new Map();
    run.undoneByFailedLoad.set(use, () => this.restore(key, use.written, use.before));
  }

  /** On-complete may close a status that the run had set. Whatever else it stores may be a mark. */
  forbids(key: string, run: Run): boolean {
    if (!run.failedLoad) return false;
    return this.uses.get(run)?.get(key)?.wasRead ?? run.failedLoad.isInOnComplete;
  }

  private useOf(key: string, run: Run, first: Use): Use | undefined {
    const uses = this.uses.get(run) ?? new Map<string, Use>();
    this.uses.set(run, uses);
    if (!uses.has(key) && uses.size < MOST_KEYS) uses.set(key, first);
    return uses.get(key);
  }
}
