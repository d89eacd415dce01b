// dw::core::Types.
import { type DwObject, EMPTY_OBJECT, objectOf } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import {
  BASIC_TYPES,
  type BasicTypeName,
  DwType,
  type FieldType,
  namedType,
  objectTypeOf,
  type TypeForm,
  unionOf,
} from '../../runtime/types.ts';
import { arrayType, invalidArgument, namedTypes } from '../declare.ts';

type Kind = BasicTypeName | 'Union' | 'Intersection' | 'Literal';
type FormOf<K> = TypeForm & { readonly kind: K };

const KINDS_OF_FORMS = {
  array: 'Array',
  object: 'Object',
  function: 'Function',
  union: 'Union',
  intersection: 'Intersection',
  literal: 'Literal',
} as const;

/** What a bare `Array`, `Object` and `Function` stand for. */
const BARE_FORMS: Partial<Record<BasicTypeName, TypeForm>> = {
  Array: { kind: 'array', item: BASIC_TYPES.Any },
  Object: { kind: 'object', fields: [], closed: false },
  Function: { kind: 'function', parameters: [], result: BASIC_TYPES.Any },
};

/** A name counts as a reference only where it was found inside another type. */
const innerReferences = new WeakSet<DwType>();

function inner(type: DwType): DwType {
  if (type.form.kind === 'object') return namedType('Object', type);
  if (type.form.kind !== 'reference') return type;
  const reference = new DwType(type.form, type.schema);
  innerReferences.add(reference);
  return reference;
}

function kindOf(type: DwType): Kind {
  const { form } = type;
  if (form.kind === 'reference') return kindOf(form.target());
  return form.kind === 'basic' ? form.name : KINDS_OF_FORMS[form.kind];
}

/** A function of a type that must have this form. */
function ofForm<K extends keyof typeof KINDS_OF_FORMS>(
  kind: K,
  body: (form: FormOf<K>) => Value,
): NativeFunction {
  return native(
    overload(['Type'], (type) => {
      const { form } = type.resolved();
      const full = form.kind === 'basic' ? BARE_FORMS[form.name] : form;
      if (full?.kind === kind) return body(full as FormOf<K>);
      throw invalidArgument(`Expected a type of kind ${KINDS_OF_FORMS[kind]}, not ${type}`);
    }),
  );
}

function qualifiedName({ name, namespace }: FieldType): DwObject {
  return objectOf({ localName: name ?? '_', namespace: namespace ?? null });
}

function describeField(field: FieldType): DwObject {
  const attributes = field.attributes.map((attribute) =>
    objectOf({ name: qualifiedName(attribute), value: inner(attribute.type), required: attribute.required }),
  );
  const key = objectOf({ name: qualifiedName(field), attributes });
  return objectOf({ key, required: field.required, repeated: field.repeated, value: inner(field.type) });
}

function descriptionTypes(): NativeModule {
  const { Boolean: flag, String: text, Type: type } = BASIC_TYPES;
  const name = objectTypeOf({ localName: text, namespace: unionOf('Namespace', 'Null') });
  const attribute = objectTypeOf({ name, required: flag, value: type });
  const key = objectTypeOf({ name, attributes: arrayType(attribute) });
  return namedTypes({
    QName: name,
    Attribute: attribute,
    Field: objectTypeOf({ key, required: flag, repeated: flag, value: type }),
    FunctionParam: objectTypeOf({ paramType: type, optional: flag }),
  });
}

export function typesModule(): NativeModule {
  const ofType = (body: (type: DwType) => Value): NativeFunction => native(overload(['Type'], body));
  const kinds = [...Object.keys(BASIC_TYPES), ...Object.values(KINDS_OF_FORMS)];
  return {
    ...Object.fromEntries(kinds.map((kind) => [`is${kind}Type`, ofType((type) => kindOf(type) === kind)])),
    isReferenceType: ofType((type) => innerReferences.has(type)),
    baseTypeOf: ofType((type) => new DwType(type.resolved().form)),
    metadataOf: ofType((type) => type.resolved().schema ?? EMPTY_OBJECT),
    nameOf: ofType((type) => (type.form.kind === 'reference' ? type.form.name : kindOf(type))),
    arrayItem: ofForm('array', ({ item }) => inner(item)),
    functionParamTypes: ofForm('function', ({ parameters }) =>
      parameters.map(({ type, optional }) => objectOf({ paramType: inner(type), optional })),
    ),
    functionReturnType: ofForm('function', ({ result }) => inner(result)),
    intersectionItems: ofForm('intersection', ({ members }) => members.map(inner)),
    unionItems: ofForm('union', ({ members }) => members.map(inner)),
    literalValueOf: ofForm('literal', ({ value }) => value),
    objectFields: ofForm('object', ({ fields }) => fields.map(describeField)),
    ...descriptionTypes(),
  };
}
