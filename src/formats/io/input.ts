import { constants, isUtf8 } from 'node:buffer';
import { Binary, BinaryBuilder } from '../../values/binary.ts';
import { decoderFor, isUnicodeCharset, isUtf8Charset } from '../../values/charset.ts';
import type { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';

const LF = 10;
const CR = 13;
const PIECE_BYTES = 1 << 16;
/** Short, because one letter outside Latin-1 doubles the memory of a whole piece. */
const TEXT_PIECE_BYTES = 1 << 13;
const REPLACEMENT = '\ufffd';
const ENCODING_ADVICE =
  'Give the encoding that it was saved in, as in outputEncoding="windows-1252" or the MIME parameter charset=windows-1252';

export const NOT_UTF8: string = `these bytes are not UTF-8. ${ENCODING_ADVICE}`;

/** Content to be parsed, as UTF-8 whatever it came in. It words the errors that name a place in it. */
export class Input {
  readonly bytes: Binary;
  /** Past the byte-order mark, if there is one. */
  readonly start: number;
  private readonly label: string;

  /** `format` names the format in messages. A byte-order mark overrules `charset`. */
  constructor(content: Content, format: string, charset: string | undefined = content.mediaType.charset) {
    const { body, origin } = content;
    this.label = origin === undefined ? format : `${format} in ${origin}`;
    if (typeof body === 'string') {
      this.bytes = Binary.of(Buffer.from(body));
    } else {
      const actual = markedCharset(body) ?? charset;
      this.bytes = isUtf8Charset(actual) ? body : this.transcode(body, actual!);
    }
    this.start = markedCharset(this.bytes) === 'UTF-8' ? 3 : 0;
  }

  /** All of it, for formats that are not streamed. */
  text(): string {
    if (this.bytes.length > constants.MAX_STRING_LENGTH) {
      throw this.error('it is over 512 MiB, and this format is read as a whole');
    }
    return this.decode(this.bytes.bytes(this.start), this.start);
  }

  /** All of it, in pieces that end between characters. */
  *pieces(): Generator<string, void> {
    for (let offset = this.start; offset < this.bytes.length; ) {
      const bytes = this.bytes.bytes(offset, offset + TEXT_PIECE_BYTES + 3);
      let end = Math.min(bytes.length, TEXT_PIECE_BYTES);
      while (end < bytes.length && isContinuation(bytes[end]!)) end++;
      yield this.decode(bytes.subarray(0, end), offset);
      offset += end;
    }
  }

  /** Some of its bytes, which lie at `offset`, as text. */
  decode(bytes: Buffer, offset: number): string {
    const text = bytes.toString();
    if (text.includes(REPLACEMENT) && !isUtf8(bytes)) {
      throw this.errorAt(offset + Buffer.byteLength(text.slice(0, text.indexOf(REPLACEMENT))), NOT_UTF8);
    }
    return text;
  }

  error(problem: string, line?: number, column?: number): DataError {
    const place =
      (line === undefined ? '' : ` at line ${line}`) + (column === undefined ? '' : `, column ${column}`);
    return new DataError(`Cannot read ${this.label}${place}: ${problem}`);
  }

  errorAt(offset: number, problem: string): DataError {
    const { line, column } = this.placeOf(offset);
    return this.error(problem, line, column);
  }

  /** Lines are counted only now, so that readers need not count them. */
  placeOf(offset: number): { line: number; column: number } {
    let line = 1;
    let column = 1;
    let previous = 0;
    for (let start = this.start; start < offset; start += PIECE_BYTES) {
      const piece = this.bytes.bytes(start, Math.min(start + PIECE_BYTES, offset));
      for (let index = 0; index < piece.length; index++) {
        const byte = piece[index]!;
        if (byte === CR || (byte === LF && previous !== CR)) line++;
        if (byte === CR || byte === LF) column = 1;
        else if (!isContinuation(byte)) column++;
        previous = byte;
      }
    }
    return { line, column };
  }

  private transcode(body: Binary, charset: string): Binary {
    const decoder = decoderFor(charset);
    const output = new BinaryBuilder();
    let line = 1;
    const add = (text: string): void => {
      const fault = isUnicodeCharset(charset) ? -1 : text.indexOf(REPLACEMENT);
      line += (fault < 0 ? text : text.slice(0, fault)).split('\n').length - 1;
      if (fault >= 0) throw this.error(`these bytes are not ${charset}. ${ENCODING_ADVICE}`, line);
      output.append(Buffer.from(text));
    };
    for (const chunk of body.chunks()) add(decoder.write(chunk));
    add(decoder.end() ?? '');
    return output.build();
  }
}

function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

const head = new Uint8Array(4);

/** The charset that a byte-order mark announces. */
export function markedCharset(body: Binary): string | undefined {
  const bytes = body.length <= 1 << 16 ? body.bytes() : head.subarray(0, body.copyInto(head, 0));
  if (bytes.length < 2 || bytes[0]! < 0xef) return undefined;
  if (bytes[0] === 0xef) return bytes[1] === 0xbb && bytes[2] === 0xbf ? 'UTF-8' : undefined;
  if (bytes[0] === 0xfe) return bytes[1] === 0xff ? 'UTF-16BE' : undefined;
  if (bytes[0] !== 0xff || bytes[1] !== 0xfe) return undefined;
  return bytes[2] === 0 && bytes[3] === 0 ? 'UTF-32LE' : 'UTF-16LE';
}
