import { type Code, js, quote } from '../../dataweave/compiler/code.ts';
import type { Data } from '../../values/value.ts';
import type { MelHost } from '../host.ts';
import { CLASSES, constantOf } from '../library/class-list.ts';
import { SERVER_FIELDS, systemProperty } from '../library/server.ts';
import { item, MemberSite } from '../runtime/access.ts';
import { text } from '../runtime/convert.ts';
import type { Expr, Index, Member } from '../syntax/tree.ts';
import { emitExpression } from './expressions.ts';
import { classNameOf, contextPath, NO_JVM, scopeNameOf } from './names.ts';
import type { Scope } from './unit.ts';

export function emitKey(access: Member | Index, scope: Scope): Code {
  return access.kind === 'member' ? quote(access.name) : emitExpression(access.index, scope);
}

/** `target.name` and `target[key]` */
export function emitRead(access: Member | Index, scope: Scope): Code {
  const special = emitContextRead(access, scope);
  if (special) return special;
  const className = classNameOf(access.target, scope);
  if (className && access.kind === 'member') return emitConstant(className, access, scope);

  const target = scope.temporary();
  const start = js`${target} = ${emitExpression(access.target, scope)}`;
  const name = literalKey(access);
  if (name !== undefined) {
    const site = scope.unit.constant(new MemberSite(name, access.nullSafe));
    return js`(${start}, ${target}?.shape === ${site}.shape ? ${target}.values[${site}.index] : ${site}.read(${target}))`;
  }
  const read = scope.call(item, target, emitKey(access, scope));
  return access.nullSafe ? js`(${start}, ${target} === null ? null : ${read})` : js`(${start}, ${read})`;
}

function literalKey(access: Member | Index): string | undefined {
  if (access.kind === 'member') return access.name;
  return access.index.kind === 'literal' && typeof access.index.value === 'string'
    ? access.index.value
    : undefined;
}

function emitContextRead(access: Member | Index, scope: Scope): Code | undefined {
  const name = literalKey(access);
  const key = (): Code => (name === undefined ? scope.call(text, emitKey(access, scope)) : quote(name));
  const variables = scopeNameOf(access.target, scope);
  if (variables) return js`(host.get(event, ${quote(variables)}, ${key()}) ?? null)`;

  const path = contextPath(access.target, scope);
  const isProperty =
    path === 'app.registry' && name !== undefined && scope.unit.host.property(name) !== undefined;
  if (isProperty || path === 'server.systemProperties') return scope.call(propertyOrNull, js`host`, key());
  if (path === 'app' && name === 'registry') {
    throw scope.error(
      'java-call',
      `app.registry holds Spring beans and Mule's own Java objects. ${NO_JVM}`,
      access.at,
    );
  }
  return path === 'server' && name !== undefined ? emitServerField(name, access, scope) : undefined;
}

export function emitServerField(name: string, { at }: Expr, scope: Scope): Code {
  if (Object.hasOwn(SERVER_FIELDS, name)) return scope.call(SERVER_FIELDS[name]!);
  throw scope.error('unknown-name', `server has no field "${name}"`, at);
}

function emitConstant(className: string, { name, at }: Member, scope: Scope): Code {
  if (name === 'class') return quote(className);
  const value = constantOf(CLASSES.get(className) ?? {}, name);
  if (value !== undefined) return scope.unit.constant(value);
  throw scope.error('java-call', `${className}.${name} is not supported. ${NO_JVM}`, at);
}

function propertyOrNull(host: MelHost, name: string): Data {
  return systemProperty(host, name) ?? null;
}
