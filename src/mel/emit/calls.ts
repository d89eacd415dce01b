import { type Code, js, quote } from '../../dataweave/compiler/code.ts';
import { DataError } from '../../values/data-error.ts';
import { didYouMean } from '../../values/did-you-mean.ts';
import type { MelFunction } from '../host.ts';
import { CLASSES, staticMethodOf } from '../library/class-list.ts';
import { EDITING_METHODS } from '../library/collections.ts';
import { FUNCTIONS } from '../library/functions.ts';
import type { StaticMethod } from '../library/java-class.ts';
import { METHOD_NAMES, methodCaller } from '../library/methods.ts';
import { instanceTest } from '../runtime/classes.ts';
import { type Call, dottedName, type Expr, type MethodCall } from '../syntax/tree.ts';
import { emitExpression } from './expressions.ts';
import { classNameOf, contextPath, fullClassName, NO_JVM } from './names.ts';
import { emitServerField } from './reads.ts';
import { calleeFor } from './short-cuts.ts';
import { globalFunction } from './statements.ts';
import type { Scope } from './unit.ts';
import { emitEditable, emitTarget } from './writes.ts';

/** Their argument is the name of a class, which need not be one that can be used. */
const TAKES_CLASS = /^(causedBy|causedExactlyBy|payloadAs|getPayloadAs)$/;

export function emitCall({ name, args, at }: Call, scope: Scope): Code {
  const { unit } = scope;
  const defined = scope.definedFunction(name) ?? globalFunction(name, unit);
  if (defined) {
    checkCount(name, args.length, defined.parameterCount, defined.parameterCount, at, scope);
    const call = js`${defined.name}(${emitAll(args, scope)})`;
    return unit.waits ? js`(yield* ${call})` : call;
  }
  const builtIn = unit.host.functions.get(name) ?? FUNCTIONS.get(name);
  if (builtIn) return emitBuiltIn(builtIn, name, args, at, scope);
  const known = [...FUNCTIONS.keys(), ...unit.host.functions.keys(), ...unit.host.settings.functions.keys()];
  throw scope.error('unknown-name', `There is no function named "${name}".${didYouMean(name, known)}`, at);
}

export function emitMethod(call: MethodCall, scope: Scope): Code {
  const { target, name, at } = call;
  // In Java the keys are a view of the map, whereas here they would be copied for each search.
  if (name === 'contains' && call.args.length === 1 && isKeySet(target)) {
    return emitMethod({ ...target, name: 'containsKey', args: call.args }, scope);
  }
  const className = classNameOf(target, scope);
  if (className) return emitStatic(className, call, scope);
  if (contextPath(target, scope) === 'server') {
    return emitServerField(
      name.replace(/^get(.)/, (_, first: string) => first.toLowerCase()),
      call,
      scope,
    );
  }

  const self = scope.temporary();
  const start = js`${self} = ${EDITING_METHODS.has(name) ? emitEditable(target, scope) : emitTarget(target, scope)}`;
  const caller = methodCaller(name, call.args.length);
  if (!caller) {
    const hint = METHOD_NAMES.includes(name) ? '' : didYouMean(name, METHOD_NAMES);
    const reason = `${name}() with ${call.args.length} arguments is not a method that Hinny has.${hint} ${NO_JVM}`;
    throw scope.error('java-call', reason, at);
  }
  const args = TAKES_CLASS.test(name)
    ? call.args.map((arg) => emitClassArgument(arg, scope))
    : emitAll(call.args, scope);
  const callee = calleeFor(name, args.length, self, scope.unit.constant(caller), scope);
  const result = js`${callee}(${[self, ...args]})`;
  return call.nullSafe ? js`(${start}, ${self} === null ? null : ${result})` : js`(${start}, ${result})`;
}

function isKeySet(expression: Expr): expression is MethodCall {
  return expression.kind === 'method' && expression.name === 'keySet' && expression.args.length === 0;
}

export function emitNew(type: string, args: readonly Expr[], at: number, scope: Scope): Code {
  const className = fullClassName(type, scope);
  const create = CLASSES.get(className)?.create;
  if (create) return emitPlainCall(create, `new ${type}`, args, at, scope);
  throw scope.error('java-call', `new ${className}() is not supported. ${NO_JVM}`, at);
}

export function emitInstanceTest(operand: Expr, type: string, at: number, scope: Scope): Code {
  const test = instanceTest(fullClassName(type, scope));
  if (test) return scope.call(test, emitExpression(operand, scope));
  throw scope.error('java-call', `Nothing can be an instance of ${type} here. ${NO_JVM}`, at);
}

function emitStatic(className: string, { name, args, at }: MethodCall, scope: Scope): Code {
  const method = staticMethodOf(CLASSES.get(className) ?? {}, name);
  if (!method) throw scope.error('java-call', `${className}.${name}() is not supported. ${NO_JVM}`, at);
  if (typeof method !== 'function') return emitBuiltIn(method, name, args, at, scope);
  const sortsInPlace =
    className === 'java.util.Collections' && /^(sort|reverse)$/.test(name) && args.length === 1;
  return sortsInPlace
    ? scope.call(method, emitEditable(args[0]!, scope))
    : emitPlainCall(method, name, args, at, scope);
}

function emitPlainCall(
  method: StaticMethod,
  name: string,
  args: readonly Expr[],
  at: number,
  scope: Scope,
): Code {
  checkCount(name, args.length, 0, method.length, at, scope);
  return js`(${scope.call(method, ...emitAll(args, scope))} ?? null)`;
}

function emitBuiltIn(
  builtIn: MelFunction,
  name: string,
  args: readonly Expr[],
  at: number,
  scope: Scope,
): Code {
  checkCount(name, args.length, builtIn.minArguments, builtIn.maxArguments, at, scope);
  const [first] = args;
  try {
    if (first?.kind === 'literal' && typeof first.value === 'string') builtIn.prepare?.(first.value);
  } catch (error) {
    throw error instanceof DataError ? scope.error('invalid-value', error.message, at) : error;
  }
  const call = js`${scope.unit.constant(builtIn)}.call(event, [${emitAll(args, scope)}], host)`;
  if (!builtIn.waits) return call;
  scope.unit.needsToWait = true;
  return js`(yield ${call})`;
}

function emitClassArgument(argument: Expr, scope: Scope): Code {
  const written = dottedName(argument)
    ?.join('.')
    .replace(/\.class$/, '');
  const isClass = written !== undefined && /(^|\.)[A-Z]\w*$/.test(written) && !contextPath(argument, scope);
  return isClass ? quote(fullClassName(written, scope)) : emitExpression(argument, scope);
}

function emitAll(args: readonly Expr[], scope: Scope): Code[] {
  return args.map((argument) => emitExpression(argument, scope));
}

function checkCount(
  name: string,
  count: number,
  least: number,
  most: number,
  at: number,
  scope: Scope,
): void {
  if (count >= least && count <= most) return;
  const bound = count < least ? `at least ${least}` : `at most ${most}`;
  const wanted = least === most ? `${most}` : bound;
  throw scope.error('argument-count', `${name}() takes ${wanted} arguments, not ${count}`, at);
}
