import { Content } from './content.ts';
import { DwObject } from './object.ts';
import type { Shape } from './shape.ts';
import type { Data, Value } from './value.ts';

export type ContentReader = (content: Content) => Value;

/**
 * An object whose fields may be unparsed content, such as `vars` or a message.
 * A field is parsed only when it is read, so listing files does not parse them.
 */
export class DataObject extends DwObject {
  readonly data: readonly Data[];
  readonly read: ContentReader;

  constructor(shape: Shape, data: readonly Data[], read: ContentReader) {
    super(shape, parsedOnDemand(data, read));
    this.data = data;
    this.read = read;
  }

  /** The field as it was stored, with its media type. */
  dataOf(name: string): Data | undefined {
    return this.data[this.shape.indexOf(name)];
  }
}

function parsedOnDemand(data: readonly Data[], read: ContentReader): Value[] {
  const values = data.map((item) => (item instanceof Content ? null : item));
  data.forEach((item, index) => {
    if (item instanceof Content) Object.defineProperty(values, index, { get: () => read(item) });
  });
  return values;
}
