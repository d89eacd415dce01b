// Runs one scenario's app again and again. Each process is a "life", which ends in a kill or a SIGTERM.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const CLI = join(import.meta.dirname, '../dist/cli.js');
const LONGEST_LIFE_MS = 900;
const FEED_EVERY_MS = 300;
const FULL_DISK_MS = 500;

/** The lives come in rounds of this pattern, so that even a short run has some of each kind. */
const ROUND = [
  { end: 'SIGKILL' },
  { end: 'SIGTERM' },
  { end: 'SIGKILL', mishap: 'database restart' },
  { end: 'SIGTERM', mishap: 'full disk' },
  { end: 'SIGKILL' },
  { end: 'SIGKILL', mishap: 'killed on a full disk' },
  { end: 'SIGKILL' },
  { end: 'SIGTERM' },
  { end: 'SIGKILL' },
  { end: 'SIGKILL' },
  { end: 'SIGKILL' },
];

export class Ordeal {
  /** By number: how each ended, what befell it, and whether records were on their way at the time. */
  lives = [];
  /** The records are numbered from 1 up to this. */
  fed = 0;
  #draws = 0;

  constructor(settings) {
    Object.assign(this, settings);
    for (const [path, text] of Object.entries(this.scenario.files)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.folder, path), text);
    }
  }

  async run(kills) {
    while (this.lives.filter(({ end }) => end === 'SIGKILL').length < kills) {
      await this.#live(ROUND[this.lives.length % ROUND.length]);
    }
    // An on-complete phase that met a database restart waits to be resumed, as it would for an operator.
    this.hinny('batch', 'resume');
    const last = this.#start(['--once']);
    await last.exited;
    this.lives.push({ end: 'finished' });
  }

  /** Runs a command on the app's state, and returns its JSON. */
  hinny(...command) {
    const args = [CLI, ...command, this.folder, '--json'];
    return JSON.parse(execFileSync(process.execPath, args, { maxBuffer: 1 << 28 }));
  }

  async #live({ end, mishap }) {
    await this.#feed();
    const forgetWrites = this.breakDurability && end === 'SIGKILL' ? this.#saveState() : undefined;
    const app = this.#start([]);
    try {
      // Some kills come while the app is still starting and recovering.
      const isEarly = end === 'SIGKILL' && !mishap && this.#random() < 0.1;
      if (isEarly) await sleep(this.#random() * LONGEST_LIFE_MS);
      else await app.started.then(() => this.#work());
      if (mishap) await this.#suffer(mishap, app.child);
    } finally {
      app.child.kill(end);
    }
    const [status, signal] = await app.exited;
    const [{ arrived }] = await this.database.query(
      'SELECT (SELECT count(DISTINCT n) FROM target) + (SELECT count(DISTINCT n) FROM rejects) AS arrived',
    );
    const endedAsTold = end === 'SIGKILL' ? signal === end : status === 0;
    this.lives.push({ end, mishap, endedAsTold, wasBusy: arrived < this.fed });
    forgetWrites?.();
  }

  /**
   * Returns a function that puts the state back, as a disk that only pretends to sync would in a crash.
   * Removing SQLite's log instead would now and then cut a checkpoint short, and leave no state to check.
   */
  #saveState() {
    const [state, copy] = [join(this.folder, '.hinny'), join(this.folder, 'saved-state')];
    if (existsSync(state)) cpSync(state, copy, { recursive: true });
    return () => {
      rmSync(state, { recursive: true, force: true });
      if (existsSync(copy)) renameSync(copy, state);
    };
  }

  async #suffer(mishap, child) {
    await this.#feed();
    if (mishap === 'database restart') {
      await (this.scenario.crashServer?.() ?? this.database.restart('SIGQUIT'));
    } else {
      // With a size limit of zero, every write to a file fails, as on a full disk, and no root is needed.
      const limitFiles = (size) => execFileSync('prlimit', [`--pid=${child.pid}`, `--fsize=${size}:`]);
      limitFiles(0);
      await sleep(FULL_DISK_MS);
      if (mishap === 'killed on a full disk') return;
      limitFiles('unlimited');
    }
    await this.#work();
  }

  async #work() {
    let left = this.#random() * LONGEST_LIFE_MS;
    for (; left > FEED_EVERY_MS; left -= FEED_EVERY_MS)
      await Promise.all([this.#feed(), sleep(FEED_EVERY_MS)]);
    await sleep(left);
  }

  async #feed() {
    const count = Math.ceil(this.#random() * this.scenario.mostPerFeed);
    await this.scenario.feed(this.fed + 1, this.fed + count);
    this.fed += count;
  }

  #start(options) {
    const life = this.lives.length;
    const properties = ['-D', `life=${life}`, '-D', `url=${this.database.jdbcUrl}`];
    const child = spawn(process.execPath, [CLI, 'run', this.folder, ...properties, ...options]);
    const exited = once(child, 'close');
    const log = join(this.folder, 'lives.log');
    appendFileSync(log, `=== life ${life}\n`);
    const started = new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (text) => {
          appendFileSync(log, text);
          if (text.includes(' Started ')) resolve();
        });
      }
      exited.then(() => reject(new Error(`The app did not start: see ${log}`)));
    });
    // Not every life is waited for.
    started.catch(() => {});
    return { child, started, exited };
  }

  /** From 0 up to 1, decided by the seed. */
  #random() {
    return (
      createHash('sha256')
        .update(`${this.seed} ${this.#draws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }
}
