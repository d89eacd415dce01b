// What the throwaway servers share: a free loopback port, a scratch folder and a supervised process.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const HOST = '127.0.0.1';

const START_TIMEOUT_MS = 150_000;
const KEPT_OUTPUT_CHARACTERS = 8000;

const running = new Set();
process.on('exit', () => {
  for (const server of running) server.signal(server.stopSignal);
});

export async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Resolves once a connection to the port is accepted, and rejects if it is refused. */
export async function portIsOpen(port) {
  const socket = connect(port, HOST);
  await once(socket, 'connect');
  socket.destroy();
}

/** `{uid, gid}` of a system account, for servers that refuse to run as root. Empty for anyone else. */
export function accountForRoot(name) {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, name]));
  return { uid: id('-u'), gid: id('-g') };
}

export function scratchFolder(name, account = {}) {
  const folder = mkdtempSync(join(tmpdir(), `hinny-${name}-`));
  chmodSync(folder, 0o755);
  if (account.uid !== undefined) chownSync(folder, account.uid, account.gid);
  return folder;
}

/** The path of a program on the PATH or in one of `folders`. A missing one names the package to install. */
export function findProgram(name, debianPackage, folders = []) {
  const places = [...folders, ...process.env.PATH.split(delimiter), '/usr/sbin'];
  const path = places.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} was not found: install ${debianPackage}`);
  return path;
}

/** Runs a program to its end. */
export const runProgram = promisify(execFile);

/**
 * A server in the foreground. Settings: `command`, `args`, `options` for `spawn`, `ready` (rejects until the
 * server answers), `stopSignal`, and a `folder` that `stop` removes.
 */
export class ServerProcess {
  #settings;
  #child;
  #ended;
  /** The end of what it has printed. */
  output = '';

  constructor(settings) {
    this.#settings = settings;
    this.stopSignal = settings.stopSignal ?? 'SIGTERM';
  }

  get pid() {
    return this.#child?.pid;
  }

  async start() {
    if (running.has(this)) return;
    const { command, args, options } = this.#settings;
    this.#child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    running.add(this);
    this.#ended = once(this.#child, 'exit')
      .catch((error) => this.#record(error.message))
      .finally(() => running.delete(this));
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream.on('data', (text) => this.#record(text));
    }
    await this.#untilReady();
  }

  signal(name) {
    if (running.has(this)) this.#child.kill(name);
  }

  /** Ends the process and keeps its data, so that `start` brings it back on the same port. */
  async halt(signal = this.stopSignal) {
    this.signal(signal);
    await this.#ended;
  }

  async restart(signal) {
    await this.halt(signal);
    await this.start();
  }

  /** Ends the process and removes its data. */
  async stop() {
    await this.halt();
    if (this.#settings.folder) rmSync(this.#settings.folder, { recursive: true, force: true });
  }

  /** The methods that every server's handle has, to spread into it. */
  controls() {
    return {
      start: () => this.start(),
      halt: (signal) => this.halt(signal),
      restart: (signal) => this.restart(signal),
      stop: () => this.stop(),
    };
  }

  #record(text) {
    this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARACTERS);
  }

  async #untilReady() {
    const deadline = Date.now() + START_TIMEOUT_MS;
    for (;;) {
      try {
        return await this.#settings.ready();
      } catch (cause) {
        if (!running.has(this) || Date.now() > deadline) {
          await this.stop();
          throw new Error(`${this.#settings.command} did not start:\n${this.output}`, { cause });
        }
        await sleep(100);
      }
    }
  }
}
