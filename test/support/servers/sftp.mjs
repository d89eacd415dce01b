import { chownSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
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

const HOST_KEY_TYPES = ['ed25519', 'ecdsa'];

/**
 * A throwaway OpenSSH that serves SFTP to one unprivileged user, who logs in with `identityFile`.
 * Sessions start in `root`, but are not confined to it. No file can grow beyond `maxFileBytes`.
 */
export async function startSftp({ maxFileBytes } = {}) {
  const account = accountForRoot('nobody');
  const folder = scratchFolder('sftp', account);
  const root = join(folder, 'files');
  const port = await freePort();
  const options = { ...account, cwd: folder };
  const keygen = findProgram('ssh-keygen', 'openssh-client');

  async function makeKey(name, type) {
    const path = join(folder, name);
    for (const old of [path, `${path}.pub`]) rmSync(old, { force: true });
    await runProgram(keygen, ['-q', '-t', type, '-N', '', '-f', path], options);
    return path;
  }
  const makeHostKeys = () => Promise.all(HOST_KEY_TYPES.map((type) => makeKey(`host-${type}`, type)));

  mkdirSync(root);
  if (account.uid !== undefined) chownSync(root, account.uid, account.gid);
  const identityFile = await makeKey('id', 'ed25519');
  const settings = [
    ...(await makeHostKeys()).map((path) => `HostKey=${path}`),
    `ListenAddress=${HOST}:${port}`,
    `AuthorizedKeysFile=${identityFile}.pub`,
    'PidFile=none',
    'StrictModes=no',
    'UsePAM=no',
    'PasswordAuthentication=no',
    'DisableForwarding=yes',
    'Subsystem=sftp internal-sftp',
    `ForceCommand=internal-sftp -d ${root}`,
  ];
  const limit = `trap '' XFSZ; ulimit -f ${maxFileBytes ? maxFileBytes / 512 : 'unlimited'}; exec "$0" "$@"`;
  const sshd = [findProgram('sshd', 'openssh-server'), '-D', '-e', '-f', '/dev/null'];
  const server = new ServerProcess({
    command: '/bin/sh',
    args: ['-c', limit, ...sshd, ...settings.flatMap((setting) => ['-o', setting])],
    options,
    folder,
    ready: () => portIsOpen(port),
  });
  await server.start();

  /** Each session is a process of its own, which would outlive the server. */
  function dropSessions() {
    for (const pid of descendantsOf(server.pid)) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It ended with its parent.
      }
    }
  }

  return {
    ...server.controls(),
    host: HOST,
    port,
    username: account.uid === undefined ? userInfo().username : 'nobody',
    identityFile,
    root,
    account,
    dropSessions,
    halt() {
      dropSessions();
      return server.halt();
    },
    hostKey: (type) => readFileSync(join(folder, `host-${type}.pub`), 'utf8').trim(),
    /** Takes effect at the next login. */
    changeHostKeys: makeHostKeys,
  };
}

function descendantsOf(ancestor) {
  const children = readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && parentOf(pid) === ancestor);
  return children.map(Number).flatMap((pid) => [pid, ...descendantsOf(pid)]);
}

function parentOf(pid) {
  try {
    return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  } catch {
    return undefined;
  }
}
