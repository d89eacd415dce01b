import { defineElement } from '../../../engine/spec/element.ts';
import { evaluating } from '../../../engine/spec/evaluating.ts';
import { child, inert, optional, refused, required, withDefault } from '../../../engine/spec/fields.ts';
import { listElement } from '../../../engine/spec/parts.ts';
import { dynamic, integerFrom, oneOf, secret } from '../../../engine/spec/types.ts';
import { LOGIN_FIELDS, loginOf, remoteConnection } from '../remote/connection.ts';
import type { Connector } from '../specs/connector.ts';
import { optionalText } from '../specs/settings.ts';
import { type AuthenticationMethod, defineProxy, SFTP_ERRORS, sftpServers } from './login.ts';

const METHODS = {
  PUBLIC_KEY: 'publickey',
  PASSWORD: 'password',
  KEYBOARD_INTERACTIVE: 'keyboard-interactive',
  GSSAPI_WITH_MIC: 'gssapi-with-mic',
} as const satisfies Record<string, AuthenticationMethod>;

const method = defineElement({
  name: 'sftp:preferred-authentication-method',
  summary: 'One way to log in. GSSAPI is never offered.',
  fields: { value: required(oneOf(Object.keys(METHODS) as (keyof typeof METHODS)[])) },
  create: ({ value }) => METHODS[value],
});

const preferredMethods = listElement(
  'sftp:preferred-authentication-methods',
  method,
  'The only ways to log in that are tried, in order.',
);

const connection = defineElement({
  name: 'sftp:connection',
  summary:
    "An SFTP server. Without a knownHostsFile, the server's first key is remembered and a changed one refused.",
  fields: {
    ...LOGIN_FIELDS,
    port: withDefault(dynamic(integerFrom(1)), '22'),
    identityFile: optional(optionalText),
    passphrase: optional(dynamic(secret)),
    knownHostsFile: optional(optionalText),
    sshConfigOverride: optional(optionalText),
    prngAlgorithm: inert("It names a Java class. Random numbers come from the system's secure generator."),
    heartbeatInterval: inert('A connection that has died while idle is replaced.'),
    kexHeader: refused('Strict key exchange is always offered.', 'true'),
    methods: child(preferredMethods),
    proxy: child(defineProxy('sftp:sftp-proxy-config')),
  },
  create: (settings, context) =>
    remoteConnection(sftpServers(context), evaluating(settings), settings.reconnection, (values) => {
      const { identityFile, passphrase, knownHostsFile, sshConfigOverride, methods, proxy } = values;
      return {
        ...loginOf(values),
        identityFile,
        passphrase,
        knownHostsFile,
        sshConfigOverride,
        methods,
        proxy,
      };
    }),
});

export const SFTP: Connector = { prefix: 'sftp', errors: SFTP_ERRORS, connection, listsPathsFrom: 2 };
