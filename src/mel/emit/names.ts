// What a name, or a dotted chain of names, stands for.

import { type Code, js, quote } from '../../dataweave/compiler/code.ts';
import { objectOf } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import type { ContextName, ScopeName } from '../host.ts';
import { CLASSES, listedName, looksLikeClass } from '../library/class-list.ts';
import { MESSAGE_SCOPES, MessageView } from '../library/message.ts';
import { SERVER_FIELDS } from '../library/server.ts';
import { findVariable, propertyOfItem, readVariable } from '../runtime/variables.ts';
import { dottedName, type Expr, type Name } from '../syntax/tree.ts';
import type { Scope } from './unit.ts';

const VARIABLE_SCOPES = new Map<string, ScopeName>([
  ['flowVars', 'invocation'],
  ['sessionVars', 'session'],
  ['recordVars', 'record'],
]);
const HOST_NAMES: readonly ContextName[] = ['app', 'mule', 'flow', 'exception'];
const CONTEXT_NAMES = new Set(['payload', 'message', 'server', ...HOST_NAMES, ...VARIABLE_SCOPES.keys()]);

export const NO_JVM =
  'Java cannot run without a JVM: rewrite it in MEL or DataWeave, or in JavaScript loaded with --plugin';

export function isContextName(name: string): boolean {
  return CONTEXT_NAMES.has(name);
}

/** The dotted text of an expression that starts from one of Mule's own names, such as `message.payload`. */
export function contextPath(expression: Expr, scope: Scope): string | undefined {
  const names = dottedName(expression);
  return names && isContextName(names[0]!) && !scope.declared(names[0]!) ? names.join('.') : undefined;
}

export function isPayload(expression: Expr, scope: Scope): boolean {
  const path = contextPath(expression, scope);
  return path === 'payload' || path === 'message.payload';
}

export function scopeNameOf(expression: Expr, scope: Scope): ScopeName | undefined {
  const path = contextPath(expression, scope) ?? '';
  return path.startsWith('message.')
    ? MESSAGE_SCOPES.get(path.slice('message.'.length))
    : VARIABLE_SCOPES.get(path);
}

export function fullClassName(written: string, { unit }: Scope): string {
  const imported = unit.imports.get(written) ?? written;
  return listedName(imported, unit.packages) ?? imported;
}

/** The class that an expression names, if it names one. It may be one that cannot be used. */
export function classNameOf(expression: Expr, scope: Scope): string | undefined {
  const names = dottedName(expression);
  if (!names || isContextName(names[0]!) || scope.declared(names[0]!)) return undefined;
  const written = names.join('.');
  const name = fullClassName(written, scope);
  if (CLASSES.has(name) || name !== written) return name;
  const hasClassBefore = expression.kind === 'member' && classNameOf(expression.target, scope) !== undefined;
  return !hasClassBefore && looksLikeClass(written) ? written : undefined;
}

export function emitName({ name, nullSafe, at }: Name, scope: Scope): Code {
  const declared = scope.declared(name) ?? (name === '$' ? scope.item : undefined);
  if (declared) return declared;
  if (name === 'message') return js`new ${scope.unit.constant(MessageView)}(host, event)`;
  if (name === 'server') return scope.call(wholeServer);
  if (isContextName(name)) return js`host.context(event, ${quote(name)})`;
  if (name === 'muleContext' || name === '_muleEvent') {
    throw scope.error('java-call', `${name} reaches into Mule's own Java objects. ${NO_JVM}`, at);
  }
  const isOptional = nullSafe || scope.item !== undefined;
  return isOptional ? js`(${emitLookup(name, scope)} ?? null)` : localOr(name, readVariable, scope);
}

/** The value of a bare name, or `undefined`. */
export function emitLookup(name: string, scope: Scope): Code {
  const variable = localOr(name, findVariable, scope);
  return scope.item ? js`(${scope.call(propertyOfItem, scope.item, quote(name))} ?? ${variable})` : variable;
}

function localOr(name: string, read: typeof findVariable, scope: Scope): Code {
  const local = scope.undeclared(name);
  return js`(${local} !== undefined ? ${local} : ${scope.call(read, js`host`, js`event`, quote(name))})`;
}

function wholeServer(): Value {
  return objectOf(Object.fromEntries(Object.entries(SERVER_FIELDS).map(([name, read]) => [name, read()])));
}
