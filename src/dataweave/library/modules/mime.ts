// dw::module::Mime
import { MediaType } from '../../../values/media-type.ts';
import { type DwObject, EMPTY_OBJECT, ObjectBuilder, objectOf } from '../../../values/object.ts';
import { coerce, toText } from '../../runtime/coerce.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { namedTypes, requiredField } from '../declare.ts';

const HAS_SUBTYPE = /^\s*[^\s/;]+\/[^\s/;]+\s*(;|$)/;

function fromString(text: string): DwObject {
  if (!HAS_SUBTYPE.test(text)) {
    const error = objectOf({ message: `Unable to find a sub type in \`${text}\`.` });
    return objectOf({ success: false, error });
  }
  const mediaType = MediaType.parse(text);
  const [type, subtype] = mediaType.essence.split('/') as [string, string];
  const parameters = new ObjectBuilder();
  for (const [name, value] of mediaType.parameters) parameters.add(name, value);
  return objectOf({ success: true, result: objectOf({ type, subtype, parameters: parameters.build() }) });
}

function partOf(mimeType: DwObject, name: 'type' | 'subtype'): string {
  return toText(requiredField(mimeType, name));
}

function spell(mimeType: DwObject): string {
  const parameters = coerce(mimeType.get('parameters') ?? EMPTY_OBJECT, 'Object') as DwObject;
  const pairs = parameters.entries().map(([name, value]) => `;${name}=${toText(value)}`);
  return `${partOf(mimeType, 'type')}/${partOf(mimeType, 'subtype')}${pairs.join('')}`;
}

/** A part of `base` may start with a wildcard, as in `*+xml`. */
function isHandledBy(base: DwObject, other: DwObject): boolean {
  return (['type', 'subtype'] as const).every((name) => {
    const pattern = partOf(base, name);
    const part = partOf(other, name);
    return pattern.startsWith('*') ? part.endsWith(pattern.slice(1)) : part === pattern;
  });
}

export function mimeModule(): NativeModule {
  const { Object: object, String: text } = BASIC_TYPES;
  return {
    fromString: native(overload(['String'], fromString)),
    toString: native(overload(['Object'], spell)),
    isHandledBy: native(overload(['Object', 'Object'], isHandledBy)),
    ...namedTypes({ MimeType: objectTypeOf({ type: text, subtype: text, parameters: object }) }),
  };
}
