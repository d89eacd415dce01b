import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import {
  accountForRoot,
  findProgram,
  freePort,
  HOST,
  runProgram,
  ServerProcess,
  scratchFolder,
} from './process.mjs';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

function program(name) {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const folders = versions.sort((a, b) => b - a).map((version) => join(DEBIAN_VERSIONS, version, 'bin'));
  return findProgram(name, 'postgresql', folders);
}

/**
 * A throwaway PostgreSQL that trusts every user. `settings` are server parameters, such as `{fsync: 'off'}`.
 * `halt('SIGQUIT')` and `restart('SIGQUIT')` stop it as a crash would.
 */
export async function startPostgres(settings = {}) {
  const account = accountForRoot('postgres');
  const folder = scratchFolder('postgres', account);
  const data = join(folder, 'data');
  const port = await freePort();
  const options = { ...account, cwd: folder };
  const login = { host: HOST, port, user: 'postgres', database: 'postgres' };
  const url = `postgres://postgres@${HOST}:${port}/postgres`;

  /** A driver connection of the caller's own, which the caller ends. */
  async function connect() {
    const client = new pg.Client(login).on('error', () => {});
    await client.connect();
    return client;
  }

  /** Runs one statement, or several without parameters, and returns the rows of the last. */
  async function query(sql, values) {
    const client = await connect();
    try {
      return [await client.query(sql, values)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  }

  const initArgs = ['-D', data, '-A', 'trust', '-U', 'postgres', '-E', 'UTF8', '--locale=C', '-N'];
  await runProgram(program('initdb'), initArgs, options);
  const parameters = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const server = new ServerProcess({
    command: program('postgres'),
    args: ['-D', data, '-p', String(port), '-h', HOST, '-k', folder, ...parameters],
    options,
    folder,
    stopSignal: 'SIGINT',
    ready: () => query('SELECT 1'),
  });
  await server.start();
  const jdbcUrl = `jdbc:postgresql://${HOST}:${port}/postgres?user=postgres`;
  return { ...login, url, jdbcUrl, folder, account, connect, query, ...server.controls() };
}
