import { chmodSync, chownSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { startMariadb } from '../support/servers/mariadb.mjs';
import { startPostgres } from '../support/servers/postgres.mjs';
import { accountForRoot, runProgram, scratchFolder } from '../support/servers/process.mjs';
import { config, operation } from './support.ts';

const folder = scratchFolder('db-tls');
const pem = (name: string) => join(folder, `${name}.pem`);

/** Each is its own authority. The server's names its address, and not `localhost`. */
async function makeCertificate(name: string) {
  await runProgram('openssl', [
    ...['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${name}`],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', pem(`${name}-key`), '-out', pem(name)],
  ]);
}

beforeAll(async () => {
  await Promise.all(['server', 'stranger'].map(makeCertificate));
  const { uid, gid } = accountForRoot('postgres');
  if (uid !== undefined) chownSync(pem('server-key'), uid, gid);
  chmodSync(pem('server-key'), 0o600);
});
afterAll(() => rmSync(folder, { recursive: true }));

describe.each([
  {
    name: 'PostgreSQL',
    start: () => startPostgres({ ssl: 'on', ssl_cert_file: pem('server'), ssl_key_file: pem('server-key') }),
    query: 'SELECT ssl AS encrypted FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
  },
  {
    name: 'MariaDB',
    start: () => startMariadb({ 'ssl-cert': pem('server'), 'ssl-key': pem('server-key') }),
    query:
      "SELECT variable_value <> '' AS encrypted FROM information_schema.session_status WHERE variable_name = 'SSL_CIPHER'",
  },
])('$name', ({ start, query }) => {
  let server: Awaited<ReturnType<typeof start>>;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server?.stop());

  async function isEncrypted(parameters: string, host = server.host) {
    const globals = config(`${server.jdbcUrl.replace(server.host, host)}&${parameters}`);
    const { payload } = await runProcessors(operation('query-single', query), {}, { globals });
    return Boolean(payload.encrypted);
  }

  test('encrypts by default, unless told not to', async () => {
    expect([await isEncrypted(''), await isEncrypted('sslmode=disable')]).toEqual([true, false]);
  });

  test('checks the authority', async () => {
    expect(await isEncrypted(`sslmode=verify-ca&sslrootcert=${pem('server')}`, 'localhost')).toBe(true);
    await expect(isEncrypted(`sslrootcert=${pem('stranger')}`)).rejects.toThrow('self-signed');
    await expect(isEncrypted('sslmode=verify-full')).rejects.toThrow('self-signed');
  });

  test("checks the server's name", async () => {
    const parameters = `sslmode=verify-full&sslrootcert=${pem('server')}`;
    expect(await isEncrypted(parameters)).toBe(true);
    await expect(isEncrypted(parameters, 'localhost')).rejects.toThrow('does not match');
  });
});
