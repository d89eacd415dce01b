// `.^name` and `<~`.

import { toBinary } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataObject } from '../../values/data-object.ts';
import { type DwObject, EMPTY_OBJECT, objectOf } from '../../values/object.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { coerce } from './coerce.ts';
import { keyBehind, selectField, type Wanted } from './select.ts';
import { type TypeName, typeNameOf } from './type-name.ts';

const CONTENT_METADATA = new Map<Wanted, (content: Content) => Value>([
  ['mimeType', ({ mediaType }) => mediaType.essence],
  ['mediaType', ({ mediaType }) => mediaType.toString()],
  ['encoding', ({ mediaType }) => mediaType.charset ?? 'UTF-8'],
  ['contentLength', (content) => toBinary(content).length],
  ['raw', (content) => content.body],
]);

const JAVA_CLASSES: Partial<Record<TypeName, string>> = {
  String: 'java.lang.String',
  Boolean: 'java.lang.Boolean',
  Number: 'java.lang.Number',
  Array: 'java.util.ArrayList',
  Object: 'java.util.LinkedHashMap',
  Binary: 'byte[]',
  Date: 'java.time.LocalDate',
  DateTime: 'java.time.ZonedDateTime',
  LocalDateTime: 'java.time.LocalDateTime',
};

/** Of content, without parsing it, or of a value. With no name, all of it. */
export function selectMetadata(data: Data, wanted: Wanted): Value | undefined {
  if (data instanceof Content) {
    if (wanted !== undefined) return CONTENT_METADATA.get(wanted)?.(data);
    return objectOf(Object.fromEntries([...CONTENT_METADATA].map(([name, get]) => [name, get(data)])));
  }
  const schema = (data instanceof Tagged && data.schema) || EMPTY_OBJECT;
  return wanted === undefined ? schema : selectField(schema, wanted);
}

/** The same for a payload or variable, which is `application/java` unless it is content. */
export function selectInputMetadata(data: Data, wanted: Wanted): Value | undefined {
  const own = selectMetadata(data, wanted);
  if (own !== undefined || data instanceof Content) return own;
  if (wanted === 'mimeType' || wanted === 'mediaType') return 'application/java';
  if (wanted === 'class') return JAVA_CLASSES[typeNameOf(data)];
  const plain = untag(data);
  const isBytes = typeof plain === 'string' || plain instanceof Binary;
  if (wanted === 'contentLength') return isBytes ? toBinary(plain).length : undefined;
  if (wanted === 'encoding') return 'UTF-8';
  return wanted === 'raw' ? data : undefined;
}

/** `.name`, leaving the field unparsed if it is content. */
export function selectData(target: Value, name: string): Data {
  const plain = untag(target);
  return (plain instanceof DataObject ? plain.dataOf(name) : selectField(target, name)) ?? null;
}

export function withMetadata(value: Value, schema: Value): Value {
  return new Tagged(
    value,
    coerce(schema, 'Object') as DwObject,
    value instanceof Tagged ? keyBehind(value) : undefined,
  );
}
