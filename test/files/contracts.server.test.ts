import { afterAll, beforeAll, describe } from 'vitest';
import { startFtp } from '../support/servers/ftp.mjs';
import { startSftp } from '../support/servers/sftp.mjs';
import { crashContract } from './crash-contract.ts';
import { listenerContract } from './listener-contract.ts';
import { operationsContract } from './operations-contract.ts';
import { ftpSite, ftpsSite, sftpSite } from './site.ts';

describe.each([
  ['OpenSSH', startSftp, sftpSite],
  ['ProFTPD', startFtp, ftpSite],
  ['ProFTPD with TLS', () => startFtp({ tls: 'explicit' }), ftpsSite],
  ['ProFTPD without MLST', () => startFtp({ directives: ['FactsAdvertise off'] }), ftpSite],
])('%s', (name, start, siteOn) => {
  let server: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server.stop());

  operationsContract(() => siteOn(server));
  listenerContract(() => siteOn(server));
  if (!name.includes(' with')) crashContract(() => siteOn(server));
});
