import fc from 'fast-check';
import { readContent, toJs, toText, writeNow, writerFor } from '../../src/formats/index.ts';
import { Binary } from '../../src/values/binary.ts';
import { Content } from '../../src/values/content.ts';
import { MediaType } from '../../src/values/media-type.ts';

export const RUNS = { seed: 20270101, numRuns: 300 };

/** Any Unicode, with the characters that formats treat specially made common. */
export const awkwardText = fc.string({
  maxLength: 12,
  unit: fc.oneof(
    fc.constantFrom(...',;"\'\\\n\r\t <>&#:=%+$[]{}-_.01é€😀'),
    fc.string({ unit: 'grapheme-ascii', maxLength: 3 }),
    fc.string({ unit: 'binary', maxLength: 1 }),
  ),
});

/** Plain JavaScript data. */
export const jsData = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      awkwardText,
      fc.integer(),
      fc.integer().map((cents) => cents / 100),
      fc.boolean(),
      fc.constant(null),
    ),
    fc.array(tie('any'), { maxLength: 4 }),
    fc.dictionary(awkwardText, tie('any'), { maxKeys: 4, noNullPrototype: true }),
  ),
})).any;

export function read(body, type) {
  return readContent(new Content(Binary.of(Buffer.from(body)), MediaType.parse(type)));
}

export function readJs(body, type) {
  return toJs(read(body, type));
}

export function write(value, type, options = {}) {
  return writeNow(writerFor(MediaType.parse(type), new Map(Object.entries(options))), value);
}

export function writeText(value, type, options = {}) {
  return toText(write(value, type, options));
}

/** A value written in DataWeave's literal syntax. */
export function literal(source) {
  return read(source, 'application/dw');
}

export function asLiteral(value) {
  return writeText(value, 'application/dw', { indent: '' });
}
