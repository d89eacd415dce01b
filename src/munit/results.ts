import type { Location, Site } from '../engine/location.ts';
import type { LogEntry } from '../engine/log.ts';

export interface Problem {
  /** A `failed` test broke an assertion. An `error` is anything else that went wrong. */
  readonly status: 'failed' | 'error';
  /** The Mule error type, if an error is behind it. */
  readonly type?: string | undefined;
  readonly message: string;
  readonly location: Location;
}

export interface TestResult {
  /** The file within src/test/munit, and the parameterisation if there is one. */
  readonly suite: string;
  readonly name: string;
  readonly location: Location;
  readonly status: 'passed' | 'ignored' | Problem['status'];
  readonly problem?: Problem | undefined;
  readonly milliseconds: number;
  /** Kept for a test that did not pass. */
  readonly log: readonly LogEntry[];
}

export function countOf(results: readonly TestResult[], status: TestResult['status']): number {
  return results.filter((result) => result.status === status).length;
}

/** Which of the app's processors the tests have reached. Each suite loads the app anew, so they go by place. */
export class Coverage {
  private readonly entries = new Map<string, { readonly site: Site; reached: boolean }>();

  get total(): number {
    return this.entries.size;
  }

  get missed(): Site[] {
    return [...this.entries.values()].flatMap(({ site, reached }) => (reached ? [] : [site]));
  }

  get percent(): number {
    return this.total === 0 ? 100 : (100 * (this.total - this.missed.length)) / this.total;
  }

  entryFor(site: Site): { reached: boolean } {
    const { file, line, column } = site.location;
    const place = `${file}:${line}:${column}`;
    if (!this.entries.has(place)) this.entries.set(place, { site, reached: false });
    return this.entries.get(place)!;
  }
}
