import { chownSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  accountForRoot,
  findProgram,
  freePort,
  HOST,
  portIsOpen,
  runProgram,
  ServerProcess,
  scratchFolder,
} from './process.mjs';

const LOGIN = { username: 'test', password: 'ftp-s3cret' };

/**
 * A throwaway ProFTPD with one user, confined to `root` if this process may confine it. `tls` is `explicit` or
 * `implicit`, and then clients have to trust `certificate`. `directives` are more lines of configuration.
 */
export async function startFtp({ tls, directives = [] } = {}) {
  const account = accountForRoot('nobody');
  const { uid = process.getuid(), gid = process.getgid() } = account;
  const folder = scratchFolder('ftp');
  const [root, users, key, certificate, config] = ['files', 'users', 'key.pem', 'cert.pem', 'ftp.conf'].map(
    (name) => join(folder, name),
  );
  const port = await freePort();
  const openssl = (...args) => runProgram(findProgram('openssl', 'openssl'), args);

  mkdirSync(root);
  chownSync(root, uid, gid);
  const hash = (await openssl('passwd', '-1', LOGIN.password)).stdout.trim();
  writeFileSync(users, `${LOGIN.username}:${hash}:${uid}:${gid}::${root}:/bin/sh\n`, { mode: 0o600 });
  if (tls) {
    const subject = ['-subj', '/CN=localhost', '-addext', `subjectAltName=IP:${HOST}`];
    await openssl(
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      ...subject,
      '-keyout',
      key,
      '-out',
      certificate,
    );
  }
  const tlsDirectives = [
    'LoadModule mod_tls.c',
    'TLSEngine on',
    'TLSRequired on',
    `TLSRSACertificateFile ${certificate}`,
    `TLSRSACertificateKeyFile ${key}`,
    ...(tls === 'implicit' ? ['TLSOptions UseImplicitSSL'] : []),
  ];
  const lines = [
    ...(tls ? tlsDirectives : []),
    `DefaultAddress ${HOST}`,
    'SocketBindTight on',
    `Port ${port}`,
    'UseIPv6 off',
    'UseReverseDNS off',
    `PidFile ${join(folder, 'pid')}`,
    `ScoreboardFile ${join(folder, 'scoreboard')}`,
    'WtmpLog off',
    'DelayTable none',
    'AuthOrder mod_auth_file.c',
    `AuthUserFile ${users}`,
    'AllowOverwrite on',
    'AllowStoreRestart on',
    ...(account.uid === undefined ? [] : ['DefaultRoot ~']),
    ...directives,
  ];
  writeFileSync(config, `${lines.join('\n')}\n`);
  const server = new ServerProcess({
    command: findProgram('proftpd', 'proftpd-core and proftpd-mod-crypto'),
    args: ['-n', '-c', config],
    folder,
    ready: () => portIsOpen(port),
  });
  await server.start();
  const home = account.uid === undefined ? root : '/';
  return { ...server.controls(), ...LOGIN, host: HOST, port, root, home, account, certificate };
}
