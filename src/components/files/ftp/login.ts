import type { TlsContext } from '../../../engine/settings/tls.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import { FileErrors } from '../engine/errors.ts';
import { type Login, Servers } from '../remote/servers.ts';

export const FTP_ERRORS: FileErrors = new FileErrors('FTP');
export const FTPS_ERRORS: FileErrors = new FileErrors('FTPS');

export interface FtpLogin extends Login {
  /** Whether line ends are converted, as in a transfer of type A. */
  readonly ascii: boolean;
  /** Of file names. */
  readonly encoding: 'utf8' | 'latin1';
  /** Whether data may come from another address than the server's own. */
  readonly trustsDataHost: boolean;
}

export interface FtpSecurity {
  /** Whether TLS starts with the first byte, rather than on request. */
  readonly implicit: boolean;
  readonly tls: TlsContext | undefined;
}

export function ftpServers({ runtime }: BuildContext, security?: FtpSecurity): Servers<FtpLogin> {
  const errors = security ? FTPS_ERRORS : FTP_ERRORS;
  const connect = async (login: FtpLogin, address: string) =>
    (await import('./connect.ts')).connect(login, { address, errors }, security);
  return new Servers({ scheme: security ? 'ftps' : 'ftp', errors, connect }, runtime);
}

export function warnOfActiveMode(context: BuildContext): void {
  context.warn(
    'ftp-active-mode',
    'Active FTP is not supported, so passive mode is used. The server has to allow it',
  );
}
