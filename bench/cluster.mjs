// State in PostgreSQL: what it costs against SQLite, what more nodes give, and the traffic that a record causes.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { muleXml } from '../test/support/mule-xml.mjs';
import { startPostgres } from '../test/support/servers/postgres.mjs';
import { copy, TABLES, MULE_4 as WORKLOAD_G } from './batch.mjs';
import { CLI, report, startNode } from './measure.mjs';

const SCHEDULER = '<scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>';
const CLOCK_TICKS_PER_SECOND = 100;

const job = (step) =>
  `<batch:job jobName="job"><batch:process-records><batch:step name="step">${step}</batch:step>
  </batch:process-records></batch:job>`;

/** The job starts when a file gives the number of its records. */
const WAITING_JOB = `<flow name="wait">
  <file:listener directory="inbox" autoDelete="true" timeBetweenSizeCheck="1">
    <scheduling-strategy><fixed-frequency frequency="20"/></scheduling-strategy>
  </file:listener>
  <set-payload value="#[output application/java --- 1 to payload]"/>
  ${job('<set-payload value="#[dw::Runtime::wait(payload, 20)]"/>')}
</flow>`;

const RECORDS = `<set-payload value="#[output application/java ---
  (1 to \${count}) map {id: $, customer: 'customer $($)', qty: 3, price: 19.95}]"/>`;
const each = (work, globals = '') => `${globals}<flow name="main">${SCHEDULER}${RECORDS}${work}</flow>`;

/** What is measured, how many times, and the app. */
const TRAFFIC = [
  ['a batch record', 500_000, each(job('<logger level="DEBUG"/>'))],
  [
    'a VM message',
    20_000,
    each(
      job('<vm:publish config-ref="vm" queueName="q"/>'),
      `<vm:config name="vm"><vm:queues><vm:queue queueName="q" queueType="PERSISTENT"/></vm:queues></vm:config>
      <flow name="take"><vm:listener config-ref="vm" queueName="q"/><logger level="DEBUG"/></flow>`,
    ),
  ],
  ['an os:store', 20_000, each(job('<os:store key="#[payload.id as String]"/>'))],
  ['an idempotency check', 10_000, each(job('<idempotent-message-validator idExpression="#[payload.id]"/>'))],
];

export async function run({ folder, quick }) {
  const server = await startPostgres();
  try {
    await compareStores(server, folder, quick);
    const records = quick ? 9000 : 40_000;
    const one = await secondsOnNodes(1, records, server, folder);
    const three = await secondsOnNodes(3, records, server, folder);
    const note = `${(one / three).toFixed(2)} times the rate, on ${records.toLocaleString('en-US')} records`;
    report('20 ms a record: three nodes against one', {
      hinny: three,
      ceiling: one,
      unit: 's',
      target: 0.4,
      note,
    });
    for (const [name, count, xml] of TRAFFIC) {
      await reportTraffic(name, quick ? count / 10 : count, project(folder, name, xml), server);
    }
  } finally {
    await server.stop();
  }
}

function project(folder, name, xml) {
  const home = join(folder, name);
  mkdirSync(join(home, 'src/main/mule'), { recursive: true });
  writeFileSync(join(home, 'src/main/mule/app.xml'), muleXml(xml));
  return home;
}

async function compareStores(server, folder, quick) {
  const rows = quick ? 100_000 : 1_000_000;
  await server.query(`${TABLES}; INSERT INTO source
    SELECT n, 'customer ' || n % 9973, 1 + n % 9, n % 99999 / 100.0 FROM generate_series(1, ${rows}) n`);
  const app = project(folder, 'g', WORKLOAD_G);
  const args = [CLI, 'run', app, '--once', '-D', `url=${server.jdbcUrl}`];
  const runs = quick ? 1 : 3;
  const clean = () => rmSync(join(app, '.hinny'), { recursive: true, force: true });
  const sqlite = await copy(server, args, { runs, clean });
  const postgres = await copy(server, [...args, '--state', server.url], { runs });
  const note = `CPU ${postgres.cpu.toFixed(1)} s against ${sqlite.cpu.toFixed(1)} s, ${Math.round(postgres.rss)} MiB`;
  const times = { hinny: postgres.wall, ceiling: sqlite.wall, unit: 's' };
  report('G: PostgreSQL state against SQLite', { ...times, target: 2, note });
}

/** From the arrival of the file to the end of the job, on nodes that are already running. */
async function secondsOnNodes(count, records, server, folder) {
  const app = project(folder, `nodes-${count}`, WAITING_JOB);
  mkdirSync(join(app, 'inbox'));
  const nodes = Array.from({ length: count }, () =>
    startNode([CLI, 'run', app, '--state', server.url], { stdout: 'pipe' }),
  );
  const printing = ({ child, usage }, text) =>
    new Promise((resolve, reject) => {
      child.stdout.on('data', (data) => data.includes(text) && resolve(String(data)));
      usage.then(() => reject(new Error('A node ended early')), reject);
    });
  try {
    await Promise.all(nodes.map((node) => printing(node, ' Started ')));
    const started = performance.now();
    writeFileSync(join(app, 'inbox/count.json'), String(records));
    const line = await Promise.race(nodes.map((node) => printing(node, 'has finished')));
    if (!line.includes(`Successful: ${records}.`)) throw new Error(line);
    return (performance.now() - started) / 1000;
  } finally {
    for (const { child } of nodes) child.kill();
    await Promise.allSettled(nodes.map(({ usage }) => usage));
  }
}

async function reportTraffic(name, count, app, server) {
  const before = await serverUsage(server);
  const { wall } = await startNode([CLI, 'run', app, '--once', '--state', server.url, '-D', `count=${count}`])
    .usage;
  const after = await serverUsage(server);
  const per = (figure) => Number(((after[figure] - before[figure]) / count).toPrecision(2));
  console.log(
    `State traffic of ${name}:`.padEnd(46) +
      `${per('requests')} requests, ${per('logBytes')} bytes of log, ${per('microseconds')} µs of server CPU; ` +
      `${Math.round(count / wall)} a second on one node`,
  );
}

/** Linux adds the CPU time of each connection's process to the server's once that process has ended. */
async function serverUsage(server) {
  await sleep(500);
  const [{ requests, log }] = await server.query(`SELECT pg_current_wal_insert_lsn() - '0/0' AS log,
    xact_commit AS requests FROM pg_stat_database WHERE datname = current_database()`);
  const pid = Number.parseInt(readFileSync(join(server.folder, 'data/postmaster.pid'), 'utf8'), 10);
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(15, 17).map(Number);
  const microseconds = ((user + system) / CLOCK_TICKS_PER_SECOND) * 1e6;
  return { requests: Number(requests), logBytes: Number(log), microseconds };
}
