import { type Code, js, quote } from '../../dataweave/compiler/code.ts';
import { ScopeView } from '../library/collections.ts';
import { editableItem, setItem } from '../runtime/access.ts';
import { editable } from '../runtime/edit.ts';
import { editableVariable, writeVariable } from '../runtime/variables.ts';
import type { Assignment, Expr, Name } from '../syntax/tree.ts';
import { emitExpression } from './expressions.ts';
import { classNameOf, contextPath, isContextName, isPayload, scopeNameOf } from './names.ts';
import { emitKey } from './reads.ts';
import type { Scope } from './unit.ts';

export function emitAssignment({ target, value, yieldsOld }: Assignment, scope: Scope): Code {
  const write = (): Code => emitWrite(target, emitExpression(value, scope), scope);
  if (!yieldsOld) return write();
  const old = scope.temporary();
  return js`(${old} = ${emitExpression(target, scope)}, ${write()}, ${old})`;
}

export function emitWrite(target: Assignment['target'], value: Code, scope: Scope): Code {
  if (isPayload(target, scope)) return js`(event.payload = ${value})`;
  if (target.kind === 'name') return emitNameWrite(target, value, scope);
  if (scopeNameOf(target.target, scope)?.startsWith('inbound')) {
    throw scope.error('read-only', 'Inbound properties and attachments cannot be changed', target.at);
  }
  return scope.call(setItem, emitEditable(target.target, scope), emitKey(target, scope), value);
}

function emitNameWrite({ name, at }: Name, value: Code, scope: Scope): Code {
  const declared = scope.declared(name);
  if (declared) return js`(${declared} = ${value})`;
  if (isContextName(name)) throw scope.error('read-only', `${name} cannot be assigned to`, at);
  const local = scope.undeclared(name);
  const held = scope.temporary();
  const wasVariable = scope.call(writeVariable, js`host`, js`event`, quote(name), held);
  return js`(${held} = ${value}, ${local} === undefined && ${wasVariable} ? ${held} : (${local} = ${held}))`;
}

/** The target of a method: `flowVars` and its like are live here, where elsewhere they are a copy. */
export function emitTarget(target: Expr, scope: Scope): Code {
  const variables = scopeNameOf(target, scope);
  if (!variables) return emitExpression(target, scope);
  return js`new ${scope.unit.constant(ScopeView)}(host, event, ${quote(variables)})`;
}

/** A map or list that is about to be changed. If it has to be copied for that, the copy takes its place. */
export function emitEditable(target: Expr, scope: Scope): Code {
  if (scopeNameOf(target, scope) || contextPath(target, scope) === 'message') {
    return emitTarget(target, scope);
  }
  const { unit } = scope;
  unit.edits++;
  unit.host.settings.editsInPlace = true;
  if (isPayload(target, scope)) {
    unit.host.settings.editsPayload = true;
    return js`(event.payload = ${scope.call(editable, js`event.payload`)})`;
  }
  if (target.kind === 'name' && !isContextName(target.name) && !classNameOf(target, scope)) {
    const local = scope.declared(target.name) ?? scope.undeclared(target.name);
    const variable = scope.call(editableVariable, js`host`, js`event`, quote(target.name));
    return js`(${local} !== undefined ? (${local} = ${scope.call(editable, local)}) : ${variable})`;
  }
  const isAccess = target.kind === 'member' || target.kind === 'index';
  if (isAccess && !scopeNameOf(target.target, scope)?.startsWith('inbound')) {
    return scope.call(editableItem, emitEditable(target.target, scope), emitKey(target, scope));
  }
  if (target.kind === 'method' && target.name === 'get' && target.args.length === 1) {
    return scope.call(
      editableItem,
      emitEditable(target.target, scope),
      emitExpression(target.args[0]!, scope),
    );
  }
  return scope.call(editable, emitExpression(target, scope));
}
