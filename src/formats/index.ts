import { decodeWith } from '../values/codec.ts';
import { Content } from '../values/content.ts';
import { JAVA_TYPE, type MediaType } from '../values/media-type.ts';
import type { Data } from '../values/value.ts';
import { readContent } from './read.ts';

export { encodeData } from '../values/codec.ts';
export type { Format, FormatOptions, Writer } from './format.ts';
export { toText } from './java.ts';
export { fromJs, toJs } from './javascript.ts';
export { DECLARED_NAMESPACES } from './options.ts';
export { readContent, readData, readWith } from './read.ts';
export { FORMATS, findFormat, mediaTypeForFile, mediaTypeOfId } from './registry.ts';
export { scalarText } from './scalar-text.ts';
export { asJsonContent, toBinary, writeNow, writerFor, writeToContent, writeToData } from './write.ts';

/** Anything but content is `application/java`. */
export function mediaTypeOf(data: Data): MediaType {
  return data instanceof Content ? data.mediaType : JAVA_TYPE;
}

/** The reverse of `encodeData`. */
export function decodeData(bytes: Uint8Array): Data[] {
  return decodeWith(bytes, readContent);
}
