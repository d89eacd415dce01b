import { DwObject } from '../../values/object.ts';
import type { Cursor, FieldNames } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { storedArray } from '../../values/stored-sequence.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import type { Options } from '../options.ts';
import { type Layout, layoutOf } from './layout.ts';
import { RowScanner } from './rows.ts';

export function readCsv(input: Input, options: Options, defaultSeparator?: string): Value {
  const layout = layoutOf(input, options, defaultSeparator);
  const skipsBlank = options.flag('ignoreEmptyLine', true);
  return storedArray(input.bytes.length, (fields) => new CsvRows(input, layout, skipsBlank, fields));
}

class CsvRows implements Cursor {
  private readonly scanner: RowScanner;
  private readonly layout: Layout;
  private readonly skipsBlank: boolean;
  /** By number of fields. */
  private readonly shapes: Shape[] = [];

  constructor(input: Input, layout: Layout, skipsBlank: boolean, fields: FieldNames | undefined) {
    this.scanner = new RowScanner(input, layout.bodyOffset, layout.dialect);
    if (fields) this.scanner.unread = unreadColumns(layout.names, fields);
    this.layout = layout;
    this.skipsBlank = skipsBlank;
  }

  next(): Value | undefined {
    const { scanner, shapes } = this;
    const { names, width } = this.layout;
    let fields = scanner.next(width);
    while (fields !== undefined && scanner.wasBlank && this.skipsBlank) fields = scanner.next(width);
    if (fields === undefined) return undefined;
    // Spreadsheets pad the header and every row out to the widest column that was ever used.
    while (fields.length > names.length && fields.length <= width && fields.at(-1) === '') fields.pop();
    shapes[fields.length] ??= rowShape(names, fields.length);
    return new DwObject(shapes[fields.length]!, fields);
  }
}

/** A name also matches a column in another letter case. */
function unreadColumns(header: readonly string[], fields: FieldNames): Uint8Array {
  const wanted = new Shape([...fields], true);
  return Uint8Array.from(header, (name) => (wanted.indexOf(name) < 0 ? 1 : 0));
}

/** A short row lacks the last keys, and surplus fields are `column_N`. */
function rowShape(header: readonly string[], length: number): Shape {
  const names = Array.from({ length }, (_, index) => header[index] ?? `column_${index}`);
  return Shape.of(names, true);
}
