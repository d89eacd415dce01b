import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { legacyMinus } from '../legacy/operators.ts';
import { toBoolean, toText } from '../runtime/coerce.ts';
import { equals, similar } from '../runtime/compare.ts';
import { notImplemented, nullIfDefaultable } from '../runtime/failure.ts';
import { withMetadata } from '../runtime/metadata.ts';
import * as operators from '../runtime/operators.ts';
import { isOfType } from '../runtime/types.ts';
import type { Expression, ExpressionOf } from '../syntax/tree.ts';
import { emitCall, emitHostFunction, emitNativeFunction } from './calls.ts';
import { type Code, inPlace, joined, js, quote } from './code.ts';
import { emitArray, emitGuarded, emitObject } from './collections.ts';
import { emitBlock } from './declarations.ts';
import { emitOnceIfInvariant } from './invariants.ts';
import { emitLambda } from './lambda.ts';
import { resolve } from './names.ts';
import { emitMatch, emitUpdate } from './patterns.ts';
import type { Binding, FunctionBinding, Scope } from './scope.ts';
import { emitSelect } from './selectors.ts';
import { emitCast, emitType } from './types.ts';

const HELPERS = {
  '+': operators.plus,
  '*': operators.times,
  '/': operators.dividedBy,
  '<<': operators.append,
  '>>': operators.shift,
  '<~': withMetadata,
  '==': equals,
  '~=': similar,
};

const ORDERS = { '<': js`<`, '<=': js`<=`, '>': js`>`, '>=': js`>=` };
const CONDITIONS = new Set(['==', '!=', '~=', 'and', 'or', ...Object.keys(ORDERS)]);

/** `tail` is the function whose result this expression is, if any. */
export function emit(scope: Scope, node: Expression, tail?: FunctionBinding): Code {
  switch (node.kind) {
    case 'literal':
      return emitValue(scope, node.value);
    case 'name':
      return emitBinding(scope, resolve(scope, node), node.at);
    case 'text':
      return emitText(scope, node);
    case 'array':
      return emitArray(scope, node);
    case 'object':
      return emitObject(scope, node.members);
    case 'guarded':
      return emitGuarded(scope, node);
    case 'lambda':
      return emitLambda(scope, node).code;
    case 'call':
      return emitOnceIfInvariant(scope, () => emitCall(scope, node, tail));
    case 'binary':
      return emitBinary(scope, node, tail);
    case 'not':
      return js`(!${emitCondition(scope, node.value)})`;
    case 'negate':
      return scope.callAt(node.at, operators.negative, emit(scope, node.value));
    case 'if': {
      const condition = emitCondition(scope, node.condition);
      return js`(${condition} ? ${emit(scope, node.whenTrue, tail)} : ${emit(scope, node.whenFalse, tail)})`;
    }
    case 'as':
      return emitCast(scope, node);
    case 'is':
      return scope.callAt(node.at, isOfType, emit(scope, node.value), emitType(scope, node.type));
    case 'type':
      return emitType(scope, node.type);
    case 'select':
      return emitOnceIfInvariant(scope, () => emitSelect(scope, node));
    case 'block':
      return inPlace(emitBlock(scope, node.declarations, node.body, tail));
    case 'match':
      return emitMatch(scope, node, tail);
    case 'update':
      return emitUpdate(scope, node);
    case 'unimplemented':
      return scope.callAt(node.at, notImplemented);
  }
}

function emitValue(scope: Scope, value: Value): Code {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number') return js`${value}`;
  return value === null ? js`null` : scope.program.constant(value);
}

export function emitBinding(scope: Scope, binding: Binding, at: number): Code {
  switch (binding.kind) {
    case 'constant':
      return emitValue(scope, binding.value);
    case 'type':
      return scope.program.constant(binding.type([]));
    case 'native':
      return emitNativeFunction(scope, binding, at);
    case 'host':
      return emitHostFunction(scope, binding, at);
    default:
      return binding.read();
  }
}

/** A JavaScript Boolean. */
export function emitCondition(scope: Scope, node: Expression): Code {
  const code = emit(scope, node);
  const isBoolean =
    node.kind === 'not' || node.kind === 'is' || (node.kind === 'binary' && CONDITIONS.has(node.operator));
  return isBoolean ? code : scope.callAt(node.at, toBoolean, code);
}

function emitText(scope: Scope, { parts }: ExpressionOf<'text'>): Code {
  const pieces = parts.map((part, index) =>
    index % 2 === 0 ? emit(scope, part) : scope.callAt(part.at, toText, emit(scope, part)),
  );
  return js`(${joined(pieces, js` + `)})`;
}

/** The left side of `default`, where a failure for want of a value counts as null. */
function emitOrNull(scope: Scope, node: Expression): Code {
  if (node.kind === 'binary' && node.operator === 'default') {
    return js`${emitOrNull(scope, node.left)} ?? ${emitOrNull(scope, node.right)}`;
  }
  const { program } = scope;
  const attempt = js`const value = ${emit(scope, node)}; return ${program.call(untag, js`value`)} === null ? null : value;`;
  const recovery = js`return ${program.call(nullIfDefaultable, js`error`)};`;
  return inPlace(js`try { ${attempt} } catch (error) { ${recovery} }`);
}

function emitBinary(scope: Scope, node: ExpressionOf<'binary'>, tail?: FunctionBinding): Code {
  const { operator, at } = node;
  if (operator === 'default')
    return js`(${emitOrNull(scope, node.left)} ?? ${emit(scope, node.right, tail)})`;
  if (operator === 'and' || operator === 'or') {
    const sides = [node.left, node.right].map((side) => emitCondition(scope, side));
    return js`(${joined(sides, operator === 'and' ? js` && ` : js` || `)})`;
  }
  const left = emit(scope, node.left);
  const right = emit(scope, node.right);
  switch (operator) {
    case '-':
      return scope.callAt(at, scope.unit.version === 1 ? legacyMinus : operators.minus, left, right);
    case '!=':
      return js`(!${scope.callAt(at, equals, left, right)})`;
    case '<':
    case '<=':
    case '>':
    case '>=':
      return js`(${scope.callAt(at, operators.order, left, right)} ${ORDERS[operator]} 0)`;
    default:
      return scope.callAt(at, HELPERS[operator], left, right);
  }
}
