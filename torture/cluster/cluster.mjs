// Three processes of one app. Each reaches the state database through a relay of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { startRelay } from '../../test/support/servers/relay.mjs';

const CLI = join(import.meta.dirname, '../../dist/cli.js');
const SIZE = 3;

export class Cluster {
  nodes = [];
  #lives = 0;

  constructor(settings) {
    Object.assign(this, settings);
  }

  start() {
    return Promise.all(Array.from({ length: SIZE }, () => this.add()));
  }

  async add() {
    const life = this.#lives++;
    const { url, port } = this.stateServer;
    const relay = await startRelay(port);
    const state = url.replace(port, relay.port) + (this.timeout ? `?timeout=${this.timeout}` : '');
    const properties = ['-D', `life=${life}`, '-D', `url=${this.database.jdbcUrl}`];
    const child = spawn(process.execPath, [CLI, 'run', this.folder, '--state', state, ...properties]);
    const node = { child, relay, exited: once(child, 'close') };
    this.nodes.push(node);
    await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (text) => {
          this.log(`${life}: ${text}`);
          if (text.includes(' Started ')) resolve();
        });
      }
      node.exited.then(() => reject(new Error(`Node ${life} did not start`)));
    });
  }

  /** Resolves to the exit status. */
  async remove(node, signal) {
    node.child.kill(signal);
    const [status] = await node.exited;
    node.relay.stop();
    this.nodes = this.nodes.filter((other) => other !== node);
    return status;
  }

  stop() {
    return Promise.all(this.nodes.map((node) => this.remove(node, 'SIGKILL')));
  }

  /** The nodes that the state database knows: whether each runs the job's source, and has blocks in hand. */
  async members() {
    const schema = `"hinny_${basename(this.folder)}"`;
    const rows = await this.stateServer.query(`
      SELECT pid,
        EXISTS (SELECT FROM ${schema}.leases WHERE session = sessions.id AND name LIKE 'flow/%'
          AND name NOT LIKE 'flow/side-%') AS leads,
        EXISTS (SELECT FROM ${schema}.queue_items WHERE session = sessions.id AND queue LIKE 'batch/%') AS works
      FROM ${schema}.sessions WHERE runs`);
    const members = rows.map((row) => ({
      ...row,
      node: this.nodes.find(({ child }) => child.pid === row.pid),
    }));
    return members.filter(({ node }) => node);
  }

  /** Runs a command on the app's state, and returns its JSON. */
  hinny(...command) {
    const args = [CLI, ...command, this.folder, '--state', this.stateServer.url, '--json'];
    return JSON.parse(execFileSync(process.execPath, args, { maxBuffer: 1 << 28 }));
  }

  log(text) {
    appendFileSync(join(this.folder, 'nodes.log'), text);
  }
}
