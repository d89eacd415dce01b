import type { Dynamic } from '../../../engine/expression.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  type Field,
  type Role,
} from '../../../engine/spec/element.ts';
import { evaluating } from '../../../engine/spec/evaluating.ts';
import { child, optional, withDefault } from '../../../engine/spec/fields.ts';
import { dynamic, flag, integerFrom, oneOf, ref, text, timeUnit } from '../../../engine/spec/types.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import { MATCH_POLICIES, type Matcher, matcherOf } from '../engine/matcher.ts';
import { instant } from './settings.ts';

const policy = withDefault(dynamic(oneOf(MATCH_POLICIES)), 'INCLUDE');
const amount = optional(dynamic(integerFrom(0)));
const time = optional(dynamic(instant));

const LOCAL_TIMES = {
  createdSince: time,
  createdUntil: time,
  updatedSince: time,
  updatedUntil: time,
  accessedSince: time,
  accessedUntil: time,
};
const REMOTE_TIMES = { timestampSince: time, timestampUntil: time };

export interface MatcherParts {
  readonly element: ElementSpec<Dynamic<Matcher>>;
  /** The attribute `matcher`, which names a global matcher, and a matcher written in place. */
  readonly fields: Record<'matcher' | 'ownMatcher', Field<Dynamic<Matcher> | undefined>>;
}

export function defineMatcher(prefix: string): MatcherParts {
  const role: Role<Dynamic<Matcher>> = defineRole(`${prefix}:matcher`);
  const element = defineElement({
    name: `${prefix}:matcher`,
    summary: 'Picks files by name, kind, size and time.',
    role,
    global: true,
    fields: {
      filenamePattern: optional(dynamic(text)),
      pathPattern: optional(dynamic(text)),
      caseSensitive: withDefault(dynamic(flag), 'true'),
      directories: policy,
      regularFiles: policy,
      symLinks: policy,
      minSize: amount,
      maxSize: amount,
      updatedInTheLast: amount,
      notUpdatedInTheLast: amount,
      timeUnit: withDefault(dynamic(timeUnit), prefix.startsWith('ftp') ? 'SECONDS' : 'MILLISECONDS'),
      ...(prefix === 'file' ? LOCAL_TIMES : REMOTE_TIMES),
    },
    create(settings, { runtime }): Dynamic<Matcher> {
      const rules = evaluating(settings);
      // A malformed pattern is reported at load.
      if (rules.constant) matcherOf(rules.constant, 0);
      return (event) => andThen(rules(event), (values) => matcherOf(values, runtime.clock.now()));
    },
  });
  return { element, fields: { matcher: optional(ref(role)), ownMatcher: child(element) } };
}
