// Types are built when the script is compiled. Only a schema, such as a format, may wait for a run.
import type { Namespace } from '../../values/key.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import { legacyCastTo } from '../legacy/operators.ts';
import { castTo } from '../runtime/cast.ts';
import { BASIC_TYPES, DwType, type FieldType } from '../runtime/types.ts';
import { selectsMany } from '../syntax/legacy.ts';
import {
  constantText,
  type DeclarationOf,
  type Expression,
  type ExpressionOf,
  type FieldTypeNode,
  fullName,
  type Name,
  type TypeNode,
} from '../syntax/tree.ts';
import type { Code } from './code.ts';
import { emit } from './expression.ts';
import { resolve, resolvePrefix } from './names.ts';
import type { Binding, Scope } from './scope.ts';

export function withTypeArguments(outer: Scope, names: readonly string[], args: readonly DwType[]): Scope {
  const scope = outer.child();
  names.forEach((name, index) => {
    scope.types.set(name, { kind: 'type', type: () => args[index] ?? BASIC_TYPES.Any });
  });
  return scope;
}

export function declareType(scope: Scope, { name, typeParameters, type }: DeclarationOf<'type'>): Binding {
  const instance = (args: readonly DwType[]): DwType => {
    let resolved: DwType | undefined;
    const target = (): DwType => {
      resolved ??= resolveType(withTypeArguments(scope, typeParameters, args), type);
      return resolved;
    };
    return new DwType({ kind: 'reference', name, target });
  };
  const plain = instance([]);
  return {
    kind: 'type',
    type: (args) => (args.length > 0 ? instance(args) : plain),
    declared: [type, scope],
  };
}

function typeBinding(scope: Scope, name: Name): Extract<Binding, { kind: 'type' }> {
  const binding = resolve(scope, name, 'types');
  if (binding.kind !== 'type')
    throw scope.error('unknown-name', `\`${fullName(name)}\` is not a type`, name.at);
  return binding;
}

export function resolveType(scope: Scope, node: TypeNode): DwType {
  const inner = (type: TypeNode): DwType => resolveType(scope, type);
  switch (node.kind) {
    case 'named': {
      const args = node.args.map(inner);
      const type = typeBinding(scope, node.name).type(args);
      return type === BASIC_TYPES.Array && args[0] ? new DwType({ kind: 'array', item: args[0] }) : type;
    }
    case 'literal':
      return new DwType({ kind: 'literal', value: node.value });
    case 'object':
      return new DwType({ kind: 'object', closed: node.closed, fields: fieldTypes(scope, node.fields) });
    case 'union':
    case 'intersection':
      return new DwType({ kind: node.kind, members: node.members.map(inner) });
    case 'function': {
      const parameters = node.parameters.map(({ type, optional }) => ({ type: inner(type), optional }));
      return new DwType({ kind: 'function', parameters, result: inner(node.result) });
    }
    case 'field':
      return selectedType(scope, inner(node.of), node);
    case 'schema':
      return withSchema(inner(node.of), constantObject(node.schema));
  }
}

function namespaceOf(scope: Scope, prefix: Name | undefined): Namespace | undefined {
  const binding = prefix && resolvePrefix(scope, prefix);
  return binding?.kind === 'constant' ? (binding.value as Namespace) : undefined;
}

function fieldTypes(scope: Scope, fields: readonly FieldTypeNode[]): FieldType[] {
  return fields.map(({ prefix, attributes, type, ...field }) => ({
    ...field,
    namespace: namespaceOf(scope, prefix),
    attributes: fieldTypes(scope, attributes),
    type: resolveType(scope, type),
  }));
}

function selectedType(scope: Scope, of: DwType, node: Extract<TypeNode, { kind: 'field' }>): DwType {
  const uri = namespaceOf(scope, node.prefix)?.uri;
  const candidates = (type: DwType): DwType[] => {
    const { form } = type.resolved();
    if (form.kind === 'union' || form.kind === 'intersection') return form.members.flatMap(candidates);
    if (form.kind !== 'object') throw scope.error('type', `Cannot do selection on the type ${type}`, node.at);
    const named = form.fields.filter(({ name }) => name === node.name);
    const field = named.find(({ namespace }) => namespace?.uri === uri) ?? (uri ? undefined : named[0]);
    return field ? [field.type] : [];
  };
  const members = candidates(of);
  if (members.length === 0)
    throw scope.error('type', `The type ${of} has no field \`${node.name}\``, node.at);
  return members.length === 1 ? members[0]! : new DwType({ kind: 'union', members });
}

function withSchema(type: DwType, schema: DwObject | undefined): DwType {
  if (!schema) return type;
  if (type.form.kind === 'basic' && !type.schema) return new DwType(type.form, schema);
  return new DwType({ kind: 'reference', name: type.toString(), target: () => type }, schema);
}

/** An object literal whose keys and values are all literals. */
export function constantObject(node: Expression): DwObject | undefined {
  if (node.kind !== 'object') return undefined;
  const builder = new ObjectBuilder();
  for (const { key, value, condition } of node.members) {
    const name = constantText(key?.name);
    if (name === undefined || condition || value.kind !== 'literal') return undefined;
    builder.add(name, value.value);
  }
  return builder.build();
}

/** The schemas along a chain of declared types, outermost last, if any of them is computed. */
function computedSchemas(scope: Scope, node: TypeNode): Code[] {
  if (node.kind === 'schema') {
    const inner = computedSchemas(scope, node.of);
    return inner.length > 0 || !constantObject(node.schema) ? [...inner, emit(scope, node.schema)] : [];
  }
  const declared = node.kind === 'named' && node.args.length === 0 && typeBinding(scope, node.name).declared;
  return declared ? computedSchemas(declared[1], declared[0]) : [];
}

function withSchemas(type: DwType, ...schemas: DwObject[]): DwType {
  return schemas.reduce(withSchema, type);
}

export function emitType(scope: Scope, node: TypeNode): Code {
  const type = scope.program.constant(resolveType(scope, node));
  const schemas = computedSchemas(scope, node);
  return schemas.length > 0 ? scope.program.call(withSchemas, type, ...schemas) : type;
}

export function emitCast(scope: Scope, { value, type, at }: ExpressionOf<'as'>): Code {
  const name =
    value.kind === 'select' && 'key' in value.selector ? constantText(value.selector.key?.name) : undefined;
  const origin = name === undefined ? undefined : { name, isMany: selectsMany(value) };
  const caster = scope.unit.version === 1 ? (target: DwType) => legacyCastTo(target, origin) : castTo;
  const code = emit(scope, value);
  if (computedSchemas(scope, type).length === 0)
    return scope.callAt(at, caster(resolveType(scope, type)), code);
  const cast = (given: Value, target: DwType): Value => caster(target)(given);
  return scope.callAt(at, cast, code, emitType(scope, type));
}
