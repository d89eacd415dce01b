import type { Namespace } from '../../values/key.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { cursorOf, isArray } from '../../values/sequence.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import { Opaque, type Value } from '../../values/value.ts';
import { equals } from './compare.ts';
import { TYPE_NAMES, type TypeName, typeNameOf } from './type-name.ts';

export type BasicTypeName = TypeName | 'Any' | 'Nothing';

export interface FieldType {
  /** `undefined` stands for `_`: any key. */
  readonly name: string | undefined;
  readonly namespace?: Namespace | undefined;
  readonly attributes: readonly FieldType[];
  readonly required: boolean;
  readonly repeated: boolean;
  readonly type: DwType;
}

export interface ParameterType {
  readonly type: DwType;
  readonly optional: boolean;
}

export type TypeForm =
  | { readonly kind: 'basic'; readonly name: BasicTypeName }
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'array'; readonly item: DwType }
  | { readonly kind: 'object'; readonly fields: readonly FieldType[]; readonly closed: boolean }
  | { readonly kind: 'union' | 'intersection'; readonly members: readonly DwType[] }
  | { readonly kind: 'function'; readonly parameters: readonly ParameterType[]; readonly result: DwType }
  /** A declared type. The target is a function because a type may refer to itself. */
  | { readonly kind: 'reference'; readonly name: string; readonly target: () => DwType };

/** A type as a value. */
export class DwType extends Opaque {
  readonly typeName = 'Type';
  readonly form: TypeForm;
  /** As in `String {format: "#.00"}`. */
  readonly schema: DwObject | undefined;

  constructor(form: TypeForm, schema?: DwObject) {
    super();
    this.form = form;
    this.schema = schema;
  }

  /** The type behind any references, with the schemas met on the way merged; the nearest wins. */
  resolved(): DwType {
    if (this.form.kind !== 'reference') return this;
    const target = this.form.target().resolved();
    return this.schema ? new DwType(target.form, mergeSchemas(target.schema, this.schema)) : target;
  }

  toString(): string {
    const { form } = this;
    switch (form.kind) {
      case 'basic':
      case 'reference':
        return form.name;
      case 'literal':
        return typeof form.value === 'string' ? JSON.stringify(form.value) : String(form.value);
      case 'array':
        return `Array<${form.item}>`;
      case 'object':
        return `{${form.fields.map((field) => `${field.name ?? '_'}${field.required ? '' : '?'}: ${field.type}`).join(', ')}}`;
      case 'union':
        return form.members.join(' | ');
      case 'intersection':
        return form.members.join(' & ');
      case 'function':
        return `(${form.parameters.map(({ type }) => type).join(', ')}) -> ${form.result}`;
    }
  }
}

export const BASIC_TYPES = Object.fromEntries(
  [...TYPE_NAMES, 'Any' as const, 'Nothing' as const].map((name) => [
    name,
    new DwType({ kind: 'basic', name }),
  ]),
) as Readonly<Record<BasicTypeName, DwType>>;

export function namedType(name: string, target: DwType): DwType {
  return new DwType({ kind: 'reference', name, target: () => target });
}

export function unionOf(...names: BasicTypeName[]): DwType {
  return new DwType({ kind: 'union', members: names.map((name) => BASIC_TYPES[name]) });
}

/** An open object type. A name that ends in `?` is an optional field. */
export function objectTypeOf(fields: Readonly<Record<string, DwType>>): DwType {
  const toField = ([name, type]: [string, DwType]): FieldType => ({
    name: name.replace(/\?$/, ''),
    attributes: [],
    required: !name.endsWith('?'),
    repeated: false,
    type,
  });
  return new DwType({ kind: 'object', fields: Object.entries(fields).map(toField), closed: false });
}

const COMPARABLE = [
  'String',
  'Number',
  'Boolean',
  'DateTime',
  'LocalDateTime',
  'Date',
  'LocalTime',
  'Time',
  'TimeZone',
] as const;

const flagged = (name: TypeName, flag: string): DwType =>
  new DwType({ kind: 'basic', name }, objectOf({ [flag]: true }));

const DECLARED_TYPES = {
  CData: flagged('String', 'cdata'),
  Enum: flagged('String', 'enumeration'),
  Iterator: flagged('Array', 'iterator'),
  NaN: flagged('Null', 'NaN'),
  Comparable: unionOf(...COMPARABLE),
  SimpleType: unionOf(...COMPARABLE, 'Period'),
  StringCoerceable: unionOf(...COMPARABLE, 'Period', 'Key', 'Binary', 'Uri', 'Type', 'Regex', 'Namespace'),
  Dictionary: BASIC_TYPES.Object,
  Pair: objectTypeOf({ l: BASIC_TYPES.Any, r: BASIC_TYPES.Any }),
};

/** The types that every script sees. */
export const CORE_TYPES: ReadonlyMap<string, DwType> = new Map([
  ...Object.entries(BASIC_TYPES),
  ...Object.entries(DECLARED_TYPES).map(([name, type]) => [name, namedType(name, type)] as const),
]);

export function typeOf(value: Value): DwType {
  return BASIC_TYPES[typeNameOf(value)];
}

/** `value is type`. */
export function isOfType(value: Value, type: DwType): boolean {
  return hasForm(value, type.form) && (type.schema === undefined || carries(value, type.schema));
}

function hasForm(value: Value, form: TypeForm): boolean {
  const plain = untag(value);
  switch (form.kind) {
    case 'basic':
      return (
        form.name === 'Any' || form.name === typeNameOf(plain) || (form.name === 'Array' && isArray(plain))
      );
    case 'literal':
      return equals(plain, form.value);
    case 'array': {
      if (!isArray(plain)) return false;
      if (form.item === BASIC_TYPES.Any) return true;
      const cursor = cursorOf(plain);
      for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
        if (!isOfType(item, form.item)) return false;
      }
      return true;
    }
    case 'object':
      return plain instanceof DwObject && hasFields(plain, form.fields, form.closed);
    case 'union':
      return form.members.some((member) => isOfType(value, member));
    case 'intersection':
      return form.members.every((member) => isOfType(value, member));
    case 'function':
      return typeof plain === 'function';
    case 'reference':
      return isOfType(value, form.target());
  }
}

function hasFields(object: DwObject, fields: readonly FieldType[], closed: boolean): boolean {
  const { names } = object.shape;
  if (fields.some(({ name, required }) => required && name !== undefined && !names.includes(name)))
    return false;
  const anyKey = fields.find(({ name }) => name === undefined);
  return names.every((name, index) => {
    const field = fields.find((candidate) => candidate.name === name) ?? anyKey;
    return field ? isOfType(object.values[index]!, field.type) : !closed;
  });
}

function carries(value: Value, schema: DwObject): boolean {
  const own = value instanceof Tagged ? value.schema : undefined;
  return schema.entries().every(([name, expected]) => equals(own?.get(name) ?? null, expected));
}

function mergeSchemas(base: DwObject | undefined, over: DwObject): DwObject {
  return base ? objectOf(Object.fromEntries([...base.entries(), ...over.entries()])) : over;
}
