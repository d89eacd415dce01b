// Where DataWeave 1.0 writes a result differently.
import { scalarText } from '../../formats/scalar-text.ts';
import { DataObject } from '../../values/data-object.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { PagedObject } from '../../values/paged-object.ts';
import { isArray } from '../../values/sequence.ts';
import { StreamedObject } from '../../values/streamed-object.ts';
import { Tagged } from '../../values/tagged.ts';
import { isMoment, LocalDateTime, temporalToText, timePartOf } from '../../values/time.ts';
import type { Value } from '../../values/value.ts';
import { spreadObject } from '../runtime/objects.ts';
import { mapItems } from '../runtime/streams.ts';

const TEXT_FORMATS = new Set<string | undefined>(['json', 'xml', 'csv', 'text']);

/** The result, changed so that the writer of this format gives what 1.0's does. */
export function asLegacyOutput(result: Value, formatId: string | undefined): Value {
  const convert = (value: Value): Value => {
    if (typeof value !== 'object' || value instanceof PagedObject || value instanceof DataObject)
      return value;
    if (value instanceof Tagged && isMoment(value.value)) return scalarText(value, 'A date');
    if (!(value instanceof DwObject)) return isArray(value) ? mapItems(value, convert) : shortTime(value);
    if (StreamedObject.isUnread(value))
      return new StreamedObject(value.parts.map((part) => mapItems(part, convert)));
    if (value.values.every((field) => typeof field !== 'object')) return value;
    const object = new DwObject(value.shape, value.values.map(convert), value.keys);
    return formatId === 'xml' && object.get('') !== undefined ? withoutNameless(object) : object;
  };
  return TEXT_FORMATS.has(formatId) ? convert(result) : result;
}

/** An element with an empty name is written as just its children. */
function withoutNameless(object: DwObject): DwObject {
  const builder = new ObjectBuilder();
  object.values.forEach((value, index) => {
    if (object.shape.names[index] === '') builder.addAll(spreadObject(value));
    else builder.addField(object, index);
  });
  return builder.build();
}

/** As Java prints a time, which leaves out seconds that are zero. A local date-time, or one with a format, keeps them. */
export function shortTime(value: Value): Value {
  if (!isMoment(value) || value instanceof LocalDateTime) return value;
  const time = timePartOf(value);
  return time?.second() === 0 && time.nano() === 0
    ? temporalToText(value).replace(/(\d\d:\d\d):00/, '$1')
    : value;
}
