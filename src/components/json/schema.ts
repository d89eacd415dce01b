// JSON Schema. Every schema is one of the app's own files: none is fetched.
import { dereference, type Schema, type SchemaDraft, validate } from '@cfworker/json-schema';
import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { ProjectFiles } from '../../engine/spec/context.ts';
import { fromDraft3 } from './draft3.ts';

export const JsonErrors = defineErrors('JSON', {
  INVALID_INPUT_JSON: CoreErrors.ANY,
  INVALID_SCHEMA: CoreErrors.ANY,
  SCHEMA_NOT_FOUND: CoreErrors.ANY,
  SCHEMA_NOT_HONOURED: CoreErrors.VALIDATION,
});

export interface Violation {
  readonly level: 'error';
  readonly schema: { readonly loadingURI: string; readonly pointer: string };
  readonly instance: { readonly pointer: string };
  readonly domain: 'validation';
  readonly keyword: string;
  readonly message: string;
}

export type JsonCheck = (instance: unknown) => Violation[];

export interface SchemaSources {
  readonly project: ProjectFiles;
  readonly redirects: ReadonlyMap<string, string>;
  /** The text of the first schema, if it is written in place. */
  readonly written?: string | undefined;
}

type Lookup = Record<string, Schema | boolean>;

const APP_ROOT = 'resource:/';
/** These only report that a part has failed, and that part has a report of its own. */
const SUMMARIES = new Set([
  'properties',
  'patternProperties',
  'items',
  'prefixItems',
  'allOf',
  '$ref',
  'false',
]);

function urlOf(location: string): URL {
  const path = location
    .trim()
    .replaceAll('\\', '/')
    .replace(/^(resource|classpath):\/*/, '');
  const url = new URL(path, APP_ROOT);
  url.hash = '';
  return url;
}

function draftOf(schema: Schema): SchemaDraft {
  const name = String(schema.$schema);
  if (name.includes('2020-12')) return '2020-12';
  if (name.includes('2019-09')) return '2019-09';
  return /draft-0[67]/.test(name) ? '7' : '4';
}

function textAt(url: URL, { project, redirects }: SchemaSources): string {
  const target = [...redirects].find(([from]) => urlOf(from).href === url.href)?.[1];
  const { protocol, pathname } = target === undefined ? url : urlOf(target);
  const isRemote = protocol.startsWith('http');
  const bytes = isRemote ? undefined : project.resource(decodeURIComponent(pathname));
  if (bytes) return new TextDecoder().decode(bytes);
  const message = isRemote
    ? `The schema ${url} is not fetched. Put it among the app's resources, and name it in a <json:schema-redirect>`
    : `The app has no schema "${pathname.slice(1)}"`;
  throw new MuleError(JsonErrors.SCHEMA_NOT_FOUND, message);
}

function addSchema(text: string, url: URL, lookup: Lookup): Schema {
  try {
    const written = JSON.parse(text) as Schema;
    const schema = /draft-03/.test(String(written.$schema)) ? (fromDraft3(written) as Schema) : written;
    dereference(schema, lookup, url);
    // One with an id is listed under that, and other files may still refer to it by its place.
    for (const [key, part] of Object.entries(lookup)) {
      const base = schema.__absolute_uri__!;
      if (key === base || key.startsWith(`${base}#`)) lookup[url.href + key.slice(base.length)] = part;
    }
    return schema;
  } catch (error) {
    throw new MuleError(
      JsonErrors.INVALID_SCHEMA,
      `The schema ${url.pathname.slice(1)} is invalid: ${messageOf(error)}`,
    );
  }
}

function missingReference(lookup: Lookup): string | undefined {
  return Object.values(lookup)
    .map((part) => (typeof part === 'object' ? part.__absolute_ref__ : undefined))
    .find((reference) => reference !== undefined && lookup[reference] === undefined);
}

export function compileSchema(location: string, sources: SchemaSources): JsonCheck {
  const lookup: Lookup = Object.create(null);
  const url = urlOf(location);
  const schema = addSchema(sources.written ?? textAt(url, sources), url, lookup);
  for (let wanted = missingReference(lookup); wanted; wanted = missingReference(lookup)) {
    const file = urlOf(wanted);
    if (file.href in lookup) {
      throw new MuleError(
        JsonErrors.INVALID_SCHEMA,
        `The schema refers to ${wanted}, where there is nothing`,
      );
    }
    addSchema(textAt(file, sources), file, lookup);
  }
  const draft = draftOf(schema);
  return (instance) => {
    const { errors } = validate(instance, schema, draft, lookup, false);
    const particular = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
    return (particular.length > 0 ? particular : errors).map(
      ({ keyword, keywordLocation, instanceLocation, error }) => ({
        level: 'error',
        schema: {
          loadingURI: `${url}#`,
          pointer: decodeURI(keywordLocation.slice(1, keywordLocation.lastIndexOf('/'))),
        },
        instance: { pointer: decodeURI(instanceLocation.slice(1)) },
        domain: 'validation',
        keyword,
        message: error,
      }),
    );
  };
}
