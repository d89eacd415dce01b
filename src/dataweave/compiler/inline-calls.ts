// Direct calls to the likeliest signatures of a library function, ahead of the general search.
import { isNumber } from '../../values/decimal.ts';
import { Key } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { toText } from '../runtime/coerce.ts';
import type { Overload, ParameterKind } from '../runtime/native.ts';
import { typeNameOf } from '../runtime/type-name.ts';
import { type Code, joined, js, quote } from './code.ts';
import type { Program } from './program.ts';

const MAX_INLINE_OVERLOADS = 4;
const TAKES_NUMBER_OR_KEY = new Set<ParameterKind>(['Number', 'Key', 'Any', 'Raw']);

/** Statements that return the result, if the arguments fit. */
export function inlineCalls(
  program: Program,
  overloads: readonly Overload[],
  values: readonly Code[],
): Code[] {
  const plain = values.map((_, index) => js`plain${index}`);
  const statements = values.map(
    (value, index) => js`const ${plain[index]!} = ${program.call(untag, value)};`,
  );
  const add = ({ body, mode }: Overload, tests: Code[], args: Code[]): void => {
    const context = mode === 'pure' ? [] : [program.constant(program.context)];
    const test = joined([js`true`, ...tests], js` && `);
    statements.push(js`if (${test}) return ${program.call(body, ...context, ...args)};`);
  };
  for (const overload of overloads.slice(0, MAX_INLINE_OVERLOADS)) {
    const { kinds } = overload;
    const tests = plain.map((value, index) => kindTest(program, kinds[index]!, value));
    const args = plain.map((value, index) => {
      if (kinds[index] === 'Raw') return values[index]!;
      return kinds[index] === 'Items' ? program.call(itemsOf, value) : value;
    });
    add(overload, tests, args);
  }
  if (coercesToText(overloads, values.length)) {
    const each = (helper: (value: Value) => unknown): Code[] =>
      values.map((value) => program.call(helper, value));
    add(overloads[0]!, each(isTextLike), each(toText));
  }
  return statements;
}

/** Whether a number or a key, as in `"id-" ++ 7`, can only be meant as text for the first signature. */
function coercesToText(overloads: readonly Overload[], count: number): boolean {
  const takesText = overloads[0]!.kinds.slice(0, count).every((kind) => kind === 'String');
  const hasRival = overloads.some(
    ({ kinds }) => kinds[0] !== 'Null' && kinds.some((kind) => TAKES_NUMBER_OR_KEY.has(kind)),
  );
  return count > 0 && takesText && !hasRival;
}

function isTextLike(value: Value): boolean {
  return typeof value === 'string' || typeof value === 'number' || value instanceof Key;
}

function kindTest(program: Program, kind: ParameterKind, value: Code): Code {
  switch (kind) {
    case 'Raw':
    case 'Any':
      return js`true`;
    case 'Null':
      return js`${value} === null`;
    case 'String':
    case 'Boolean':
    case 'Function':
      return js`typeof ${value} === ${quote(kind.toLowerCase())}`;
    case 'Number':
      return program.call(isNumber, value);
    case 'Array':
    case 'Items':
      return program.call(isArray, value);
    case 'Object':
      return js`${value} instanceof ${program.constant(DwObject)}`;
    default:
      return js`${program.call(typeNameOf, value)} === ${quote(kind)}`;
  }
}
