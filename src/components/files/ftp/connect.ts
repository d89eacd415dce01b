import { Client, FTPError } from 'basic-ftp';
import { messageOf } from '../../../engine/mule-error.ts';
import type { Session } from '../remote/remote-file-system.ts';
import { MOST_LISTING_BYTES } from './listing.ts';
import type { FtpLogin, FtpSecurity } from './login.ts';
import type { Peer } from './replies.ts';
import { FtpSession } from './session.ts';

const NOT_LOGGED_IN = 530;

export async function connect(
  login: FtpLogin,
  peer: Peer,
  security: FtpSecurity | undefined,
): Promise<Session> {
  const { host, port, username: user = 'anonymous', password = '' } = login;
  const client = new Client(login.responseTimeout, {
    allowSeparateTransferHost: login.trustsDataHost,
    maxListingBytes: MOST_LISTING_BYTES,
  });
  client.ftp.encoding = login.encoding;
  const tooSlow = (): void =>
    client.ftp.closeWithError(new Error(`no login in ${login.connectionTimeout} ms`));
  const timer = login.connectionTimeout > 0 ? setTimeout(tooSlow, login.connectionTimeout) : undefined;
  try {
    const secure = security ? !security.implicit || 'implicit' : false;
    await client.access({
      host,
      port,
      user,
      password,
      secure,
      secureOptions: { ...security?.tls?.options() },
    });
    client.ftp.socket.setNoDelay(true);
    // The driver lets a refusal pass, and would then wait for TLS on a plain data connection.
    if (security) await client.send('PROT P');
    if (login.encoding !== 'utf8') await client.sendIgnoringError('OPTS UTF8 OFF');
    const hasFacts = (await client.features()).has('MLST');
    const home = (await client.pwd()).replace(/^(?!\/)/, '/');
    return new FtpSession(client, peer, { home, hasFacts, ascii: login.ascii });
  } catch (error) {
    client.close();
    const fault = error instanceof FTPError && error.code === NOT_LOGGED_IN ? 'credentials' : 'connection';
    throw peer.errors.of(fault, `Cannot connect to ${peer.address} as "${user}": ${messageOf(error)}`, error);
  } finally {
    clearTimeout(timer);
  }
}
