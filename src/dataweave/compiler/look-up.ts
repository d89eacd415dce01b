// Finds the conditions that are look-ups, such as `accounts filter ($.code == sale.account)`, so that a table
// which is searched for every row of another can be given an index.
import { withEquality } from '../runtime/lambda.ts';
import type { Expression } from '../syntax/tree.ts';
import { type Code, js, returning } from './code.ts';
import { emit } from './expression.ts';
import { UNPREDICTABLE, watched } from './invariants.ts';
import type { Scope } from './scope.ts';

/** `lambda` is the compiled `condition`. It is given an `Equality`, if it starts with one. */
export function emitLookUp(scope: Scope, condition: Expression, lambda: Code): Code {
  const { program } = scope;
  if (program.isWaiting) return lambda;
  // Each side is compiled again, which would take exponential time if this went on inside the sides.
  if (program.isInLookUp) return lambda;
  const isExplicit = condition.kind === 'lambda';
  if (isExplicit && (condition.typeParameters.length > 0 || condition.parameters[0]?.type)) return lambda;
  const parameters = isExplicit ? condition.parameters.map(({ name }) => name) : ['$', '$$', '$$$'];
  let test = isExplicit ? condition.body : condition;
  while (test.kind === 'binary' && test.operator === 'and') test = test.left;
  if (test.kind !== 'binary' || !['==', '~='].includes(test.operator) || parameters.length === 0)
    return lambda;

  program.isInLookUp = true;
  const sides = [sideOf(scope, parameters, test.left), sideOf(scope, parameters, test.right)];
  program.isInLookUp = false;
  const keyOf = sides.find((side) => side.keyOf)?.keyOf;
  const wanted = sides.find((side) => side.wanted)?.wanted;
  if (!keyOf || !wanted) return lambda;
  const coerces = test.operator === '~=' ? js`true` : js`false`;
  return program.call(
    withEquality,
    lambda,
    js`{ keyOf: ${program.cell(keyOf)}, wanted: ${wanted}, coerces: ${coerces} }`,
  );
}

/** A function of the item alone, or of none of the parameters, or neither. */
function sideOf(
  outer: Scope,
  parameters: readonly string[],
  side: Expression,
): { keyOf?: Code; wanted?: Code } {
  const { program } = outer;
  const scope = outer.repeatedChild();
  const item = program.name();
  const used = new Set<number>();
  parameters.forEach((name, position) => {
    const read = (): Code => {
      used.add(position);
      return item;
    };
    scope.values.set(name, { kind: 'value', read });
  });
  const { code, readsRun, oldestScope } = watched(scope, () => emit(scope, side));
  if (oldestScope === UNPREDICTABLE) return {};
  if (used.size === 0) return { wanted: returning([], code) };
  const isKey = used.size === 1 && used.has(0) && !readsRun && oldestScope >= scope.serial;
  return isKey ? { keyOf: returning([item], code) } : {};
}
