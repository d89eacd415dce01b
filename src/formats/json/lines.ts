/** Newline-delimited JSON. */
import { DataError } from '../../values/data-error.ts';
import { MediaType } from '../../values/media-type.ts';
import { type Cursor, type FieldNames, isArray } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import { storedArray } from '../../values/stored-sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import type { Format } from '../format.ts';
import { Input } from '../io/input.ts';
import type { Output } from '../io/output.ts';
import { ITEMS_PER_STEP } from '../limits.ts';
import { eachItem } from '../reshape.ts';
import { unicodeEscape } from '../scalar-text.ts';
import { textWriter } from '../text-writer.ts';
import { jsonStyle } from './index.ts';
import { KeyNode } from './key-tree.ts';
import { JsonParser } from './parser.ts';
import { LF } from './scanner.ts';
import { type JsonStyle, JsonWriter } from './writer.ts';

/** Stands for every fault that is skipped, so that none costs a count of lines. */
const SKIPPED = new DataError('An invalid line');

class LineReader extends JsonParser implements Cursor {
  private readonly skipsInvalid: boolean;
  private readonly skipsEmpty: boolean;
  private readonly fields: FieldNames | undefined;

  constructor(input: Input, skipsInvalid: boolean, skipsEmpty: boolean, fields: FieldNames | undefined) {
    super(input, input.start);
    this.skipsInvalid = skipsInvalid;
    this.skipsEmpty = skipsEmpty;
    this.fields = fields;
  }

  next(): Value | undefined {
    while (this.position < this.end || !this.isLast) {
      const lineEnd = this.latin1.indexOf('\n', this.position);
      if (lineEnd >= 0 || this.isLast) {
        const value = this.line(lineEnd < 0 ? this.end : lineEnd);
        if (value !== undefined) return value;
      } else {
        this.extendFrom(this.position);
      }
    }
    return undefined;
  }

  override errorAt(position: number, problem: string): DataError {
    return this.skipsInvalid ? SKIPPED : super.errorAt(position, problem);
  }

  protected override leastRecordLength(): number {
    return this.distanceTo(LF);
  }

  /** Parses as if the input ended with the line. */
  private line(lineEnd: number): Value | undefined {
    const { end, isLast } = this;
    this.bytes[lineEnd] = 0;
    this.end = lineEnd;
    this.isLast = true;
    try {
      this.peek();
      if (this.position === lineEnd) return this.skipsEmpty ? undefined : null;
      const value = this.value(KeyNode.root(), 0, this.fields);
      this.peek();
      if (this.position < lineEnd) throw this.unexpected('the end of the line');
      return value;
    } catch (error) {
      if (error !== SKIPPED) throw error;
      return undefined;
    } finally {
      this.end = end;
      this.isLast = isLast;
      this.position = lineEnd + 1;
    }
  }
}

function* writeLines(value: Value, output: Output, style: JsonStyle): Steps {
  const writer = new JsonWriter(output, style);
  const plain = untag(value);
  let count = 0;
  for (const item of eachItem(isArray(plain) ? plain : [value])) {
    if (style.skipNull.inArrays && untag(item) === null) continue;
    writer.value(item, 0);
    output.byte(LF);
    if (++count % ITEMS_PER_STEP === 0) yield;
  }
}

export const ndjson: Format = {
  id: 'ndjson',
  mediaType: new MediaType('application/x-ndjson'),
  accepts: /^application\/(x-)?(ndjson|ldjson|jsonl)$/,
  extensions: ['ndjson', 'ldjson', 'jsonl'],
  readerOptions: ['skipInvalid', 'ignoreEmptyLine'],
  writerOptions: ['skipNullOn', 'writeAttributes'],
  read(content, options) {
    const input = new Input(content, 'NDJSON');
    const skipsInvalid = options.flag('skipInvalid', false);
    const skipsEmpty = options.flag('ignoreEmptyLine', true);
    return storedArray(
      input.bytes.length,
      (fields) => new LineReader(input, skipsInvalid, skipsEmpty, fields),
    );
  },
  writer(mediaType, options) {
    const style = { ...jsonStyle(options), indent: false };
    return textWriter(mediaType, options, (value, output) => writeLines(value, output, style), unicodeEscape);
  },
};
