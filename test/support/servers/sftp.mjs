import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import {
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
 * A throwaway OpenSSH that serves SFTP to the current user, who logs in with `identityFile`.
 * Sessions start in `root`, but are not confined to it. No file can grow beyond `maxFileBytes`.
 */
export async function startSftp({ maxFileBytes } = {}) {
  const folder = scratchFolder('sftp');
  const root = join(folder, 'files');
  const port = await freePort();
  const keygen = findProgram('ssh-keygen', 'openssh-client');

  async function makeKey(name, type) {
    const path = join(folder, name);
    for (const old of [path, `${path}.pub`]) rmSync(old, { force: true });
    await runProgram(keygen, ['-q', '-t', type, '-N', '', '-f', path]);
    return path;
  }
  const makeHostKeys = () => Promise.all(HOST_KEY_TYPES.map((type) => makeKey(`host-${type}`, type)));

  mkdirSync(root);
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
    args: ['-c', limit, ...withoutPrivileges(), ...sshd, ...settings.flatMap((setting) => ['-o', setting])],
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
    username: userInfo().username,
    identityFile,
    root,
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

/** Makes file permissions bind root too, so that a test can be denied something. */
function withoutPrivileges() {
  if (process.getuid() !== 0) return [];
  mkdirSync('/run/sshd', { recursive: true });
  const dropped = '-dac_override,-dac_read_search';
  return [findProgram('setpriv', 'util-linux'), `--bounding-set=${dropped}`, `--inh-caps=${dropped}`];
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
