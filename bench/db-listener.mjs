// db:listener from PostgreSQL and MariaDB to a trivial flow, and the cost of a poll that finds nothing.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { muleXml } from '../test/support/mule-xml.mjs';
import { startMariadb } from '../test/support/servers/mariadb.mjs';
import { startPostgres } from '../test/support/servers/postgres.mjs';
import { CLI, measureNode, median, report } from './measure.mjs';

const TARGET_ROWS_PER_SECOND = 20_000;
const IDLE_POLLS = 200;

const SERVERS = {
  PostgreSQL: {
    start: startPostgres,
    analyse: 'ANALYZE',
    numbers: (count) => `generate_series(1, ${count}) seq`,
  },
  MariaDB: { start: startMariadb, analyse: 'ANALYZE TABLE', numbers: (count) => `seq_1_to_${count}` },
};

function listenerApp(url, watermarkColumn) {
  return muleXml(`
    <db:config name="db"><db:generic-connection url="${url}"/></db:config>
    <flow name="orders">
      <db:listener config-ref="db" table="orders" watermarkColumn="${watermarkColumn}" idColumn="id">
        <scheduling-strategy><fixed-frequency frequency="1" timeUnit="DAYS"/></scheduling-strategy>
      </db:listener>
      <set-variable variableName="customer" value="#[payload.customer]"/>
    </flow>`);
}

/** Polls after a first one has read the whole table, beside the query that Mule would run. */
async function idlePolls(file, state, server, rows) {
  const { loadApp } = await import('../dist/index.mjs');
  let skipped = 0;
  const clock = {
    now: () => Date.now() + skipped,
    sleep: (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal }).catch(() => {}),
  };
  const app = await loadApp(file, { state, clock });
  let delivered = 0;
  app.events.on('flow-end', () => delivered++);
  const client = await server.connect();
  async function time(work) {
    const times = [];
    for (let poll = 0; poll < IDLE_POLLS; poll++) {
      const started = performance.now();
      await work();
      times.push(performance.now() - started);
    }
    return median(times);
  }
  try {
    await app.start();
    await app.fire('orders');
    const afterBurst = await time(() => app.fire('orders'));
    skipped = 5 * 60_000;
    const hinny = await time(() => app.fire('orders'));
    if (delivered !== rows) throw new Error(`${delivered} rows were delivered, of ${rows}`);
    const ceiling = await time(() => client.query(`SELECT * FROM orders WHERE id > ${rows}`));
    return { hinny, ceiling, note: `${afterBurst.toFixed(1)} ms in the minute after a burst` };
  } finally {
    await Promise.all([app.stop(), client.end()]);
  }
}

export async function run({ folder, quick }) {
  const rows = quick ? 100_000 : 1_000_000;
  const [file, state] = [join(folder, 'app.xml'), join(folder, 'state')];
  const forget = () => rmSync(state, { recursive: true, force: true });
  for (const [name, { start, numbers, analyse }] of Object.entries(SERVERS)) {
    const server = await start();
    try {
      await server.query(`
        CREATE TABLE orders (id INT PRIMARY KEY, customer VARCHAR(30), price DECIMAL(9,2), changed TIMESTAMP(6));
        INSERT INTO orders SELECT seq, CONCAT('customer ', seq), seq / 100.0, NOW() FROM ${numbers(rows)};
        ${analyse} orders`);
      // Every row has the same time, in a column with no index: the worst case for a watermark.
      for (const column of ['changed', 'id']) {
        writeFileSync(file, listenerApp(server.jdbcUrl, column));
        const args = [CLI, 'run', file, '--once', '--state', state];
        const { wall, rss } = await measureNode(args, { runs: 1, before: forget });
        const note = `${Math.round(rows / wall)} rows/s, ${Math.round(rss)} MiB`;
        const figures = { hinny: wall, ceiling: rows / TARGET_ROWS_PER_SECOND, unit: 's', target: 1, note };
        report(`${name} listener by ${column}, at 20,000/s`, figures);
      }
      forget();
      report(`${name} idle poll`, { ...(await idlePolls(file, state, server, rows)), unit: 'ms' });
    } finally {
      await server.stop();
    }
  }
}
