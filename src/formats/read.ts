import { Content } from '../values/content.ts';
import { DataError } from '../values/data-error.ts';
import type { Data, Value } from '../values/value.ts';
import type { Format, FormatOptions } from './format.ts';
import { DECLARED_NAMESPACES, Options } from './options.ts';
import { findFormat } from './registry.ts';

/** Every reader takes these. Large input is streamed whatever they say. */
const COMMON_OPTIONS = ['streaming', 'encoding'];

/** Mule parses these, so handing a script their bytes would mislead it. */
const ABSENT_FORMATS = /^application\/(flatfile|avro|dwb|(x-)?protobuf)$/;

/** Parses content once, with the options in its MIME type. Content of an unknown type is its text or bytes. */
export function readContent(content: Content): Value {
  if (content.parsed === undefined) {
    const { essence } = content.mediaType;
    const format = ABSENT_FORMATS.test(essence) ? requireFormat(essence) : findFormat(content.mediaType);
    content.parsed = format ? format.read(content, new Options(content.mediaType)) : content.body;
  }
  return content.parsed;
}

export function readData(data: Data): Value {
  return data instanceof Content ? readContent(data) : data;
}

/** For `read` and `input` directives: the type must be known, and so must each option. Nothing is cached. */
export function readWith(content: Content, options: FormatOptions, formatId?: string): Value {
  const format = requireFormat(formatId ?? content.mediaType.essence);
  checkOptionNames(options, [...format.readerOptions, ...COMMON_OPTIONS], `${format.id} reader`);
  const settings = new Options(content.mediaType, options);
  const encoding = settings.text('encoding');
  const { body, mediaType, origin } = content;
  return format.read(
    encoding ? new Content(body, mediaType.with('charset', encoding), origin) : content,
    settings,
  );
}

export function requireFormat(type: string): Format {
  const format = findFormat(type);
  if (format) return format;
  throw new DataError(
    `${type} is not a format that Hinny reads or writes. See docs/formats.md for those that it does`,
  );
}

export function checkOptionNames(options: FormatOptions, known: readonly string[], owner: string): void {
  for (const name of options.keys()) {
    if (known.includes(name) || name === DECLARED_NAMESPACES) continue;
    throw new DataError(
      `The ${owner} has no option "${name}". Its options are ${known.toSorted().join(', ')}`,
    );
  }
}
