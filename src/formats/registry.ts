import { extname } from 'node:path';
import { BINARY_TYPE, MediaType } from '../values/media-type.ts';
import { cached } from '../values/patterns/cache.ts';
import { csv } from './csv/index.ts';
import { dw } from './dw/index.ts';
import { excel } from './excel/index.ts';
import type { Format } from './format.ts';
import { java } from './java.ts';
import { json } from './json/index.ts';
import { ndjson } from './json/lines.ts';
import { multipart } from './multipart/index.ts';
import { properties, urlEncoded } from './pairs.ts';
import { binary, text } from './plain.ts';
import { xml } from './xml/index.ts';
import { yaml } from './yaml/index.ts';

/** Text comes last, since it takes every `text/` type that is left. */
export const FORMATS: readonly Format[] = [
  json,
  java,
  csv,
  xml,
  ndjson,
  yaml,
  urlEncoded,
  multipart,
  properties,
  dw,
  excel,
  binary,
  text,
];

const OTHER_FILE_TYPES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    html: 'text/html',
    htm: 'text/html',
    css: 'text/css',
    js: 'text/javascript',
    tsv: 'application/csv; separator="\t"',
    pdf: 'application/pdf',
    zip: 'application/zip',
    gz: 'application/gzip',
    png: 'image/png',
    gif: 'image/gif',
    jpg: 'image/jpeg',
    jpeg: 'image/jpeg',
    svg: 'image/svg+xml',
  }),
);

const formatAccepting = cached((essence) => FORMATS.find((format) => format.accepts.test(essence)));

/** By MIME type, parsed or not, or by an id such as `json`. */
export function findFormat(type: MediaType | string): Format | undefined {
  if (typeof type === 'string' && !type.includes('/')) return FORMATS.find((format) => format.id === type);
  const { essence } = typeof type === 'string' ? MediaType.parse(type) : type;
  return formatAccepting(essence);
}

/** The MIME type that `output json` stands for. */
export function mediaTypeOfId(id: string): MediaType | undefined {
  return findFormat(id)?.mediaType;
}

/** By the name's extension; bytes if that says nothing. */
export function mediaTypeForFile(name: string): MediaType {
  return mediaTypeForExtension(extname(name));
}

const mediaTypeForExtension = cached((written) => {
  const extension = written.slice(1).toLowerCase();
  const other = OTHER_FILE_TYPES.get(extension);
  if (other !== undefined) return MediaType.parse(other);
  return FORMATS.find((format) => format.extensions.includes(extension))?.mediaType ?? BINARY_TYPE;
});
