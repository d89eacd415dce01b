import { posix } from 'node:path';
import type { Runtime } from '../../../engine/runtime.ts';
import type { FileErrors } from '../engine/errors.ts';
import { Volume } from '../engine/volume.ts';
import { Pool } from './pool.ts';
import { RemoteFileSystem, type Session } from './remote-file-system.ts';

const DEFAULT_CONNECTIONS = 5;
const MOST_REMEMBERED_LOGINS = 1000;

export interface Pooling {
  readonly maxActive: number;
  readonly disabled: boolean;
}

/** Everything needed to log in, as plain data. Times are in milliseconds, and 0 is no limit. */
export interface Login {
  readonly host: string;
  readonly port: number;
  readonly username: string | undefined;
  readonly password: string | undefined;
  readonly connectionTimeout: number;
  readonly responseTimeout: number;
  readonly pooling?: Pooling | undefined;
}

export interface Protocol<L extends Login> {
  readonly scheme: string;
  readonly errors: FileErrors;
  /** Loads the driver, and logs in. `address` is for messages. */
  connect(login: L, address: string): Promise<Session>;
}

interface Server {
  readonly pool: Pool<Session>;
  readonly fs: RemoteFileSystem;
  home: Promise<string> | undefined;
}

/** The servers of one configuration: several, if its host or user is an expression. */
export class Servers<L extends Login> {
  private readonly protocol: Protocol<L>;
  private readonly runtime: Runtime;
  private readonly servers = new Map<string, Server>();

  constructor(protocol: Protocol<L>, runtime: Runtime) {
    this.protocol = protocol;
    this.runtime = runtime;
    runtime.onStop(() => {
      for (const { pool } of this.servers.values()) pool.close();
    });
  }

  /** The first call connects, to learn the home folder that relative paths start from. */
  async volume(login: L, workingDir = '.'): Promise<Volume> {
    const server = this.serverFor(login);
    server.home ??= server.fs.home().catch((error) => {
      server.home = undefined;
      throw error;
    });
    return this.volumeAt(server.fs, await server.home, workingDir);
  }

  private volumeAt(fs: RemoteFileSystem, home: string, written: string): Volume {
    function resolveFrom(base: string, path: string): string {
      const withSlashes = path.replaceAll('\\', '/');
      return posix.resolve(
        base,
        withSlashes.replace(/^\/?~(?=\/|$)/, () => home),
      );
    }
    const workingDir = resolveFrom(home, written);
    return new Volume({
      fs,
      runtime: this.runtime,
      workingDir,
      resolve: (path) => resolveFrom(workingDir, path),
    });
  }

  private serverFor(login: L): Server {
    const key = JSON.stringify(login);
    const server = this.servers.get(key) ?? this.newServer(login);
    // Setting it again keeps the map in the order of last use.
    this.servers.delete(key);
    this.servers.set(key, server);
    if (this.servers.size > MOST_REMEMBERED_LOGINS) {
      const [oldestKey, oldest] = this.servers.entries().next().value!;
      oldest.pool.close();
      this.servers.delete(oldestKey);
    }
    return server;
  }

  private newServer(login: L): Server {
    const { scheme, errors, connect } = this.protocol;
    const address = `${scheme}://${login.host}:${login.port}`;
    const { maxActive = 0, disabled = false } = login.pooling ?? {};
    const pool = new Pool(
      () => connect(login, address),
      maxActive > 0 ? maxActive : DEFAULT_CONNECTIONS,
      !disabled,
    );
    return { pool, fs: new RemoteFileSystem(address, errors, pool), home: undefined };
  }
}
