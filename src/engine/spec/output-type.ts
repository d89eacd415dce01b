import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { BINARY_TYPE, JAVA_TYPE, type MediaType, TEXT_TYPE } from '../../values/media-type.ts';
import type { Data } from '../../values/value.ts';

/** Gives text or bytes another media type or charset, without converting them. Other data is left alone. */
export function relabel(data: Data, type: MediaType | undefined, encoding: string | undefined): Data {
  if (type === undefined && encoding === undefined) return data;
  const content = data instanceof Content ? data : undefined;
  const body = content ? content.body : data;
  if (typeof body !== 'string' && !(body instanceof Binary)) return data;
  if (type?.essence === JAVA_TYPE.essence) return content ? data : body;
  const base = type ?? content?.mediaType ?? (typeof body === 'string' ? TEXT_TYPE : BINARY_TYPE);
  const charset = encoding ?? base.charset ?? content?.mediaType.charset;
  return new Content(body, charset ? base.with('charset', charset) : base, content?.origin);
}
