// What the connections of both Mule versions have in common.
import type { MuleEvent } from '../../../engine/event.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import { defineRole, type Role } from '../../../engine/spec/element.ts';
import { inert, refused } from '../../../engine/spec/fields.ts';
import type { ReconnectStrategy } from '../../../engine/spec/reconnection.ts';
import { mapped, text, type ValueType } from '../../../engine/spec/types.ts';
import { DataError } from '../../../values/data-error.ts';
import { DEFAULT_API_VERSION } from '../api/login.ts';
import { Org } from '../api/org.ts';
import { Transport, type TransportSettings } from '../api/transport.ts';
import type { Identify } from './logins.ts';

/** The first version that can upsert many records in one call. */
const OLDEST_API_VERSION = 46;
/** For a connection whose user depends on the event. */
const MAX_SESSIONS = 1000;

export interface SalesforceConfig {
  org(event: MuleEvent): Promise<Org>;
  readonly reconnect: ReconnectStrategy | undefined;
}

export const SALESFORCE: Role<SalesforceConfig> = defineRole('Salesforce configuration');

export const apiVersion: ValueType<number> = mapped(
  { ...text, label: 'API version', standIn: '60.0' },
  (value) => {
    if (/^\s*\d+(\.0)?\s*$/.test(value)) return Number(value);
    throw new DataError(`"${value}" is not an API version such as ${DEFAULT_API_VERSION}.0`);
  },
);

/** Times are in milliseconds. */
export interface ConnectionSettings extends TransportSettings {
  readonly identify: Identify;
  readonly apiVersion: number | undefined;
  readonly readTimeout: number;
  readonly loginTimeout: number;
  readonly reconnect: ReconnectStrategy | undefined;
}

export function connect(settings: ConnectionSettings, { runtime }: BuildContext): SalesforceConfig {
  const transport = new Transport(settings, runtime);
  const orgs = new Map<string, Org>();
  return {
    reconnect: settings.reconnect,
    async org(event) {
      const { key, url, login } = await settings.identify(event);
      let org = orgs.get(key);
      if (org) return org;
      const versionInUrl = Number(/\/Soap\/\w\/(\d+)/i.exec(url.pathname)?.[1] ?? DEFAULT_API_VERSION);
      const version = Math.max(settings.apiVersion ?? versionInUrl, OLDEST_API_VERSION);
      org = new Org({ ...settings, transport, login, apiVersion: version }, runtime);
      if (orgs.size === MAX_SESSIONS) orgs.delete(orgs.keys().next().value!);
      orgs.set(key, org);
      return org;
    },
  };
}

/** Of Mule 3, and of the first versions for Mule 4. */
export const OLDER_FIELDS = {
  disableSessionInvalidation: inert('Hinny never logs out, since other programs may share the session.'),
  'timeObjectStore-ref': inert('Marks are kept with the rest of the state.'),
  timeObjectStore: inert('Marks are kept with the rest of the state.'),
  batchSobjectMaxDepth: inert('References to parents are sent at any depth.'),
  clientId: inert('It only labels calls for Salesforce partners.'),
  allowFieldTruncationSupport: refused(
    'Salesforce would cut values short. Shorten them in the mapping.',
    'false',
  ),
  assignmentRuleId: refused('Give the operation an AssignmentRuleHeader.', ''),
  useDefaultRule: refused('Give the operation an AssignmentRuleHeader.', 'false'),
  canClearFieldsByUpdatingFieldValueToNull: refused(
    "List the fields to clear in each record's fieldsToNull.",
    'false',
  ),
};
