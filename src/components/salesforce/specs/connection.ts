// What the connections of both Mule versions have in common.
import type { MuleEvent } from '../../../engine/event.ts';
import { identityOf } from '../../../engine/settings/key-stores.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import { defineRole, type Fields, type Role, type Settings } from '../../../engine/spec/element.ts';
import { type Evaluated, evaluating } from '../../../engine/spec/evaluating.ts';
import { inert, optional, refused, required, withDefault } from '../../../engine/spec/fields.ts';
import type { ReconnectStrategy } from '../../../engine/spec/reconnection.ts';
import { dynamic, mapped, resource, secret, text, type ValueType } from '../../../engine/spec/types.ts';
import { DataError } from '../../../values/data-error.ts';
import { DEFAULT_API_VERSION, jwtForm, type Login, oauthLogin, soapLogin } from '../api/login.ts';
import { Org } from '../api/org.ts';
import { Transport, type TransportSettings } from '../api/transport.ts';
import { connectionFailed } from '../errors.ts';

/** The first version that can upsert many records in one call. */
const OLDEST_API_VERSION = 46;
/** For a connection whose user depends on the event. */
const MAX_SESSIONS = 1000;

export interface SalesforceConfig {
  org(event: MuleEvent): Promise<Org>;
  readonly reconnect: ReconnectStrategy | undefined;
}

export const SALESFORCE: Role<SalesforceConfig> = defineRole('Salesforce configuration');

/** Whom to log in as, for an event. Events with the same `key` share a session. */
export type Identify = (event: MuleEvent) => Promise<{ key: string; url: URL; login: Login }>;

/** A way of logging in: its attributes, and what they make. */
export interface LoginKind<F extends Fields> {
  readonly fields: F;
  identify(settings: Settings<F>, context: BuildContext): Identify;
}

function loginKind<F extends Fields>(
  fields: F,
  create: (settings: Evaluated<Settings<F>>, context: BuildContext) => { url: URL; login: Login },
): LoginKind<F> {
  return {
    fields,
    identify(settings, context) {
      const own = Object.fromEntries(Object.keys(fields).map((key) => [key, settings[key]])) as Settings<F>;
      const evaluate = evaluating(own);
      return async (event) => {
        const values = await evaluate(event);
        // A key store is known by its path.
        const key = JSON.stringify(Object.values(values).map((value) => (value as KeyStore)?.path ?? value));
        return { key, ...create(values, context) };
      };
    },
  };
}

const address: ValueType<URL> = {
  label: 'URL',
  standIn: 'https://login.invalid',
  parse(value) {
    if (/^https?:\/\//i.test(value.trim()) && URL.canParse(value.trim())) return new URL(value.trim());
    throw new DataError(`"${value}" is not an http:// or https:// address`);
  },
};

interface KeyStore {
  readonly path: string;
  readonly bytes: Uint8Array;
}

const keyStore: ValueType<KeyStore> = {
  label: 'path of a JKS, PKCS #12 or PEM file',
  parse: (path, context) => ({ path, bytes: resource.parse(path, context) }),
};

const tokenEndpoint = withDefault(dynamic(address), 'https://login.salesforce.com/services/oauth2/token');

const USER_FIELDS = {
  username: required(dynamic(text)),
  password: required(dynamic(secret)),
  securityToken: optional(dynamic(secret)),
};

/** An app that is shared has its credentials left blank. Trying them would only count against the org. */
function userOf(username: string, { site }: BuildContext): string {
  if (username.trim() !== '') return username.trim();
  throw connectionFailed(`"${site.owner}" has no user name. Give one with --set ${site.owner}.username=…`);
}

const SESSION_ADVICE = 'Hinny logs in by itself, so that it can renew the session. Remove it.';

export const PASSWORD_LOGIN = loginKind(
  {
    ...USER_FIELDS,
    url: withDefault(
      dynamic(address),
      `https://login.salesforce.com/services/Soap/u/${DEFAULT_API_VERSION}.0`,
    ),
    sessionId: refused(SESSION_ADVICE, ''),
    serviceEndpoint: refused(SESSION_ADVICE, ''),
  },
  ({ url, username, password, securityToken = '' }, context) => ({
    url,
    login: soapLogin(url, userOf(username, context), password + securityToken),
  }),
);

export const OAUTH_PASSWORD_LOGIN = loginKind(
  {
    ...USER_FIELDS,
    consumerKey: required(dynamic(text)),
    consumerSecret: required(dynamic(secret)),
    tokenEndpoint,
  },
  ({ tokenEndpoint: url, securityToken = '', ...settings }, context) => ({
    url,
    login: oauthLogin(url, () => ({
      grant_type: 'password',
      client_id: settings.consumerKey,
      client_secret: settings.consumerSecret,
      username: userOf(settings.username, context),
      password: settings.password + securityToken,
    })),
  }),
);

export const JWT_LOGIN = loginKind(
  {
    consumerKey: required(dynamic(text)),
    keyStore: required(dynamic(keyStore)),
    storePassword: required(dynamic(secret)),
    certificateAlias: optional(dynamic(text)),
    principal: required(dynamic(text)),
    tokenEndpoint,
    audienceUrl: optional(dynamic(text)),
  },
  ({ tokenEndpoint: url, ...settings }, { runtime }) => ({
    url,
    login: oauthLogin(url, () => {
      const store = { ...settings.keyStore, password: settings.storePassword };
      const claims = {
        iss: settings.consumerKey,
        sub: settings.principal,
        aud: settings.audienceUrl || audienceOf(url),
      };
      return jwtForm(
        claims,
        identityOf(store, settings.certificateAlias || undefined).key,
        runtime.clock.now(),
      );
    }),
  }),
);

/** An org's own domain takes assertions that are addressed to the general login host of its kind. */
function audienceOf({ hostname, origin }: URL): string {
  if (!hostname.endsWith('.my.salesforce.com')) return origin;
  return /--|\.(sandbox|scratch)\./.test(hostname)
    ? 'https://test.salesforce.com'
    : 'https://login.salesforce.com';
}

export const CLIENT_LOGIN = loginKind(
  {
    clientId: required(dynamic(text)),
    clientSecret: required(dynamic(secret)),
    tokenUrl: required(dynamic(address)),
    scopes: inert(
      'Salesforce takes the scopes from the connected app, and refuses a request that names any.',
    ),
  },
  ({ tokenUrl: url, clientId, clientSecret }) => ({
    url,
    login: oauthLogin(url, () => ({
      grant_type: 'client_credentials',
      client_id: clientId,
      client_secret: clientSecret,
    })),
  }),
);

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

export const OTHER_LOGIN_ADVICE =
  'Logins through a browser or SAML are not supported. Log in with a JWT, client credentials or a password.';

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
