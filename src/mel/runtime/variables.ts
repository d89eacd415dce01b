// A bare name stands for the flow variable of that name, or else the session variable.
import { DataError } from '../../values/data-error.ts';
import { DwObject } from '../../values/object.ts';
import type { Data } from '../../values/value.ts';
import type { MelEvent, MelHost, ScopeName } from '../host.ts';
import { findMember } from './access.ts';
import { editable } from './edit.ts';

export function findVariable(host: MelHost, event: MelEvent, name: string): Data | undefined {
  const scope = scopeHolding(host, event, name);
  return scope && host.get(event, scope, name);
}

export function readVariable(host: MelHost, event: MelEvent, name: string): Data {
  const data = findVariable(host, event, name);
  if (data !== undefined) return data;
  throw new DataError(`There is no variable named "${name}". flowVars.${name} would be null instead`);
}

/** Returns whether there was such a variable to set. */
export function writeVariable(host: MelHost, event: MelEvent, name: string, data: Data): boolean {
  const scope = scopeHolding(host, event, name);
  if (scope) host.set(event, scope, name, data);
  return scope !== undefined;
}

export function editableVariable(host: MelHost, event: MelEvent, name: string): Data {
  const data = readVariable(host, event, name);
  const open = editable(data);
  if (open !== data) writeVariable(host, event, name, open);
  return open;
}

/** Inside a projection, a bare name is first a property of the item. */
export function propertyOfItem(item: Data, name: string): Data | undefined {
  if (item instanceof DwObject) return item.get(name);
  return item === null ? undefined : findMember(item, name);
}

function scopeHolding(host: MelHost, event: MelEvent, name: string): ScopeName | undefined {
  if (!host.settings.autoResolveVariables) return undefined;
  if (host.get(event, 'invocation', name) !== undefined) return 'invocation';
  return host.get(event, 'session', name) === undefined ? undefined : 'session';
}
