import type { Dynamic } from '../../../engine/expression.ts';
import { connectorVersion } from '../../../engine/spec/connector-version.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { evaluating } from '../../../engine/spec/evaluating.ts';
import { child, required, withDefault } from '../../../engine/spec/fields.ts';
import { dynamic, flag, integerFrom, oneOf, text } from '../../../engine/spec/types.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import type { FileEntry } from '../engine/file-system.ts';
import { byPath, listFolder } from '../engine/list.ts';
import { createdTime } from '../engine/matcher.ts';
import { defineFileOperation, type OperationParts } from './operation.ts';
import { SIZE_CHECK_FIELDS, sizeCheckOf } from './settings.ts';

const ORDERS = {
  ALPHABETICALLY: (a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)),
  DATE_MODIFIED: (a, b) => a.modified - b.modified,
  DATE_CREATED: (a, b) => createdTime(a) - createdTime(b),
  SIZE: (a, b) => a.size - b.size,
  PATH: byPath,
} satisfies Record<string, (a: FileEntry, b: FileEntry) => number>;

export function defineList(parts: OperationParts): ElementSpec<unknown> {
  const { prefix, listsPathsFrom } = parts.connector;
  return defineFileOperation(parts, {
    name: 'list',
    summary: 'Lists a directory, as an array of messages.',
    errors: ['ILLEGAL_PATH', 'ACCESS_DENIED'],
    fields: {
      directoryPath: required(dynamic(text)),
      recursive: withDefault(dynamic(flag), 'false'),
      ...SIZE_CHECK_FIELDS,
      ...parts.matcher.fields,
      subset: child(defineSubset(prefix)),
    },
    create(_, { project }) {
      const listsPaths =
        listsPathsFrom !== undefined && (connectorVersion(project, prefix) ?? 1) >= listsPathsFrom;
      return async (volume, settings, event, config) => {
        const payload = await listFolder(volume, volume.resolve(settings.directoryPath), {
          recursive: settings.recursive,
          matcher: settings.ownMatcher ?? settings.matcher,
          sizeCheck: sizeCheckOf(settings, await config.sizeCheck(event)),
          subset: settings.subset,
          payload: listsPaths ? 'path' : 'content',
        });
        return { payload, attributes: null };
      };
    },
  });
}

function defineSubset(prefix: string) {
  return defineElement({
    name: `${prefix}:subset`,
    summary: 'Sorts a listing, and keeps part of it.',
    fields: {
      limit: withDefault(dynamic(integerFrom(0)), '0'),
      offset: withDefault(dynamic(integerFrom(0)), '1'),
      criteria: withDefault(dynamic(oneOf(Object.keys(ORDERS) as (keyof typeof ORDERS)[])), 'DATE_MODIFIED'),
      order: withDefault(dynamic(oneOf(['ASCENDING', 'DESCENDING'])), 'DESCENDING'),
    },
    create(settings): Dynamic<(entries: FileEntry[]) => FileEntry[]> {
      const evaluate = evaluating(settings);
      return (event) =>
        andThen(evaluate(event), ({ limit, offset, criteria, order }) => (entries: FileEntry[]) => {
          const direction = order === 'ASCENDING' ? 1 : -1;
          const sorted = entries.toSorted((a, b) => direction * ORDERS[criteria](a, b));
          // The offset counts from 1.
          const start = Math.max(offset - 1, 0);
          return sorted.slice(start, limit === 0 ? undefined : start + limit);
        });
    },
  });
}
