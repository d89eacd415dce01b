import type { FileEntry } from './file-system.ts';
import { namePattern } from './name-patterns.ts';

export type Matcher = (entry: FileEntry) => boolean;

export const MATCH_POLICIES = ['INCLUDE', 'REQUIRE', 'EXCLUDE'] as const;
type MatchPolicy = (typeof MATCH_POLICIES)[number];

type Bound = number | undefined;

/** A file has to meet all of them. Points in time are in milliseconds since the epoch. */
export interface MatchRules {
  readonly filenamePattern: string | undefined;
  readonly pathPattern: string | undefined;
  readonly caseSensitive: boolean;
  readonly directories: MatchPolicy;
  readonly regularFiles: MatchPolicy;
  readonly symLinks: MatchPolicy;
  readonly minSize: Bound;
  readonly maxSize: Bound;
  readonly updatedInTheLast: Bound;
  readonly notUpdatedInTheLast: Bound;
  /** In milliseconds. */
  readonly timeUnit: number;
  readonly createdSince?: Bound;
  readonly createdUntil?: Bound;
  readonly updatedSince?: Bound;
  readonly updatedUntil?: Bound;
  readonly accessedSince?: Bound;
  readonly accessedUntil?: Bound;
  readonly timestampSince?: Bound;
  readonly timestampUntil?: Bound;
}

export function matcherOf(rules: MatchRules, now: number): Matcher {
  const tests: Matcher[] = [];
  const ago = (amount: Bound): Bound => (amount === undefined ? undefined : now - amount * rules.timeUnit);

  function pattern(text: string | undefined, of: (entry: FileEntry) => string): void {
    if (!text) return;
    const matches = namePattern(text, rules.caseSensitive);
    tests.push((entry) => matches(of(entry)));
  }
  function policy(choice: MatchPolicy, is: Matcher): void {
    if (choice !== 'INCLUDE') tests.push((entry) => is(entry) === (choice === 'REQUIRE'));
  }
  function range(least: Bound, most: Bound, of: (entry: FileEntry) => number): void {
    if (least !== undefined) tests.push((entry) => of(entry) >= least);
    if (most !== undefined) tests.push((entry) => of(entry) <= most);
  }

  pattern(rules.filenamePattern, ({ name }) => name);
  pattern(rules.pathPattern, ({ path }) => path);
  policy(rules.directories, ({ kind }) => kind === 'directory');
  policy(rules.regularFiles, ({ kind }) => kind === 'file');
  policy(rules.symLinks, ({ isLink }) => isLink);
  range(rules.minSize, rules.maxSize, ({ size }) => size);
  range(ago(rules.updatedInTheLast), ago(rules.notUpdatedInTheLast), modifiedTime);
  range(rules.updatedSince ?? rules.timestampSince, rules.updatedUntil ?? rules.timestampUntil, modifiedTime);
  range(rules.createdSince, rules.createdUntil, createdTime);
  range(rules.accessedSince, rules.accessedUntil, ({ local, modified }) => local?.accessed ?? modified);
  return (entry) => tests.every((test) => test(entry));
}

function modifiedTime({ modified }: FileEntry): number {
  return Math.floor(modified);
}

export function createdTime({ local, modified }: FileEntry): number {
  return Math.floor(local?.created ?? modified);
}
