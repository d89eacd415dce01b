// dw::core::Binaries.
import { type Binary, BinaryBuilder } from '../../../values/binary.ts';
import { checkCharset, decoderFor, encoderFor } from '../../../values/charset.ts';
import { sequenceOf } from '../../../values/sequence.ts';
import type { DwArray } from '../../../values/value.ts';
import { toText } from '../../runtime/coerce.ts';
import { fromBase64, fromHex, toHex } from '../../runtime/coerce-binary.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { forEachItem } from '../../runtime/streams.ts';

const LINE_END = /\r\n|\r|\n/;

function concat(first: Binary, second: Binary): Binary {
  const bytes = new BinaryBuilder();
  for (const part of [first, second]) for (const chunk of part.chunks()) bytes.append(chunk);
  return bytes.build();
}

function* textPiecesOf(content: Binary, charset: string): Generator<string> {
  const decoder = decoderFor(charset);
  for (const chunk of content.chunks()) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

function* linesOf(content: Binary, charset: string): Generator<string, undefined> {
  let unfinished = '';
  let followsReturn = false;
  for (const piece of textPiecesOf(content, charset)) {
    const lines = (followsReturn && piece.startsWith('\n') ? piece.slice(1) : piece).split(LINE_END);
    followsReturn = piece.endsWith('\r');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield* lines;
  }
  if (unfinished !== '') yield unfinished;
}

function readLines(content: Binary, charset: string): DwArray {
  checkCharset(charset);
  return sequenceOf(() => {
    const lines = linesOf(content, charset);
    return { next: () => lines.next().value };
  });
}

function writeLines(lines: DwArray, charset: string): Binary {
  const encode = encoderFor(charset);
  const bytes = new BinaryBuilder();
  forEachItem(lines, (line) => bytes.append(encode(`${toText(line)}\n`)));
  return bytes.build();
}

export function binariesModule(): NativeModule {
  return {
    concatWith: native(
      overload(['Binary', 'Binary'], concat),
      overload(['Binary', 'Null'], (binary) => binary),
      overload(['Null', 'Binary'], (_, binary) => binary),
    ),
    fromBase64: native(overload(['String'], fromBase64)),
    fromHex: native(overload(['String'], fromHex)),
    toBase64: native(overload(['Binary'], (binary) => binary.bytes().toString('base64'))),
    toHex: native(overload(['Binary'], toHex)),
    readLinesWith: native(overload(['Binary', 'String'], readLines)),
    writeLinesWith: native(overload(['Array', 'String'], writeLines)),
  };
}
