import type { Dynamic } from '../../../engine/expression.ts';
import { getProperty } from '../../../engine/message-properties.ts';
import type { Processor } from '../../../engine/processor.ts';
import type { ElementSpec } from '../../../engine/spec/element.ts';
import { required, withDefault } from '../../../engine/spec/fields.ts';
import { defineFilter, type Filter, isFilter } from '../../../engine/spec/filter.ts';
import { flag, text } from '../../../engine/spec/types.ts';
import { toText } from '../../../formats/index.ts';
import { javaRegex } from '../../../values/patterns/java-regex.ts';
import { type NameTest, wildcardPattern } from '../engine/name-patterns.ts';

/** Commas part the patterns, except inside a repetition or a class such as `{1,3}` and `[,;]`. */
const PATTERN = /(?:\\.|\{\d*,\d*\}|\[[^\]]*\]|[^,])+/g;

const nameTests = new WeakMap<Dynamic<boolean>, NameTest>();

function defineNameFilter(
  name: string,
  summary: string,
  compile: (pattern: string, caseSensitive: boolean) => NameTest,
): ElementSpec<Filter> {
  return defineFilter({
    name,
    summary,
    fields: { pattern: required(text), caseSensitive: withDefault(flag, 'true') },
    create({ pattern, caseSensitive }) {
      const tests = (pattern.match(PATTERN) ?? []).map((one) => compile(one.trim(), caseSensitive));
      const matches: NameTest = (fileName) => tests.some((test) => test(fileName));
      const accepts: Dynamic<boolean> = (event) => {
        const fileName = getProperty(event, 'inbound', 'originalFilename');
        return fileName !== undefined && matches(toText(fileName));
      };
      nameTests.set(accepts, matches);
      return accepts;
    },
  });
}

export const NAME_FILTERS: readonly ElementSpec<Filter>[] = [
  defineNameFilter(
    'file:filename-wildcard-filter',
    'Accepts files whose name fits one of some wildcard patterns.',
    wildcardPattern,
  ),
  defineNameFilter(
    'file:filename-regex-filter',
    'Accepts files whose whole name fits one of some regular expressions.',
    (pattern, caseSensitive) => {
      const { whole } = javaRegex(caseSensitive ? pattern : `(?i)${pattern}`);
      return (name) => whole.test(name);
    },
  ),
];

/** Of an endpoint's processors, the filename filters. They apply before a file is read, so that it stays. */
export function nameTestsOf(processors: readonly Processor[]): NameTest[] {
  return processors.filter(isFilter).flatMap(({ accepts }) => nameTests.get(accepts) ?? []);
}
