/** `application/java`: values in memory, as they would be after a trip through Java's maps and lists. */
import { decodeText } from '../values/charset.ts';
import { Content } from '../values/content.ts';
import { DataObject } from '../values/data-object.ts';
import { isNumber } from '../values/decimal.ts';
import { Key } from '../values/key.ts';
import { JAVA_TYPE } from '../values/media-type.ts';
import { DwObject } from '../values/object.ts';
import { roundToInteger } from '../values/rounding.ts';
import { isArray, Sequence, sequenceOf } from '../values/sequence.ts';
import { drain, Spool } from '../values/spool.ts';
import { Tagged, untag } from '../values/tagged.ts';
import type { Data, Value } from '../values/value.ts';
import type { Format } from './format.ts';
import { checkWriteDepth } from './limits.ts';
import { attributesAsFields, eachItem, mergeDuplicates } from './reshape.ts';
import { scalarText, schemaText } from './scalar-text.ts';
import { textWriter } from './text-writer.ts';

const WHOLE_NUMBER_CLASS =
  /^(int|long|short|byte|java\.lang\.(Integer|Long|Short|Byte)|java\.math\.BigInteger)$/;

/** Drops what Java has no place for: schemas, attributes, and all but the last value of a repeated key. */
class JavaConverter {
  private readonly merge: (values: Value[]) => Value;
  private readonly writeAttributes: boolean;

  constructor(duplicateKeyAsArray: boolean, writeAttributes: boolean) {
    this.merge = duplicateKeyAsArray ? (values) => values : (values) => values.at(-1)!;
    this.writeAttributes = writeAttributes;
  }

  /** Gives the same instance where nothing changes. */
  convert(value: Value, depth: number): Value {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof DwObject) return value instanceof DataObject ? value : this.object(value, depth);
    if (Array.isArray(value)) return this.all(value, depth);
    if (value instanceof Sequence) return value instanceof Spool ? value : this.lazily(value, depth);
    if (value instanceof Key) return value.name;
    if (!(value instanceof Tagged)) return value;
    if (isNumber(value.value) && WHOLE_NUMBER_CLASS.test(schemaText(value, 'class') ?? '')) {
      return roundToInteger(value.value, 'DOWN');
    }
    return this.convert(value.value, depth);
  }

  private object(source: DwObject, depth: number): DwObject {
    const object = mergeDuplicates(this.writeAttributes ? attributesAsFields(source) : source, this.merge);
    const values = this.all(object.values, depth);
    return values === object.values && !object.keys ? object : new DwObject(object.shape, values);
  }

  private all(items: readonly Value[], depth: number): readonly Value[] {
    checkWriteDepth(depth);
    let changed: Value[] | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = this.convert(items[index]!, depth + 1);
      if (item === items[index]) continue;
      changed ??= items.slice();
      changed[index] = item;
    }
    return changed ?? items;
  }

  private lazily(sequence: Sequence, depth: number): Sequence {
    checkWriteDepth(depth);
    return sequenceOf(() => {
      const cursor = sequence.open();
      return {
        next: () => {
          const item = cursor.next();
          return item === undefined ? undefined : this.convert(item, depth + 1);
        },
      };
    });
  }
}

/** As a logger shows data: content by its charset, and maps and lists as Java prints them, `{id=1, tags=[a, b]}`. */
export function toText(data: Data): string {
  if (typeof data === 'string') return data;
  if (data instanceof Content) {
    return typeof data.body === 'string' ? data.body : decodeText(data.body.bytes(), data.mediaType.charset);
  }
  const value = untag(data);
  if (value instanceof DwObject) {
    const fields = value instanceof DataObject ? value.data : value.values;
    return `{${value.shape.names.map((name, index) => `${name}=${toText(fields[index]!)}`).join(', ')}}`;
  }
  if (!isArray(value)) return typeof value === 'function' ? '<function>' : scalarText(data, 'Text');
  return `[${Array.from(eachItem(value), toText).join(', ')}]`;
}

export const java: Format = {
  id: 'java',
  mediaType: JAVA_TYPE,
  accepts: /^application\/java$/,
  extensions: [],
  readerOptions: [],
  writerOptions: ['duplicateKeyAsArray', 'writeAttributes'],
  read: (content) => content.body,
  writer(mediaType, options) {
    const converter = new JavaConverter(
      options.flag('duplicateKeyAsArray', false),
      options.flag('writeAttributes', false),
    );
    const { write } = textWriter(mediaType, options, (value, output) => {
      output.text(toText(converter.convert(value, 0)));
    });
    return { mediaType, write, produce: (value) => drain(converter.convert(value, 0)) };
  },
};
