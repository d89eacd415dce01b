// `match` and `update`.
import type { Value } from '../../values/value.ts';
import * as patterns from '../runtime/patterns.ts';
import { isOfType } from '../runtime/types.ts';
import { type Update, updated } from '../runtime/update.ts';
import { callWaiting } from '../runtime/waiting.ts';
import type { ExpressionOf, MatchCase, Selector, UpdateCase } from '../syntax/tree.ts';
import { arrow, awaited, type Code, inPlace, js, lines, quote } from './code.ts';
import { emitKey } from './collections.ts';
import { emit, emitCondition } from './expression.ts';
import type { FunctionBinding, Scope } from './scope.ts';
import { emitType } from './types.ts';

export function emitMatch(scope: Scope, node: ExpressionOf<'match'>, tail?: FunctionBinding): Code {
  const subject = scope.program.name();
  return inPlace(
    lines([
      js`const ${subject} = ${emit(scope, node.value)};`,
      ...node.cases.map((matchCase) => emitCase(scope, matchCase, subject, tail)),
      js`return ${scope.callAt(node.at, patterns.noMatch, subject)};`,
    ]),
  );
}

function emitCase(outer: Scope, matchCase: MatchCase, subject: Code, tail?: FunctionBinding): Code {
  const { pattern, name, guard, body } = matchCase;
  const found = outer.program.name();
  const scope = outer.child();
  if ('names' in pattern) {
    for (const [index, part] of pattern.names.entries()) scope.bind(part, js`${found}[${index}]`);
  } else {
    scope.bind(name ?? '$', pattern.kind === 'regex' ? found : subject);
  }
  const test = guard ? js`${found} && ${emitCondition(scope, guard)}` : found;
  return js`const ${found} = ${emitTest(outer, matchCase, subject)}; if (${test}) return ${emit(scope, body, tail)};`;
}

function emitTest(scope: Scope, { pattern, body: { at } }: MatchCase, subject: Code): Code {
  switch (pattern.kind) {
    case 'any':
      return js`true`;
    case 'equal':
      return scope.callAt(at, patterns.matchesLiteral, subject, emit(scope, pattern.value));
    case 'regex':
      return scope.callAt(pattern.value.at, patterns.matchedGroups, subject, emit(scope, pattern.value));
    case 'type':
      return scope.callAt(at, isOfType, subject, emitType(scope, pattern.type));
    case 'emptyArray':
      return scope.callAt(at, patterns.isEmptyArray, subject);
    case 'emptyObject':
      return scope.callAt(at, patterns.isEmptyObject, subject);
    case 'array':
      return scope.callAt(at, patterns.arrayParts, subject);
    case 'object':
      return scope.callAt(at, patterns.objectParts, subject);
  }
}

/** The changes come last and apart from their cases, so that `callWaiting` can stand in for them. */
function updatedBy(target: Value, cases: Omit<Update, 'change'>[], ...changes: Update['change'][]): Value {
  const updates = cases.map(({ path, upsert }, index) => ({ path, upsert, change: changes[index]! }));
  return updated(target, updates);
}

export function emitUpdate(scope: Scope, { value, cases, at }: ExpressionOf<'update'>): Code {
  const { program } = scope;
  const targets = cases.map(({ path, upsert, body }) => {
    const steps = path.map((step) => emitStep(scope, step, body.at));
    return js`{ path: [${steps}], upsert: ${program.constant(upsert)} }`;
  });
  const args = [emit(scope, value), js`[${targets}]`, ...cases.map((update) => emitChange(scope, update))];
  if (!program.isWaiting) return scope.callAt(at, updatedBy, ...args);
  return awaited(program.call(callWaiting, quote('update'), program.constant(updatedBy), ...args));
}

function emitStep(scope: Scope, step: Selector, at: number): Code {
  if (step.kind === 'index') return js`{ kind: "index", name: ${emit(scope, step.index)} }`;
  const isSupported = step.kind === 'field' || step.kind === 'fields' || step.kind === 'attribute';
  if (isSupported && step.key && !step.deep)
    return js`{ kind: ${quote(step.kind)}, name: ${emitKey(scope, step.key)} }`;
  throw scope.error('syntax', '`update` takes only the selectors .name, .*name, .@name and [index]', at);
}

function emitChange(outer: Scope, { names, guard, body }: UpdateCase): Code {
  const scope = outer.repeatedChild();
  const parameters = names.map((name) => {
    const parameter = scope.program.name();
    scope.bind(name, parameter);
    return parameter;
  });
  const test = guard ? emitCondition(scope, guard) : js`true`;
  return arrow(parameters, js`if (${test}) return ${emit(scope, body)};`);
}
