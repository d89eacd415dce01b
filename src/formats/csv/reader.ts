import { DwObject } from '../../values/object.ts';
import type { Cursor } from '../../values/sequence.ts';
import { Shape } from '../../values/shape.ts';
import { StoredSequence } from '../../values/stored-sequence.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { EAGER_BYTES } from '../limits.ts';
import type { Options } from '../options.ts';
import { type Layout, layoutOf } from './layout.ts';
import { RowScanner } from './rows.ts';

export function readCsv(input: Input, options: Options, defaultSeparator?: string): Value {
  const rows = new CsvRows(
    input,
    layoutOf(input, options, defaultSeparator),
    options.flag('ignoreEmptyLine', true),
  );
  return input.bytes.length <= EAGER_BYTES ? rows.toArray() : rows;
}

class CsvRows extends StoredSequence {
  private readonly input: Input;
  private readonly layout: Layout;
  private readonly skipsBlank: boolean;
  /** By number of fields. */
  private readonly shapes = new Map<number, Shape>();

  constructor(input: Input, layout: Layout, skipsBlank: boolean) {
    super(input.bytes.length);
    this.input = input;
    this.layout = layout;
    this.skipsBlank = skipsBlank;
  }

  protected start(): Cursor {
    const { layout, skipsBlank } = this;
    const scanner = new RowScanner(this.input, layout.bodyOffset, layout.dialect);
    const { names, width } = layout;
    let shape = this.shapeOf(names.length);
    return {
      next: () => {
        let fields = scanner.next();
        while (fields !== undefined && scanner.wasBlank && skipsBlank) fields = scanner.next();
        if (fields === undefined) return undefined;
        // Spreadsheets pad the header and every row out to the widest column that was ever used.
        while (fields.length > names.length && fields.length <= width && fields.at(-1) === '') fields.pop();
        if (fields.length !== shape.names.length) shape = this.shapeOf(fields.length);
        return new DwObject(shape, fields);
      },
    };
  }

  /** A short row lacks the last keys, and surplus fields are `column_N`. */
  private shapeOf(length: number): Shape {
    let shape = this.shapes.get(length);
    if (shape === undefined) {
      const names = Array.from({ length }, (_, index) => this.layout.names[index] ?? `column_${index}`);
      shape = Shape.of(names, true);
      this.shapes.set(length, shape);
    }
    return shape;
  }
}
