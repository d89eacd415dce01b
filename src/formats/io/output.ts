import { StringDecoder } from 'node:string_decoder';
import type { ByteSink } from '../../values/binary.ts';
import { canEncode, encoderFor, isUnicodeCharset, isUtf8Charset } from '../../values/charset.ts';
import { codeAt } from '../../values/code-at.ts';
import type { Phrase } from './phrase.ts';
import { keepSpecimen } from './specimens.ts';
import { viewOf } from './words.ts';

const FIRST_BYTES = 1 << 10;
const FULL_BYTES = 1 << 16;

/** Longer text is quicker to hand to Node than to copy in a loop. */
export const SHORT_TEXT = 96;

/** A format's own spelling of a character that the charset lacks. */
export type CharacterEscape = (character: string) => string;

/** Two views of the same memory. */
export interface Space {
  readonly bytes: Buffer;
  readonly view: DataView;
}

export function spaceOf(size: number = FULL_BYTES): Space {
  const bytes = Buffer.allocUnsafe(size);
  return { bytes, view: viewOf(bytes) };
}

/** The buffer that writers fill, in UTF-8. They may write to `bytes` directly, after `reserve`. */
export class Output {
  bytes: Buffer;
  position = 0;
  view: DataView;
  private readonly sink: ByteSink;

  constructor(
    sink: ByteSink,
    charset?: string,
    spell?: CharacterEscape,
    space: Space = spaceOf(FIRST_BYTES),
  ) {
    this.bytes = space.bytes;
    this.view = space.view;
    this.sink = isUtf8Charset(charset) ? sink : transcoding(sink, charset!, spell);
  }

  /** Makes room for `count` more bytes. */
  reserve(count: number): void {
    if (this.position + count > this.bytes.length) this.makeRoom(count);
  }

  byte(byte: number): void {
    this.reserve(1);
    this.bytes[this.position++] = byte;
  }

  phrase({ length, words }: Phrase): void {
    this.reserve(length + 3);
    const { view, position } = this;
    for (let index = 0; index < words.length; index++)
      view.setInt32(position + index * 4, words[index]!, true);
    this.position = position + length;
  }

  text(text: string): void {
    if (this.plainText(text, NOTHING_SPECIAL)) return;
    this.reserve(text.length > FULL_BYTES ? Buffer.byteLength(text) : text.length * 3);
    this.position += this.bytes.write(text, this.position);
  }

  /**
   * Writes short text with none of the ASCII characters marked in `special`, between two of `quote` if that
   * is given. Writes nothing of any other.
   */
  plainText(text: string, special: Uint8Array, quote = 0): boolean {
    const count = text.length;
    if (count > SHORT_TEXT) return false;
    this.reserve(count * 3 + 2);
    const { view } = this;
    let { position } = this;
    if (quote !== 0) view.setUint8(position++, quote);
    for (let index = 0; index < count; index++) {
      const code = codeAt(text, index);
      if (code < 0x80) {
        if (special[code] !== 0) return false;
        view.setUint8(position++, code);
      } else if (code < 0x800) {
        view.setUint8(position++, 0xc0 | (code >> 6));
        view.setUint8(position++, 0x80 | (code & 0x3f));
      } else {
        if (code >= 0xd800) return false;
        view.setUint8(position++, 0xe0 | (code >> 12));
        view.setUint8(position++, 0x80 | ((code >> 6) & 0x3f));
        view.setUint8(position++, 0x80 | (code & 0x3f));
      }
    }
    if (quote !== 0) view.setUint8(position++, quote);
    this.position = position;
    return true;
  }

  /** A line break, then two spaces for each level. */
  newLine(depth: number): void {
    this.reserve(depth * 2 + 1);
    const { bytes } = this;
    let { position } = this;
    bytes[position++] = 10;
    for (let count = depth * 2; count > 0; count--) bytes[position++] = 32;
    this.position = position;
  }

  /** Bytes that are already UTF-8. */
  append(bytes: Uint8Array): void {
    this.flush();
    this.sink.append(bytes);
  }

  flush(): void {
    if (this.position > 0) this.sink.append(this.bytes.subarray(0, this.position));
    this.position = 0;
  }

  private makeRoom(count: number): void {
    this.flush();
    const size = Math.max(count, Math.min(this.bytes.length * 8, FULL_BYTES));
    if (size <= this.bytes.length) return;
    this.bytes = Buffer.allocUnsafe(size);
    this.view = viewOf(this.bytes);
  }
}

/** For the specimens of writers. */
export const IDLE_OUTPUT: Output = keepSpecimen(new Output({ append() {} }));

/** A table for `plainText` that marks the ASCII characters which pass the test. */
export function asciiTable(test: (character: string) => boolean): Uint8Array {
  return Uint8Array.from({ length: 128 }, (_, code) => (test(String.fromCharCode(code)) ? 1 : 0));
}

const NOTHING_SPECIAL = new Uint8Array(128);

function transcoding(sink: ByteSink, charset: string, spell: CharacterEscape | undefined): ByteSink {
  const decoder = new StringDecoder();
  const encode = encoderFor(charset);
  const spellings = new Map<string, string>();
  const respell = (character: string): string => {
    if (!spellings.has(character)) {
      spellings.set(character, canEncode(character, charset) ? character : spell!(character));
    }
    return spellings.get(character)!;
  };
  const respells = spell !== undefined && !isUnicodeCharset(charset);
  return {
    append(bytes) {
      const text = decoder.write(bytes as Buffer);
      sink.append(encode(respells ? text.replace(/\P{ASCII}/gu, respell) : text));
    },
  };
}
