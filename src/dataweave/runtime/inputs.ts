import { findFormat, readContent, readWith } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { Data, Value } from '../../values/value.ts';
import type { Bindings } from '../script.ts';
import type { Version } from '../syntax/tree.ts';

const MAX_DOCUMENTS = 16;

/** From an `input` directive. */
export interface InputFormat {
  readonly mediaType: MediaType;
  readonly formatId: string | undefined;
  readonly options: ReadonlyMap<string, Value>;
}

/** One run's view of its bindings. It notes the types that were read, to infer the output's. */
export class Inputs {
  readonly bindings: Bindings;
  typesRead: MediaType[] | undefined = undefined;

  /** The first few documents that were read. */
  private documents: Content[] | undefined = undefined;
  private readonly version: Version;

  constructor(bindings: Bindings, version: Version) {
    this.bindings = bindings;
    this.version = version;
  }

  read(given: Data, format?: InputFormat): Value {
    if (!(given instanceof Content)) return given;
    const data = this.version === 1 ? withLegacyDefaults(given) : given;
    const declared = format && asDeclared(data, format);
    this.documents ??= [];
    if (this.documents.length < MAX_DOCUMENTS && !this.documents.includes(data)) this.documents.push(data);
    this.typesRead ??= [];
    const { mediaType } = declared ?? data;
    if (!this.typesRead.some(({ essence }) => essence === mediaType.essence)) this.typesRead.push(mediaType);
    return declared ? readWith(declared, format.options, format.formatId) : readContent(data);
  }

  /** The document that a value is the whole of, as when a function has been given the payload. */
  contentBehind(data: Data): Data {
    if (typeof data !== 'object' || data === null) return data;
    return this.documents?.find(({ parsed }) => parsed === data) ?? data;
  }
}

const legacyContents = new WeakMap<Content, Content>();

/** 1.0 reads an empty XML element as an empty string. */
function withLegacyDefaults(content: Content): Content {
  const { body, mediaType, origin } = content;
  if (findFormat(mediaType)?.id !== 'xml' || mediaType.parameters.has('nullValueOn')) return content;
  const legacy =
    legacyContents.get(content) ?? new Content(body, mediaType.with('nullValueOn', 'none'), origin);
  legacyContents.set(content, legacy);
  return legacy;
}

/** A directive gives its type to content that has none, and its options to content of that type. */
function asDeclared(content: Content, { mediaType, formatId, options }: InputFormat): Content | undefined {
  const own = findFormat(content.mediaType);
  if (own === findFormat(formatId ?? mediaType)) return options.size > 0 ? content : undefined;
  if (own && own.id !== 'binary' && own.id !== 'text') return undefined;
  const { charset } = content.mediaType;
  return new Content(content.body, charset ? mediaType.with('charset', charset) : mediaType, content.origin);
}
