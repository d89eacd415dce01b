import type { BuildContext } from '../../../engine/spec/context.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { integerFrom, oneOf, secret, text } from '../../../engine/spec/types.ts';
import { FileErrors } from '../engine/errors.ts';
import { type Login, Servers } from '../remote/servers.ts';

export const SFTP_ERRORS: FileErrors = new FileErrors('SFTP');

export type AuthenticationMethod = 'publickey' | 'password' | 'keyboard-interactive' | 'gssapi-with-mic';

export interface ProxySettings {
  readonly protocol: 'HTTP' | 'SOCKS4' | 'SOCKS5';
  readonly host: string;
  readonly port: number;
  readonly username: string | undefined;
  readonly password: string | undefined;
}

/** Files are named by their place on the class path or the disk, and read at each login. */
export interface SftpLogin extends Login {
  readonly identityFile: string | undefined;
  readonly passphrase: string | undefined;
  readonly knownHostsFile: string | undefined;
  readonly sshConfigOverride?: string | undefined;
  /** If there are any, only these are tried, in this order. */
  readonly methods: readonly AuthenticationMethod[] | undefined;
  readonly proxy: ProxySettings | undefined;
}

export function sftpServers(context: BuildContext): Servers<SftpLogin> {
  const connect = async (login: SftpLogin, address: string) =>
    (await import('./connect.ts')).connect(login, address, context);
  return new Servers({ scheme: 'sftp', errors: SFTP_ERRORS, connect }, context.runtime);
}

export function defineProxy(name: string): ElementSpec<ProxySettings> {
  return defineElement({
    name,
    summary: 'A proxy between the app and an SFTP server.',
    fields: {
      protocol: withDefault(oneOf(['HTTP', 'SOCKS4', 'SOCKS5']), 'HTTP'),
      host: required(text),
      port: required(integerFrom(1)),
      username: optional(text),
      password: optional(secret),
    },
    create: (settings) => settings,
  });
}
