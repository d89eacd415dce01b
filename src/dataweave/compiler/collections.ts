import { Key, Namespace } from '../../values/key.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { linked } from '../runtime/lists.ts';
import { keyOf, qualifiedKey, SpreadingBuilder, singleFieldMaker, spreadObject } from '../runtime/objects.ts';
import { membersOf } from '../syntax/collections.ts';
import {
  constantText,
  type Expression,
  type ExpressionOf,
  type KeyNode,
  type Member,
} from '../syntax/tree.ts';
import { type Code, inPlace, js, lines, returning } from './code.ts';
import { emit, emitBinding, emitCondition } from './expression.ts';
import { resolvePrefix } from './names.ts';
import type { Scope } from './scope.ts';
import { emitSettled } from './settle.ts';

export function emitArray(scope: Scope, { items, rest }: ExpressionOf<'array'>): Code {
  const { program } = scope;
  const head = js`[${items.map((item) => emitItem(scope, item))}]`;
  if (!rest) return head;
  const tail = emit(scope, rest);
  if (!tail.awaits) return program.call(linked, head, returning([], tail));
  return js`((head, tail) => ${program.call(linked, js`head`, js`() => tail`)})(${head}, ${tail})`;
}

function emitItem(scope: Scope, item: Expression): Code {
  if (item.kind !== 'guarded') return emit(scope, item);
  return js`...(${emitCondition(scope, item.condition)} ? [${emit(scope, item.value)}] : [])`;
}

/** `(key: value) if condition` on its own is an object. */
export function emitGuarded(scope: Scope, node: ExpressionOf<'guarded'>): Code {
  if (node.value.kind === 'object') return emitObject(scope, membersOf(node));
  const reason =
    scope.unit.version === 1
      ? 'This `when` needs an `otherwise`'
      : 'This `if` needs to be in an array or object';
  throw scope.error('syntax', reason, node.at);
}

export function emitObject(scope: Scope, members: readonly Member[]): Code {
  const { program } = scope;
  const names = members.map(({ key, condition }) => (condition ? undefined : constantText(key?.name)));
  if (!names.every((name) => name !== undefined)) return emitBuiltObject(scope, members);
  const parts = [program.constant(Shape.of(names)), js`[${members.map(({ value }) => emit(scope, value))}]`];
  if (members.some(({ key }) => isQualified(key!))) {
    parts.push(js`[${members.map(({ key }) => (isQualified(key!) ? emitKey(scope, key!) : js`undefined`))}]`);
  }
  return js`new ${program.constant(DwObject)}(${parts})`;
}

function emitBuiltObject(scope: Scope, members: readonly Member[]): Code {
  const only = members.length === 1 ? members[0] : undefined;
  if (only?.key && !only.condition) {
    return scope.program.call(singleFieldMaker(), emitKey(scope, only.key), emit(scope, only.value));
  }
  const builder = scope.program.name();
  const statements = members.map(({ key, value, condition }) => {
    const add = key
      ? js`${builder}.add(${emitKey(scope, key)}, ${emit(scope, value)});`
      : js`${emitSpread(scope, builder, value)};`;
    return condition ? js`if (${emitCondition(scope, condition)}) ${add}` : add;
  });
  const kind = members.every(({ key }) => key) ? ObjectBuilder : SpreadingBuilder;
  const start = js`const ${builder} = new ${scope.program.constant(kind)}();`;
  return inPlace(lines([start, ...statements, js`return ${builder}.build();`]));
}

function emitSpread(scope: Scope, builder: Code, node: Expression): Code {
  const { program } = scope;
  const objectFor = program.site(
    scope.unit.source,
    node.at,
    1,
    (item) => js`return ${program.call(spreadObject, item)};`,
  );
  const spread = emitSettled(program, () => emit(scope, node));
  return scope.at(
    node.at,
    [builder, spread],
    (target, value) => js`${target}.spread(${value}, ${objectFor});`,
  );
}

function isQualified({ prefix, attributes }: KeyNode): boolean {
  return prefix !== undefined || attributes !== undefined;
}

/** For `prefix#name`, where both are known now. */
export function constantKey(scope: Scope, { name, prefix, attributes }: KeyNode): Key | undefined {
  const binding = prefix && resolvePrefix(scope, prefix);
  const text = constantText(name);
  if (binding?.kind !== 'constant' || text === undefined || attributes) return undefined;
  return binding.value instanceof Namespace ? new Key(text, binding.value) : undefined;
}

/** A string, or a `Key`. */
export function emitKey(scope: Scope, key: KeyNode): Code {
  const { name, prefix, attributes } = key;
  const code = emit(scope, name);
  if (!isQualified(key)) return constantText(name) === undefined ? scope.callAt(name.at, keyOf, code) : code;
  const constant = constantKey(scope, key);
  if (constant) return scope.program.constant(constant);
  const binding = prefix && resolvePrefix(scope, prefix);
  const namespace = binding ? emitBinding(scope, binding, prefix.at) : js`null`;
  return scope.callAt(
    name.at,
    qualifiedKey,
    code,
    namespace,
    attributes ? emitObject(scope, attributes) : js`undefined`,
  );
}
