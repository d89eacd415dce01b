// The common cases of operators and methods, written out where they are used so that V8 can specialise each.

import { type Code, js } from '../../dataweave/compiler/code.ts';
import { DwObject } from '../../values/object.ts';
import { LIST_METHODS, MAP_METHODS } from '../library/collections.ts';
import { STRING_METHODS } from '../library/strings.ts';
import type { Methods } from '../runtime/java-object.ts';
import type { Scope } from './unit.ts';

const ARITHMETIC = new Map([
  ['+', js`+`],
  ['-', js`-`],
  ['*', js`*`],
  ['%', js`%`],
]);

const COMPARISONS = new Map([
  ['==', js`===`],
  ['!=', js`!==`],
  ['<', js`<`],
  ['>', js`>`],
  ['<=', js`<=`],
  ['>=', js`>=`],
]);

/** `left` and `right` are variables, and `general` works for any values in them. */
export function withShortCut(operator: string, left: Code, right: Code, general: Code, scope: Scope): Code {
  const both = (type: Code): Code => js`typeof ${left} === ${type} && typeof ${right} === ${type}`;
  const comparison = COMPARISONS.get(operator);
  if (comparison) {
    const orNull = operator === '==' || operator === '!=' ? js`|| ${right} === null` : js``;
    const isSimple = js`${both(js`'number'`)} || ${both(js`'string'`)} ${orNull}`;
    return js`(${isSimple} ? ${left} ${comparison} ${right} : ${general})`;
  }
  const arithmetic = ARITHMETIC.get(operator);
  if (!arithmetic) return general;
  const result = scope.temporary();
  const isWhole = (value: Code): Code => js`Number.isSafeInteger(${value})`;
  // Adding zero turns -0 into 0.
  const isExact = js`${isWhole(left)} && ${isWhole(right)} && ${isWhole(js`${result} = (${left} ${arithmetic} ${right}) + 0`)}`;
  const numeric = js`(${isExact} ? ${result} : ${general})`;
  if (operator !== '+') return numeric;
  const joinsText = js`typeof ${left} === 'string' && (typeof ${right} === 'string' || ${isWhole(right)})`;
  return js`(${joinsText} ? ${left} + ${right} : ${numeric})`;
}

/** The method of `self`, which is a variable. `general` finds the method for any value. */
export function calleeFor(
  name: string,
  argumentCount: number,
  self: Code,
  general: Code,
  { unit }: Scope,
): Code {
  const kinds: [Methods<never>, Code][] = [
    [MAP_METHODS, js`${self} instanceof ${unit.constant(DwObject)}`],
    [LIST_METHODS, js`Array.isArray(${self})`],
    [STRING_METHODS, js`typeof ${self} === 'string'`],
  ];
  return kinds.reduce((otherwise, [table, test]) => {
    const method = table.get(name);
    return method && method.length > argumentCount
      ? js`(${test} ? ${unit.constant(method)} : ${otherwise})`
      : otherwise;
  }, general);
}
