import { type Code, js, quote } from '../../dataweave/compiler/code.ts';
import { Source } from '../../dataweave/syntax/source.ts';
import { negate } from '../../values/arithmetic.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { Data, Value } from '../../values/value.ts';
import { CLASSES } from '../library/class-list.ts';
import { conversionTo } from '../runtime/classes.ts';
import { integer, number, storable, text, truth } from '../runtime/convert.ts';
import { newMap, put } from '../runtime/edit.ts';
import { isBlank, OPERATORS } from '../runtime/operators.ts';
import { parse } from '../syntax/parse.ts';
import type { Binary, Expr, Literal, Name, Projection } from '../syntax/tree.ts';
import { emitCall, emitInstanceTest, emitMethod, emitNew } from './calls.ts';
import { classNameOf, emitLookup, emitName, isContextName, isPayload, NO_JVM, scopeNameOf } from './names.ts';
import { emitRead } from './reads.ts';
import { withShortCut } from './short-cuts.ts';
import { emitInlineFunction, emitStatements, emitWalk } from './statements.ts';
import { Scope } from './unit.ts';
import { emitAssignment } from './writes.ts';

const MAX_ARRAY_LENGTH = 10_000_000;
const BOOLEAN_OPERATORS = new Set(['&&', '==', '!=', '<', '>', '<=', '>=', '~=', 'contains']);

export function emitExpression(expression: Expr, scope: Scope): Code {
  switch (expression.kind) {
    case 'literal':
      return emitLiteral(expression, scope);
    case 'empty':
      return quote('');
    case 'name':
      return emitWellKnown(expression, scope) ?? emitAlias(expression, scope) ?? emitName(expression, scope);
    case 'member':
    case 'index':
      return emitWellKnown(expression, scope) ?? emitRead(expression, scope);
    case 'method':
      return emitMethod(expression, scope);
    case 'call':
      return emitCall(expression, scope);
    case 'new':
      return emitNew(expression.type, expression.args, expression.at, scope);
    case 'newArray':
      return scope.call(newArray, quote(expression.type), emitExpression(expression.length, scope));
    case 'list':
      return js`[${expression.items.map((item) => emitStored(item, scope))}]`;
    case 'map':
      return emitMap(expression.entries, scope);
    case 'assign':
      return emitAssignment(expression, scope);
    case 'binary':
      return emitBinary(expression, scope);
    case 'unary':
      return emitUnary(expression.operator, expression.operand, scope);
    case 'conditional': {
      const { test, whenTrue, whenFalse } = expression;
      return js`(${emitTest(test, scope)} ? ${emitExpression(whenTrue, scope)} : ${emitExpression(whenFalse, scope)})`;
    }
    case 'instanceOf':
      return emitInstanceTest(expression.operand, expression.type, expression.at, scope);
    case 'cast':
      return emitConverted(expression.operand, expression.type, scope);
    case 'isDefined': {
      const { name } = expression;
      return scope.declared(name) || isContextName(name)
        ? js`true`
        : js`(${emitLookup(name, scope)} !== undefined)`;
    }
    case 'projection':
      return emitProjection(expression, scope);
  }
}

/** An expression as a JavaScript Boolean. */
export function emitTest(test: Expr, scope: Scope): Code {
  const code = emitExpression(test, scope);
  return test.kind === 'binary' && BOOLEAN_OPERATORS.has(test.operator) ? code : scope.call(truth, code);
}

export function emitConverted(operand: Expr, type: string, scope: Scope): Code {
  const convert = conversionTo(type);
  return convert ? scope.call(convert, emitExpression(operand, scope)) : emitExpression(operand, scope);
}

function emitLiteral({ value }: Literal, scope: Scope): Code {
  if (typeof value === 'number') return js`${value}`;
  return typeof value === 'object' && value !== null ? scope.unit.constant(value) : quote(value);
}

function emitWellKnown(expression: Expr, scope: Scope): Code | undefined {
  if (isPayload(expression, scope)) return js`event.payload`;
  const variables = scopeNameOf(expression, scope);
  if (variables) return js`host.all(event, ${quote(variables)})`;
  const className = classNameOf(expression, scope);
  if (className === undefined) return undefined;
  if (CLASSES.has(className) || /(Exception|Error)$/.test(className)) return quote(className);
  throw scope.error('java-call', `The class ${className} is not supported. ${NO_JVM}`, expression.at);
}

