import type { Binary } from './binary.ts';
import type { MediaType } from './media-type.ts';
import type { Value } from './value.ts';

/** Text or bytes with a media type. It passes through a flow untouched until a script looks inside. */
export class Content {
  readonly body: Binary | string;
  readonly mediaType: MediaType;
  /** Where it came from, such as a file's path, for error messages. */
  readonly origin: string | undefined;
  /** Kept by the readers, so that it is parsed once. */
  parsed: Value | undefined = undefined;

  constructor(body: Binary | string, mediaType: MediaType, origin?: string) {
    this.body = body;
    this.mediaType = mediaType;
    this.origin = origin;
  }
}
