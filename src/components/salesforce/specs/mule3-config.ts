import { proxyAddress } from '../../../engine/http-pool.ts';
import {
  defineElement,
  type ElementSpec,
  type Fields,
  inertElement,
  refusedElement,
  type Settings,
} from '../../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { RECONNECT_STRATEGIES } from '../../../engine/spec/reconnection.ts';
import { integerFrom, secret, text, type ValueType } from '../../../engine/spec/types.ts';
import { apiVersion, connect, OLDER_FIELDS, SALESFORCE, type SalesforceConfig } from './connection.ts';
import {
  JWT_LOGIN,
  type LoginKind,
  OAUTH_PASSWORD_LOGIN,
  OTHER_LOGIN_ADVICE,
  PASSWORD_LOGIN,
} from './logins.ts';

/** An app that may run without a proxy leaves its properties blank. */
const proxyPort: ValueType<number> = {
  ...integerFrom(0),
  parse: (value, context) => integerFrom(0).parse(value.trim() || '80', context),
};

const CONFIG_FIELDS = {
  ...OLDER_FIELDS,
  name: required(text),
  apiVersion: optional(apiVersion),
  connectionTimeout: withDefault(integerFrom(0), '0'),
  readTimeout: withDefault(integerFrom(0), '0'),
  proxyHost: optional(text),
  proxyPort: withDefault(proxyPort, '80'),
  proxyUsername: optional(text),
  proxyPassword: optional(secret),
  pooling: child(inertElement('sfdc:connection-pooling-profile', 'All calls share one session.')),
  reconnect: child(RECONNECT_STRATEGIES),
};

function config<F extends Fields>(
  name: string,
  summary: string,
  login: LoginKind<F>,
): ElementSpec<SalesforceConfig> {
  return defineElement<Fields, SalesforceConfig>({
    name,
    summary,
    role: SALESFORCE,
    global: true,
    fields: { ...CONFIG_FIELDS, ...login.fields },
    create(all, context) {
      const settings = all as Settings<typeof CONFIG_FIELDS>;
      const { proxyHost, proxyPort, proxyUsername, proxyPassword } = settings;
      const connection = {
        ...settings,
        identify: login.identify(all as Settings<F>, context),
        proxy: proxyHost ? proxyAddress(proxyHost, proxyPort, proxyUsername, proxyPassword) : undefined,
        connectTimeout: settings.connectionTimeout,
        loginTimeout: settings.readTimeout,
      };
      return connect(connection, context);
    },
  });
}

export const configElements: readonly ElementSpec<unknown>[] = [
  config('sfdc:config', 'A Salesforce org, with a user name, password and security token.', PASSWORD_LOGIN),
  config('sfdc:cached-basic-config', 'Another name for sfdc:config.', PASSWORD_LOGIN),
  config(
    'sfdc:config-oauth-user-pass',
    'A Salesforce org, with a connected app and a password.',
    OAUTH_PASSWORD_LOGIN,
  ),
  config('sfdc:config-oauth-jwt-bearer', 'A Salesforce org, with a key from a key store.', JWT_LOGIN),
  ...['config-with-oauth', 'config-oauth-saml-bearer', 'authorize', 'unauthorize'].map((name) =>
    refusedElement(`sfdc:${name}`, OTHER_LOGIN_ADVICE),
  ),
];
