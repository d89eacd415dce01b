import type { MediaType } from '../values/media-type.ts';
import type { Steps } from '../values/steps.ts';
import type { Value } from '../values/value.ts';
import type { Writer } from './format.ts';
import { type CharacterEscape, Output, type Space, spaceOf } from './io/output.ts';
import type { Options } from './options.ts';

/** Making a buffer takes longer than writing a short message, so one goes from each output to the next. */
let idleSpace: Space | undefined;

/** A writer of text in the charset that the options ask for. */
export function textWriter(
  mediaType: MediaType,
  options: Options,
  fill: (value: Value, output: Output) => Steps | undefined,
  spell?: CharacterEscape,
): Writer {
  const charset = options.encoding();
  return {
    mediaType: mediaType.with('charset', charset),
    *write(value, sink) {
      const space = idleSpace ?? spaceOf();
      idleSpace = undefined;
      const output = new Output(sink, charset, spell, space);
      const steps = fill(value, output);
      if (steps) yield* steps;
      output.flush();
      idleSpace = space;
    },
  };
}
