import { proxyAddress } from '../../../engine/http-pool.ts';
import { TLS_CONTEXT } from '../../../engine/settings/tls.ts';
import {
  defineElement,
  type ElementSpec,
  type Fields,
  inertElement,
  refusedElement,
  type Settings,
} from '../../../engine/spec/element.ts';
import { child, inert, optional, required, requiredChild, withDefault } from '../../../engine/spec/fields.ts';
import { RECONNECTION } from '../../../engine/spec/reconnection.ts';
import { integerFrom, ref, secret, text, timeUnit } from '../../../engine/spec/types.ts';
import { apiVersion, type ConnectionSettings, connect, OLDER_FIELDS, SALESFORCE } from './connection.ts';
import {
  CLIENT_LOGIN,
  JWT_LOGIN,
  type LoginKind,
  OAUTH_PASSWORD_LOGIN,
  OTHER_LOGIN_ADVICE,
  PASSWORD_LOGIN,
} from './logins.ts';

const ONE_SESSION = 'All calls share one session, over a few connections.';
const FOR_STUDIO = 'It tells Studio which metadata to fetch.';

const proxy = defineElement({
  name: 'salesforce:proxy-configuration',
  summary: 'An HTTP proxy for all calls to Salesforce.',
  fields: {
    host: required(text),
    port: required(integerFrom(1)),
    username: optional(text),
    password: optional(secret),
  },
  create: ({ host, port, username, password }) => proxyAddress(host, port, username, password),
});

const CONNECTION_FIELDS = {
  ...OLDER_FIELDS,
  apiVersion: optional(apiVersion),
  connectionTimeout: withDefault(integerFrom(0), '0'),
  connectionTimeoutUnit: withDefault(timeUnit, 'SECONDS'),
  loginRequestTimeout: withDefault(integerFrom(0), '0'),
  loginRequestTimeoutUnit: withDefault(timeUnit, 'SECONDS'),
  // Version 9 has it here, in milliseconds.
  readTimeout: withDefault(integerFrom(0), '0'),
  objectTTL: inert(ONE_SESSION),
  objectTTLUnit: inert(ONE_SESSION),
  maxEntries: inert(ONE_SESSION),
  pooling: child(inertElement('pooling-profile', ONE_SESSION)),
  proxy: child(proxy),
  tlsContext: optional(ref(TLS_CONTEXT)),
  tls: child(TLS_CONTEXT),
  reconnection: child(RECONNECTION),
};

function connection<F extends Fields>(
  name: string,
  summary: string,
  login: LoginKind<F>,
): ElementSpec<ConnectionSettings> {
  return defineElement<Fields, ConnectionSettings>({
    name: `salesforce:${name}-connection`,
    summary,
    fields: { ...CONNECTION_FIELDS, ...login.fields },
    create(all, context) {
      const settings = all as Settings<typeof CONNECTION_FIELDS>;
      return {
        identify: login.identify(all as Settings<F>, context),
        apiVersion: settings.apiVersion,
        proxy: settings.proxy,
        tls: settings.tls ?? settings.tlsContext,
        connectTimeout: settings.connectionTimeout * settings.connectionTimeoutUnit,
        loginTimeout: settings.loginRequestTimeout * settings.loginRequestTimeoutUnit,
        readTimeout: settings.readTimeout,
        reconnect: settings.reconnection?.strategy,
      };
    },
  });
}

const clientCredentials = defineElement({
  name: 'salesforce:oauth-client-credentials',
  summary: "A connected app's key and secret, and the org's token endpoint.",
  fields: CLIENT_LOGIN.fields,
  create: CLIENT_LOGIN.identify,
});

const CONNECTIONS = [
  connection('basic', 'Logs in with a user name, password and security token.', PASSWORD_LOGIN),
  connection('cached-basic', "Version 9's other name for the basic connection.", PASSWORD_LOGIN),
  connection('oauth-user-pass', 'Logs in through a connected app, with a password.', OAUTH_PASSWORD_LOGIN),
  connection('jwt', 'Logs in with an assertion that is signed with a key from a key store.', JWT_LOGIN),
  connection('oauth-client-credentials', "Logs in as a connected app's own user.", {
    fields: { identify: requiredChild(clientCredentials) },
    identify: ({ identify }) => identify,
  }),
];

const config = defineElement({
  name: 'salesforce:sfdc-config',
  summary: 'A Salesforce org, and how to log in to it.',
  role: SALESFORCE,
  global: true,
  fields: {
    name: required(text),
    connection: requiredChild(CONNECTIONS),
    readTimeout: withDefault(integerFrom(0), '0'),
    readTimeoutUnit: withDefault(timeUnit, 'SECONDS'),
    fetchAllApexSoapMetadata: inert(FOR_STUDIO),
    fetchAllApexRestMetadata: inert(FOR_STUDIO),
    apexClasses: child(inertElement('salesforce:apex-class-names', FOR_STUDIO)),
    includeNullValues: inert('It applies only to Apex calls, which are refused.'),
  },
  create: ({ connection, readTimeout, readTimeoutUnit }, context) =>
    connect({ ...connection, readTimeout: readTimeout * readTimeoutUnit || connection.readTimeout }, context),
});

export const configElements: readonly ElementSpec<unknown>[] = [
  config,
  refusedElement('salesforce:config-with-oauth-connection', OTHER_LOGIN_ADVICE),
  refusedElement('salesforce:saml-connection', OTHER_LOGIN_ADVICE),
];
