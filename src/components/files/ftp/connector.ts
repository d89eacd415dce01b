import { TLS_CONTEXT } from '../../../engine/settings/tls.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import {
  defineElement,
  type ElementSpec,
  refusedElement,
  type Settings,
} from '../../../engine/spec/element.ts';
import { evaluating } from '../../../engine/spec/evaluating.ts';
import { child, optional, requiredChild, withDefault } from '../../../engine/spec/fields.ts';
import { dynamic, flag, mapped, oneOf, ref } from '../../../engine/spec/types.ts';
import { LOGIN_FIELDS, loginOf, remoteConnection } from '../remote/connection.ts';
import type { Connection, Connector } from '../specs/connector.ts';
import { FTP_ERRORS, FTPS_ERRORS, type FtpSecurity, ftpServers, warnOfActiveMode } from './login.ts';

const encoding = mapped(oneOf(['UTF-8', 'UTF8', 'ISO-8859-1']), (name) =>
  name === 'ISO-8859-1' ? 'latin1' : 'utf8',
);

const FTP_FIELDS = {
  ...LOGIN_FIELDS,
  transferMode: withDefault(dynamic(oneOf(['BINARY', 'ASCII'])), 'BINARY'),
  passive: withDefault(dynamic(flag), 'true'),
  remoteVerificationEnabled: withDefault(dynamic(flag), 'true'),
  controlEncoding: withDefault(dynamic(encoding), 'UTF-8'),
};

function ftpConnection(
  settings: Settings<typeof FTP_FIELDS>,
  context: BuildContext,
  security?: FtpSecurity,
): Connection {
  if (settings.passive.constant !== true) warnOfActiveMode(context);
  return remoteConnection(
    ftpServers(context, security),
    evaluating(settings),
    settings.reconnection,
    (values) => ({
      ...loginOf(values),
      ascii: values.transferMode === 'ASCII',
      encoding: values.controlEncoding,
      trustsDataHost: !values.remoteVerificationEnabled,
    }),
  );
}

const explicitMode = defineElement({
  name: 'ftps:ftps-explicit-mode',
  summary: 'Connects in the clear, and starts TLS before logging in.',
  fields: { protSetting: withDefault(oneOf(['PRIVATE', 'CLEAR']), 'PRIVATE') },
  create({ protSetting }, context) {
    if (protSetting === 'CLEAR') {
      context.warn('ftps-clear', 'Files are always encrypted too. The server has to accept PROT P');
    }
    return false;
  },
});

const implicitMode = defineElement({
  name: 'ftps:ftps-implicit-mode',
  summary: 'Uses TLS from the first byte.',
  fields: {},
  create: () => true,
});

const ftpsMode = defineElement({
  name: 'ftps:ftps-mode',
  summary: 'When TLS starts.',
  fields: { implicit: requiredChild([explicitMode, implicitMode]) },
  create: ({ implicit }) => implicit,
});

export const FTP: Connector = {
  prefix: 'ftp',
  errors: FTP_ERRORS,
  listsPathsFrom: 2,
  connection: defineElement({
    name: 'ftp:connection',
    summary: 'An FTP server.',
    fields: FTP_FIELDS,
    create: (settings, context) => ftpConnection(settings, context),
  }),
};

export const FTPS: Connector = {
  prefix: 'ftps',
  errors: FTPS_ERRORS,
  listsPathsFrom: 2,
  connection: defineElement({
    name: 'ftps:connection',
    summary: 'An FTP server that is reached over TLS.',
    fields: {
      ...FTP_FIELDS,
      tlsContext: optional(ref(TLS_CONTEXT)),
      tls: child(TLS_CONTEXT),
      implicit: child(ftpsMode),
    },
    create: ({ tls, tlsContext, implicit = false, ...settings }, context) =>
      ftpConnection(settings, context, { implicit, tls: tls ?? tlsContext }),
  }),
};

export const FTP_PROXIES: readonly ElementSpec<unknown>[] = ['ftp:proxy', 'ftps:proxy'].map((name) =>
  refusedElement(
    name,
    'FTP cannot go through a proxy. Let this machine reach the server, or use SFTP, which can.',
  ),
);
