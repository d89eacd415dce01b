// dw::module::Multipart.
import { type DwObject, ObjectBuilder, objectOf } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { toText, whole } from '../../runtime/coerce.ts';
import { property } from '../../runtime/coerce-schema.ts';
import { objectOfPresent } from '../../runtime/fields.ts';
import { type CallContext, effect, type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { resourceBytes } from '../core/urls.ts';
import { checkedLength, namedTypes, requiredField } from '../declare.ts';

const BOUNDARY_LENGTH = 70;

function field(name: string, content: Value, mime?: string, fileName?: string): DwObject {
  const headers = objectOfPresent({
    'Content-Type': mime || undefined,
    'Content-Disposition': objectOfPresent({ name, filename: fileName || undefined }),
  });
  return objectOf({ headers, content });
}

function file(
  context: CallContext,
  name: string,
  path: string,
  mime = 'application/octet-stream',
  fileName = 'filename',
): DwObject {
  return field(name, resourceBytes(context, path), mime, fileName);
}

function form(parts: readonly Value[]): DwObject {
  const numbered = new ObjectBuilder();
  for (const [index, part] of parts.entries()) numbered.add(`part${index}`, part);
  return objectOf({ parts: numbered.build() });
}

function generateBoundary(length: number): string {
  let boundary = '';
  while (boundary.length < length) boundary += crypto.randomUUID().replaceAll('-', '');
  return boundary.slice(0, length);
}

export function multipartModule(): NativeModule {
  const text = (options: DwObject, name: string): string => toText(requiredField(options, name));
  return {
    field: native(
      overload(['Object'], (options) =>
        field(
          text(options, 'name'),
          requiredField(options, 'value'),
          property(options, 'mime'),
          property(options, 'fileName'),
        ),
      ),
      overload(['String', 'Raw', 'String?', 'String?'], field),
    ),
    file: native(
      effect(['Object'], (context, options) =>
        file(
          context,
          text(options, 'name'),
          text(options, 'path'),
          property(options, 'mime'),
          property(options, 'fileName'),
        ),
      ),
      effect(['String', 'String', 'String?', 'String?'], file),
    ),
    form: native(overload(['Items'], form)),
    generateBoundary: native(
      effect(['Number?'], (_, length = BOUNDARY_LENGTH) => generateBoundary(checkedLength(whole(length)))),
    ),
    ...namedTypes({
      Multipart: objectTypeOf({ 'preamble?': BASIC_TYPES.String, parts: BASIC_TYPES.Object }),
      MultipartPart: objectTypeOf({ 'headers?': BASIC_TYPES.Object, content: BASIC_TYPES.Any }),
    }),
  };
}
