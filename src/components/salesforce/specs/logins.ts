// The ways of logging in, which both Mule versions spell alike.
import type { MuleEvent } from '../../../engine/event.ts';
import { identityOf } from '../../../engine/settings/key-stores.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import type { Fields, Settings } from '../../../engine/spec/element.ts';
import { type Evaluated, evaluating } from '../../../engine/spec/evaluating.ts';
import { inert, optional, refused, required, withDefault } from '../../../engine/spec/fields.ts';
import { dynamic, resource, secret, text, type ValueType } from '../../../engine/spec/types.ts';
import { DataError } from '../../../values/data-error.ts';
import { DEFAULT_API_VERSION, jwtForm, type Login, oauthLogin, soapLogin } from '../api/login.ts';
import { connectionFailed } from '../errors.ts';

export const OTHER_LOGIN_ADVICE =
  'Logins through a browser or SAML are not supported. Log in with a JWT, client credentials or a password.';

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
      const { key } = identityOf(store, settings.certificateAlias || undefined);
      return jwtForm(claims, key, runtime.clock.now());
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
