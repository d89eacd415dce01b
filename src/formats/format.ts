import type { ByteSink } from '../values/binary.ts';
import type { Content } from '../values/content.ts';
import type { MediaType } from '../values/media-type.ts';
import type { Steps } from '../values/steps.ts';
import type { Value } from '../values/value.ts';

/** Options as a script or a MIME type spells them. */
export type FormatOptions = ReadonlyMap<string, Value>;

/** A writer whose options have been checked. One is made per script and used for every run. */
export interface Writer {
  /** What the output is labelled with, including what a reader needs to read it back. */
  readonly mediaType: MediaType;
  /** Pauses between the items of a large array, so that whoever drives it can let other work run. */
  write(value: Value, sink: ByteSink): Steps;
}

/** Faults in data or options are thrown as `DataError`, naming the place. */
export interface Format {
  /** As in `output json`. */
  readonly id: string;
  /** A large top-level array comes back as a `Sequence` that reads on demand. */
  read(content: Content, options: FormatOptions): Value;
  writer(mediaType: MediaType, options: FormatOptions): Writer;
}
