import { userInfo } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { findProgram, freePort, HOST, runProgram, ServerProcess, scratchFolder } from './process.mjs';

/**
 * A throwaway MariaDB with an empty database `test`, and `root` without a password. `settings` are server
 * options, such as `{'max-allowed-packet': '1M'}`. `halt('SIGKILL')` and `restart('SIGKILL')` crash it.
 */
export async function startMariadb(settings = {}) {
  const folder = scratchFolder('mariadb');
  const port = await freePort();
  const login = { host: HOST, port, user: 'root', password: '', database: 'test' };
  const common = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    `--user=${userInfo().username}`,
    `--tmpdir=${folder}`,
  ];

  /** A driver connection of the caller's own, which the caller ends. Big numbers and times come as text. */
  async function connect(options = {}) {
    const exact = { supportBigNumbers: true, dateStrings: true };
    const connection = await mysql.createConnection({
      ...login,
      ...exact,
      multipleStatements: true,
      ...options,
    });
    return connection.on('error', () => {});
  }

  /** Runs statements, and returns what the driver gives: for a single query, its rows. */
  async function query(sql, values, options) {
    const connection = await connect(options);
    try {
      return (await connection.query(sql, values))[0];
    } finally {
      await connection.end();
    }
  }

  const installer = findProgram('mariadb-install-db', 'mariadb-server');
  await runProgram(installer, [...common, '--auth-root-authentication-method=normal', '--skip-test-db']);
  const server = new ServerProcess({
    command: findProgram('mariadbd', 'mariadb-server'),
    args: [
      ...common,
      `--bind-address=${HOST}`,
      `--port=${port}`,
      `--socket=${join(folder, 'socket')}`,
      '--character-set-server=utf8mb4',
      ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`),
    ],
    folder,
    ready: () => query('CREATE DATABASE IF NOT EXISTS test', [], { database: undefined }),
  });
  await server.start();
  const jdbcUrl = `jdbc:mysql://${HOST}:${port}/test?user=root`;
  return { ...login, jdbcUrl, folder, connect, query, ...server.controls() };
}