function emitAlias({ name }: Name, scope: Scope): Code | undefined {
  const written = scope.declared(name) ? undefined : scope.unit.host.settings.aliases.get(name);
  if (written === undefined) return undefined;
  const inner = new Scope(scope.unit, new Source(written), scope);
  // Within its own text, the name is an ordinary variable.
  const own = inner.declare(name);
  const body = emitStatements(parse(inner.source), inner);
  return emitInlineFunction(js`${inner.locals()} ${own} = null; ${body} return result;`, scope);
}

function emitStored(expression: Expr, scope: Scope): Code {
  const code = emitExpression(expression, scope);
  return expression.kind === 'literal' ? code : scope.call(storable, code);
}

function emitMap(entries: readonly [Expr, Expr][], scope: Scope): Code {
  const names = entries.flatMap(([key]) => (key.kind === 'literal' ? [text(key.value)] : []));
  if (new Set(names).size === entries.length) {
    const { unit } = scope;
    const values = entries.map(([, value]) => emitStored(value, scope));
    return js`new ${unit.constant(DwObject)}(${unit.constant(Shape.of(names))}, [${values}])`;
  }
  const emitted = entries.map(([key, value]) => {
    const isBare =
      key.kind === 'name' && !scope.declared(key.name) && !isContextName(key.name) && key.name !== '$';
    const name = isBare
      ? js`${emitLookup(key.name, scope)} ?? ${quote(key.name)}`
      : emitExpression(key, scope);
    return js`[${name}, ${emitExpression(value, scope)}]`;
  });
  return scope.call(mapOf, js`[${emitted}]`);
}

function emitBinary({ operator, left, right }: Binary, scope: Scope): Code {
  if (operator === '&&') return js`(${emitTest(left, scope)} && ${emitTest(right, scope)})`;
  if (operator === '||') return js`(${emitTest(left, scope)} || ${emitTest(right, scope)})`;
  if (operator === 'or') {
    const first = scope.temporary();
    const [given, other] = [left, right].map((side) =>
      emitExpression(side.kind === 'name' ? { ...side, nullSafe: true } : side, scope),
    );
    return js`(${first} = ${given!}, ${scope.call(isBlank, first)} ? ${other!} : ${first})`;
  }
  const [a, b] = [scope.temporary(), scope.temporary()];
  if ((operator === '==' || operator === '!=') && (left.kind === 'empty' || right.kind === 'empty')) {
    const blank = scope.call(isBlank, emitExpression(left.kind === 'empty' ? right : left, scope));
    return operator === '==' ? blank : js`!${blank}`;
  }
  const start = js`${a} = ${emitExpression(left, scope)}, ${b} = ${emitExpression(right, scope)}`;
  const general = scope.call(OPERATORS.get(operator)!, a, b);
  return js`(${start}, ${withShortCut(operator, a, b, general, scope)})`;
}

function emitUnary(operator: string, operand: Expr, scope: Scope): Code {
  if (operator === '!') return js`!${emitTest(operand, scope)}`;
  const value = scope.call(number, emitExpression(operand, scope));
  if (operator === '~') return scope.call(OPERATORS.get('^')!, value, js`${-1}`);
  return operator === '-' ? scope.call(negate, value) : value;
}

function emitProjection({ select, source, filter }: Projection, scope: Scope): Code {
  const items = emitExpression(source, scope);
  const inner = scope.block();
  inner.item = scope.temporary();
  const wanted = filter ? emitTest(filter, inner) : js`true`;
  const loop = js`${emitWalk(inner.item, items, scope)} if (${wanted}) selected.push(${emitStored(select, inner)});`;
  return emitInlineFunction(js`const selected = []; ${loop} return selected;`, scope);
}

function mapOf(entries: readonly [Data, Data][]): DwObject {
  const map = newMap();
  for (const [key, value] of entries) put(map, text(key), value);
  return map;
}

function newArray(type: string, size: Data): Value[] {
  const length = integer(size);
  if (length < 0 || length > MAX_ARRAY_LENGTH) {
    throw new DataError(`An array may have from 0 to ${MAX_ARRAY_LENGTH} items, not ${length}`);
  }
  return new Array<Value>(length).fill(initialItem(type));
}

function initialItem(type: string): Value {
  if (type === 'boolean') return false;
  const isPrimitive = /^[a-z]+$/.test(type);
  return isPrimitive ? 0 : null;
}
