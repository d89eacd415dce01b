// Feeds a cluster through its mishaps, and judges it by what arrives.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkCounts } from '../check.mjs';
import { CRON_SECONDS } from './side-flows.mjs';

const TAKE_OVER_SECONDS = 15;
const GIVE_UP_MS = 60_000;
const FEED_EVERY_MS = 300;
const MOST_RECORDS_PER_FEED = 300;
const MOST_BURSTS = 30;
const BURST_MS = 2000;

export class Trial {
  figures = [];
  problems = [];
  #isBurstDue = false;
  #fed = { records: 0, messages: 0 };

  constructor(settings) {
    Object.assign(this, settings);
  }

  async suffer({ name, strike, heal, interrupts }) {
    const { cluster, scenario, side } = this;
    const before = await this.#repeats();
    let isFeeding = true;
    const feeding = (async () => {
      while (isFeeding) await Promise.all([this.#feed(), sleep(FEED_EVERY_MS)]);
    })();
    let seconds;
    try {
      const victim = await this.#busyLeader();
      cluster.log(`=== ${name}\n`);
      await strike(cluster, victim);
      const struckAt = performance.now();
      // What is fed from here on can only be taken up by a successor.
      await sleep(2 * FEED_EVERY_MS);
      await this.#arrivalOf({ ...this.#fed }, name);
      seconds = Number(((performance.now() - struckAt) / 1000).toFixed(1));
      await heal?.(cluster, victim);
      await until(async () => (await cluster.members()).length === 3, `A node is missing after ${name}`);
    } finally {
      isFeeding = false;
      await feeding;
    }
    await this.#arrivalOf(this.#fed, name);
    await until(() => this.#isEveryJobComplete(), `A job did not complete after ${name}`);

    const after = await this.#repeats();
    const figures = { mishap: name, 'caught up in (s)': seconds };
    if (seconds > TAKE_OVER_SECONDS) this.problems.push(`the take-over after ${name} took ${seconds} s`);
    const inFlight = { records: scenario.inFlight, messages: side.inFlight, completions: 1 };
    for (const [kind, most] of Object.entries(inFlight)) {
      const repeats = after[kind] - before[kind];
      figures[`repeated ${kind}`] = repeats;
      if (repeats > most * interrupts) this.problems.push(`${repeats} ${kind} were repeated after ${name}`);
    }
    this.figures.push(figures);
  }

  /** Makes the checks of the whole run, and returns its totals as text. */
  async conclude() {
    const { database, cluster, problems } = this;
    const lost = await this.#missing(this.#fed);
    if (lost > 0) problems.push(`${lost} records and messages were lost`);
    problems.push(...(await checkCounts({ database, hinny: (...command) => cluster.hinny(...command) })));
    const [{ daily, cron, slots, lives }] = await database.query(`SELECT
      (SELECT count(*) FROM ticks WHERE flow = 'daily')::int AS daily,
      (SELECT count(DISTINCT life) FROM target)::int AS lives,
      count(*)::int AS cron, count(DISTINCT floor(at / ${CRON_SECONDS}))::int AS slots
      FROM ticks WHERE flow = 'cron'`);
    const twice = Math.max(daily - 1, 0) + cron - slots;
    if (twice > 0) problems.push(`${twice} ticks fired twice`);
    if (daily === 0 || cron === 0) problems.push('a schedule never fired');
    if (lives < 3) problems.push(`only ${lives} processes had a share of the batch work`);
    const { records, messages } = this.#fed;
    return `${records} records, ${messages} messages, ${lost} lost; ${daily + cron} ticks, ${twice} fired twice`;
  }

  /** Feeds bursts until the node is caught at work: one at a time, so that no backlog builds up. */
  async #busyLeader() {
    for (let burst = 0; burst < MOST_BURSTS; burst++) {
      await this.#arrivalOf({ ...this.#fed }, 'a burst');
      this.#isBurstDue = true;
      for (const end = Date.now() + BURST_MS; Date.now() < end; await sleep(20)) {
        const leader = (await this.cluster.members()).find(({ leads, works }) => leads && works);
        if (leader && !this.#isBurstDue) return leader.node;
      }
    }
    throw new Error('The leader never had work in hand');
  }

  async #feed() {
    const feeds = [
      ['records', this.scenario, this.#isBurstDue ? this.scenario.mostPerFeed : MOST_RECORDS_PER_FEED],
      ['messages', this.side, this.side.mostPerFeed],
    ];
    this.#isBurstDue = false;
    for (const [kind, source, most] of feeds) {
      const count = Math.ceil(Math.random() * most);
      await source.feed(this.#fed[kind] + 1, this.#fed[kind] + count);
      this.#fed[kind] += count;
    }
  }

  #arrivalOf(fed, mishap) {
    return until(async () => (await this.#missing(fed)) === 0, `Work was not taken over after ${mishap}`);
  }

  async #missing({ records, messages }) {
    const [{ arrived }] = await this.database.query(`SELECT
      (SELECT count(*) FROM (SELECT n FROM target UNION SELECT n FROM rejects) every WHERE n <= ${records})
      + (SELECT count(DISTINCT n) FROM messages WHERE n <= ${messages}) AS arrived`);
    return records + messages - Number(arrived);
  }

  async #isEveryJobComplete() {
    const sql = 'SELECT instance FROM target EXCEPT SELECT instance FROM results';
    return (await this.database.query(sql)).length === 0;
  }

  async #repeats() {
    const extra = (table, column) => `(SELECT count(*) - count(DISTINCT ${column}) FROM ${table})::int`;
    const [repeats] = await this.database.query(`SELECT ${extra('target', 'n')} AS records,
      ${extra('messages', 'n')} AS messages, ${extra('results', 'instance')} AS completions`);
    return repeats;
  }
}

async function until(holds, complaint) {
  const deadline = Date.now() + GIVE_UP_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(complaint);
    await sleep(250);
  }
}
