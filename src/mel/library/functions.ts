import { randomUUID } from 'node:crypto';
import { checkXPath } from '../../formats/xml/dom.ts';
import { DataError } from '../../values/data-error.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import type { Data } from '../../values/value.ts';
import type { MelFunction } from '../host.ts';
import { text, textArgument, truth } from '../runtime/convert.ts';
import { regexOf } from './patterns.ts';
import { resourceOf } from './services.ts';
import { wildcardMatches } from './wildcard.ts';
import { evaluateXPath } from './xml-node.ts';

function xpathFunction(defaultType: string, maxArguments: number): MelFunction {
  return {
    minArguments: 1,
    maxArguments,
    prepare: checkXPath,
    call: (event, [path, input = event.payload, type = defaultType], { settings }) =>
      evaluateXPath(textArgument(path), input, text(type), settings.namespaces),
  };
}

/** Null for no match; else the one group, or a list of them. */
function matchGroups(pattern: Data, input: Data, flags: Data | undefined): Data {
  const regex = regexOf(pattern, flags);
  const match = input === null ? null : regex.whole.exec(text(input));
  if (!match) return null;
  const [whole = null, ...groups] = regex.groupsOf(match);
  if (groups.length === 0) return whole;
  return groups.length === 1 ? groups[0]! : groups;
}

export const FUNCTIONS: ReadonlyMap<string, MelFunction> = new Map(
  Object.entries<MelFunction>({
    xpath3: xpathFunction('STRING', 3),
    xpath: xpathFunction('ANY', 2),
    regex: {
      minArguments: 1,
      maxArguments: 3,
      prepare: javaRegex,
      call: (event, [pattern, input = event.payload, flags]) => matchGroups(pattern!, input, flags),
    },
    wildcard: {
      minArguments: 1,
      maxArguments: 3,
      call: (event, [pattern, input = event.payload, caseSensitive = true]) =>
        input !== null && wildcardMatches(textArgument(pattern), text(input), truth(caseSensitive)),
    },
    getResource: {
      minArguments: 1,
      maxArguments: 1,
      call(_, [path], host) {
        const bytes = host.resource(textArgument(path));
        if (bytes) return resourceOf(bytes);
        throw new DataError(`The app has no resource "${text(path!)}"`);
      },
    },
    uuid: { minArguments: 0, maxArguments: 0, call: () => randomUUID() },
  }),
);
