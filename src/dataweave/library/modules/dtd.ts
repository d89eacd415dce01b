// dw::xml::Dtd.
import type { DwObject } from '../../../values/object.ts';
import { toText } from '../../runtime/coerce.ts';
import { property } from '../../runtime/coerce-schema.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { namedTypes, requiredField } from '../declare.ts';

function docTypeAsString(docType: DwObject): string {
  const [publicId, systemId, subset] = ['publicId', 'systemId', 'internalSubset'].map((name) =>
    property(docType, name),
  );
  const source = publicId ? ['PUBLIC', publicId, systemId] : [systemId && 'SYSTEM', systemId];
  return [toText(requiredField(docType, 'rootName')), ...source, subset && `[${subset}]`]
    .filter(Boolean)
    .join(' ');
}

export function dtdModule(): NativeModule {
  const text = BASIC_TYPES.String;
  return {
    docTypeAsString: native(overload(['Object'], docTypeAsString)),
    ...namedTypes({
      DocType: objectTypeOf({
        rootName: text,
        'publicId?': text,
        'systemId?': text,
        'internalSubset?': text,
      }),
    }),
  };
}
