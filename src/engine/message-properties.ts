import { DwObject } from '../values/object.ts';
import type { Data } from '../values/value.ts';
import type { MuleEvent, PropertyScopes } from './event.ts';
import type { Message } from './message.ts';
import { Variables } from './variables.ts';

/** Where a Mule 3 message keeps a named value. `invocation` is the flow variables. */
export type Scope = keyof PropertyScopes | 'invocation';

/** The property in which session variables cross a transport. */
export const SESSION_PROPERTY = 'MULE_SESSION';

/** The properties that tie the parts of a split, or a reply, together. They pass from transport to transport. */
export const CORRELATION = {
  id: 'MULE_CORRELATION_ID',
  groupSize: 'MULE_CORRELATION_GROUP_SIZE',
  sequence: 'MULE_CORRELATION_SEQUENCE',
} as const;

export const REPLY_TO = 'MULE_REPLYTO';

/** A property that may have been set in this flow, or have come with the message. */
export function getHeader(event: MuleEvent, name: string): Data | undefined {
  return getProperty(event, 'outbound', name) ?? getProperty(event, 'inbound', name);
}

export function scopeOf(event: MuleEvent, scope: Scope): Variables {
  return scope === 'invocation' ? event.vars : event.properties[scope];
}

export function replaceScope(event: MuleEvent, scope: Scope, variables: Variables): void {
  if (scope === 'invocation') event.vars = variables;
  else event.properties = { ...event.properties, [scope]: variables };
}

/** Names match in any letter case, as they do in Mule 3. */
export function getProperty(event: MuleEvent, scope: Scope, name: string): Data | undefined {
  const variables = scopeOf(event, scope);
  const index = positionOf(variables, name);
  return index < 0 ? undefined : variables.data[index];
}

/** `undefined` removes the property. */
export function setProperty(event: MuleEvent, scope: Scope, name: string, data: Data | undefined): void {
  const variables = scopeOf(event, scope);
  const index = positionOf(variables, name);
  replaceScope(event, scope, variables.with(index < 0 ? name : variables.names[index]!, data));
}

function positionOf({ names }: Variables, name: string): number {
  const exact = names.indexOf(name);
  if (exact >= 0) return exact;
  for (let index = 0; index < names.length; index++) {
    const other = names[index]!;
    if (other.length === name.length && other.toLowerCase() === name.toLowerCase()) return index;
  }
  return -1;
}

/** What crosses a transport: the payload, with the outbound properties and the session as its attributes. */
export function departingMessage(event: MuleEvent): Message {
  const { inbound, outbound, session } = event.properties;
  let carried = session.names.length > 0 ? outbound.with(SESSION_PROPERTY, session.toObject()) : outbound;
  for (const name of Object.values(CORRELATION)) {
    carried = carried.with(name, outbound.get(name) ?? inbound.get(name));
  }
  return { payload: event.payload, attributes: carried.toObject() };
}

/**
 * Takes in a message from a transport, be it the flow's first or a reply. The fields of its attributes become
 * the inbound properties, outbound properties are cleared, and flow and session variables stay.
 */
export function receiveMessage(event: MuleEvent, { payload, attributes }: Message): void {
  const arrived = attributes instanceof DwObject ? Variables.from(attributes) : Variables.NONE;
  const inbound = arrived.with(SESSION_PROPERTY, undefined);
  event.payload = payload;
  event.attributes = attributes;
  event.properties = { ...event.properties, inbound, outbound: Variables.NONE };
  const session = arrived.get(SESSION_PROPERTY);
  if (!(session instanceof DwObject)) return;
  const { names, data } = Variables.from(session);
  for (const [index, name] of names.entries()) setProperty(event, 'session', name, data[index]);
}
