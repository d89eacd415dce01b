import { DataError } from './data-error.ts';
import { onDemand } from './on-demand.ts';

const iconv = onDemand<typeof import('iconv-lite')>('iconv-lite');

type Encoding = Parameters<ReturnType<typeof iconv>['getEncoder']>[0];

/** Java's names that iconv-lite lacks or reads differently, without their punctuation. */
const JAVA_CHARSETS: ReadonlyMap<string, { name: string; addBOM: boolean }> = new Map([
  ['utf16', { name: 'utf16be', addBOM: true }],
  ['unicode', { name: 'utf16be', addBOM: true }],
  ['unicodebig', { name: 'utf16be', addBOM: true }],
  ['unicodebigunmarked', { name: 'utf16be', addBOM: false }],
  ['unicodelittle', { name: 'utf16le', addBOM: true }],
  ['xutf16lebom', { name: 'utf16le', addBOM: true }],
  ['unicodelittleunmarked', { name: 'utf16le', addBOM: false }],
  ['utf32', { name: 'utf32be', addBOM: false }],
]);

const BYTE_ORDERS: ReadonlyMap<string, Encoding> = new Map([
  ['fffe', 'utf16le'],
  ['feff', 'utf16be'],
]);

const BEYOND_ASCII = /\P{ASCII}/gu;
const BEYOND_LATIN_1 = /[\u0100-\u{10ffff}]/gu;

/** With the characters that each lacks. iconv-lite takes these names for windows-1252, as browsers do. */
const NARROW_CHARSETS: ReadonlyMap<string, RegExp> = new Map([
  ['iso88591', BEYOND_LATIN_1],
  ['latin1', BEYOND_LATIN_1],
  ['usascii', BEYOND_ASCII],
  ['ascii', BEYOND_ASCII],
]);

/** No charset means UTF-8. */
export function isUtf8Charset(charset: string | undefined): boolean {
  return charset === undefined || charset === 'UTF-8' || plainName(charset) === 'utf8';
}

export function isUnicodeCharset(charset: string): boolean {
  return /utf|unicode/i.test(charset);
}

/** As Java's `getBytes`: a character that the charset lacks becomes `?`. */
export function encodeText(text: string, charset?: string): Buffer {
  return isUtf8Charset(charset) ? Buffer.from(text) : encoderFor(charset!)(text);
}

/** As Java's `new String`: bytes that are not in the charset become U+FFFD. */
export function decodeText(bytes: Buffer, charset?: string): string {
  if (isUtf8Charset(charset)) return bytes.toString();
  const decoder = decoderFor(charset!);
  return decoder.write(bytes) + (decoder.end() ?? '');
}

/** Encodes the pieces of one text. A byte-order mark, where the charset has one, comes with the first. */
export function encoderFor(charset: string): (text: string) => Buffer {
  const narrow = NARROW_CHARSETS.get(plainName(charset));
  if (narrow) return (text) => Buffer.from(text.replace(narrow, '?'), 'latin1');
  const { name, addBOM } = resolve(charset);
  const encoder = iconv().getEncoder(name, { addBOM });
  return (text) => encoder.write(text);
}

export interface TextDecoding {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

export function decoderFor(charset: string): TextDecoding {
  const narrow = NARROW_CHARSETS.get(plainName(charset));
  if (narrow) return { write: (bytes) => bytes.toString('latin1').replace(narrow, '\ufffd'), end: () => '' };
  const { name, addBOM } = resolve(charset);
  return addBOM ? markedDecoder(name) : iconv().getDecoder(name);
}

/** UTF-16 in the byte order that its mark gives. */
function markedDecoder(unmarked: Encoding): TextDecoding {
  let decoder: TextDecoding | undefined;
  return {
    write(bytes) {
      decoder ??= iconv().getDecoder(BYTE_ORDERS.get(bytes.toString('hex', 0, 2)) ?? unmarked);
      return decoder.write(bytes);
    },
    end: () => decoder?.end(),
  };
}

/** Whether the text survives being encoded. */
export function canEncode(text: string, charset: string): boolean {
  return isUnicodeCharset(charset) || decodeText(encodeText(text, charset), charset) === text;
}

export function checkCharset(charset: string): void {
  if (!isUtf8Charset(charset)) resolve(charset);
}

function resolve(charset: string): { name: Encoding; addBOM: boolean } {
  const { name, addBOM } = JAVA_CHARSETS.get(plainName(charset)) ?? { name: charset, addBOM: false };
  if (!iconv().encodingExists(name)) {
    throw new DataError(`"${charset}" is not a known encoding, such as UTF-8, UTF-16 or windows-1252`);
  }
  return { name, addBOM };
}

function plainName(charset: string): string {
  return charset.toLowerCase().replace(/[^a-z0-9]/g, '');
}
