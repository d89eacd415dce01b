// Finds the filters that are look-ups, such as `accounts filter ($.code == sale.account)`, so that a table
// which is filtered for every row of another can be given an index.
import { withEquality } from '../runtime/lambda.ts';
import { constantText, type Expression } from '../syntax/tree.ts';
import { type Code, returning } from './code.ts';
import { emit } from './expression.ts';
import { resolve } from './names.ts';
import type { Scope } from './scope.ts';

/** The name that a path such as `sale.account.@id as String` starts from. */
function rootOf(scope: Scope, node: Expression): string | undefined {
  if (node.kind === 'name') return node.module === undefined ? node.name : undefined;
  if (node.kind === 'as') {
    const type = node.type.kind === 'named' ? resolve(scope, node.type.name, 'types') : undefined;
    return type?.kind === 'type' && !type.declared ? rootOf(scope, node.value) : undefined;
  }
  if (node.kind !== 'select') return undefined;
  const { selector } = node;
  const isFixed =
    selector.kind === 'index'
      ? selector.index.kind === 'literal'
      : 'key' in selector && constantText(selector.key?.name) !== undefined && !selector.key?.prefix;
  return isFixed ? rootOf(scope, node.target) : undefined;
}

/** `lambda` is the compiled `condition`. It is given an `Equality`, if it starts with one. */
export function emitLookUp(scope: Scope, condition: Expression, lambda: Code): Code {
  const { program } = scope;
  // In Mule 3, MEL may edit a table in place, and leave its index out of date.
  if (scope.unit.version === 1 || program.isWaiting) return lambda;
  const isExplicit = condition.kind === 'lambda';
  if (isExplicit && (condition.typeParameters.length > 0 || condition.parameters[0]?.type)) return lambda;
  const parameters = isExplicit ? condition.parameters.map(({ name }) => name) : ['$', '$$', '$$$'];
  let test = isExplicit ? condition.body : condition;
  while (test.kind === 'binary' && test.operator === 'and') test = test.left;
  if (test.kind !== 'binary' || test.operator !== '==' || parameters.length === 0) return lambda;

  const isKeyFirst = rootOf(scope, test.left) === parameters[0];
  const [key, wanted] = isKeyFirst ? [test.left, test.right] : [test.right, test.left];
  const outer = rootOf(scope, wanted);
  if (rootOf(scope, key) !== parameters[0] || outer === undefined || parameters.includes(outer))
    return lambda;

  const itemScope = scope.child();
  const item = program.name();
  itemScope.bind(parameters[0]!, item);
  const keyOf = program.cell(returning([item], emit(itemScope, key)));
  return program.call(withEquality, lambda, keyOf, returning([], emit(scope, wanted)));
}
