import { findFormat, readContent, readWith } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { Data, Value } from '../../values/value.ts';
import type { Bindings } from '../script.ts';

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

  constructor(bindings: Bindings) {
    this.bindings = bindings;
  }

  read(data: Data, format?: InputFormat): Value {
    if (!(data instanceof Content)) return data;
    const declared = format && asDeclared(data, format);
    this.typesRead ??= [];
    const { mediaType } = declared ?? data;
    if (!this.typesRead.some(({ essence }) => essence === mediaType.essence)) this.typesRead.push(mediaType);
    return declared ? readWith(declared, format.options, format.formatId) : readContent(data);
  }
}

/** A directive gives its type to content that has none, and its options to content of that type. */
function asDeclared(content: Content, { mediaType, formatId, options }: InputFormat): Content | undefined {
  const own = findFormat(content.mediaType);
  if (own === findFormat(formatId ?? mediaType)) return options.size > 0 ? content : undefined;
  if (own && own.id !== 'binary' && own.id !== 'text') return undefined;
  const { charset } = content.mediaType;
  return new Content(content.body, charset ? mediaType.with('charset', charset) : mediaType, content.origin);
}
