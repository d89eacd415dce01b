import type { ByteSink } from '../values/binary.ts';
import type { Content } from '../values/content.ts';
import type { MediaType } from '../values/media-type.ts';
import type { Steps } from '../values/steps.ts';
import type { Value } from '../values/value.ts';
import type { Options } from './options.ts';

/** Options as a script or a MIME type spells them. */
export type FormatOptions = ReadonlyMap<string, Value>;

/** A writer whose options have been checked. One is made per script and used for every run. */
export interface Writer {
  /** What the output is labelled with, including what a reader needs to read it back. */
  readonly mediaType: MediaType;
  /** Pauses between the items of a large array, so that whoever drives it can let other work run. */
  write(value: Value, sink: ByteSink): Steps;
  /** Present where the result is more than the bytes under `mediaType`: a Java value, or a multipart body. */
  produce?(value: Value): Steps<Value | Content>;
}

/** Faults in data or options are thrown as `DataError`, naming the place. */
export interface Format {
  /** As in `output json`. */
  readonly id: string;
  readonly mediaType: MediaType;
  /** Matches the essence of every MIME type that it handles. */
  readonly accepts: RegExp;
  readonly extensions: readonly string[];
  readonly readerOptions: readonly string[];
  readonly writerOptions: readonly string[];
  /** A large array comes back as a `Sequence` that reads on demand. */
  read(content: Content, options: Options): Value;
  writer(mediaType: MediaType, options: Options): Writer;
}
