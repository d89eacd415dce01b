// npm run endurance [-- --minutes N]: keeps every kind of source busy, and checks that nothing keeps growing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Pool } from 'undici';
import { CLI, median } from '../../bench/measure.mjs';
import { startSalesforceFake } from '../../examples/support/salesforce-fake/index.mjs';
import { startActiveMq } from '../../test/support/servers/activemq.mjs';
import { startFtp } from '../../test/support/servers/ftp.mjs';
import { startPostgres } from '../../test/support/servers/postgres.mjs';
import { freePort } from '../../test/support/servers/process.mjs';
import { startRabbitMq } from '../../test/support/servers/rabbitmq.mjs';
import { startSftp } from '../../test/support/servers/sftp.mjs';
import { enduranceApp } from './app.mjs';

const ROWS_A_SECOND = 1000;
const REQUESTS_A_SECOND = 50;
/** How far the last quarter of the run may lie above the third, as a ratio and then in the figure's own unit. */
const ALLOWED_GROWTH = {
  'memory, MiB': [1.1, 0],
  handles: [1.1, 3],
  connections: [1.1, 3],
  'state, MiB': [1.1, 1],
};

const seconds =
  60 * Number(parseArgs({ options: { minutes: { type: 'string', default: '20' } } }).values.minutes);
const folder = mkdtempSync(join(tmpdir(), 'hinny-endurance-'));
const state = join(folder, 'state');
const [port, consolePort] = [await freePort(), await freePort()];
const servers = await Promise.all([
  startPostgres(),
  startActiveMq(),
  startRabbitMq(),
  startSftp(),
  startFtp(),
]);
const [database, activemq, rabbitmq, sftp, ftp] = servers;
// A fixed number of connections, so that the load's own do not pass for the app's.
const client = new Pool(`http://127.0.0.1:${port}`, { connections: 8 });
const org = await startSalesforceFake();

function usageOf(pid) {
  const handles = readdirSync(`/proc/${pid}/fd`).map((fd) =>
    statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false }),
  );
  return {
    'memory, MiB': Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024,
    handles: handles.length,
    connections: handles.filter((handle) => handle?.isSocket()).length,
    'state, MiB':
      readdirSync(state).reduce((sum, file) => sum + statSync(join(state, file)).size, 0) / 2 ** 20,
  };
}

async function metric(name) {
  const text = await (await fetch(`http://127.0.0.1:${consolePort}/metrics`)).text();
  const lines = [...text.matchAll(new RegExp(`^${name}\\{.*flow="(\\w+)".*\\} (\\d+)`, 'gm'))];
  return Object.fromEntries(lines.map(([, flow, count]) => [flow, Number(count)]));
}

async function oneSecondOfLoad() {
  const post = async () => (await client.request({ path: '/', method: 'POST', body: 'order' })).body.dump();
  await Promise.all([
    database.query(
      `INSERT INTO events (note) SELECT md5(random()::text) FROM generate_series(1, ${ROWS_A_SECOND})`,
    ),
    ...Array.from({ length: REQUESTS_A_SECOND }, post),
    setTimeout(1000),
  ]);
  org.requests.length = 0;
}

/** Prints the medians of each quarter, and returns what has not levelled off. */
function stillGrowing(samples) {
  const quarter = (index) => samples.slice((index * samples.length) / 4, ((index + 1) * samples.length) / 4);
  console.log('By quarter of the run:');
  return Object.entries(ALLOWED_GROWTH).flatMap(([figure, [ratio, slack]]) => {
    const medians = [0, 1, 2, 3].map((index) => median(quarter(index).map((sample) => sample[figure])));
    console.log(`  ${figure.padEnd(14)}${medians.map((value) => value.toFixed(1).padStart(9)).join('')}`);
    return medians[3] > medians[2] * ratio + slack ? [`${figure} still grows`] : [];
  });
}

async function endure(pid) {
  const samples = [];
  let halfway;
  for (const started = Date.now(); Date.now() - started < seconds * 1000; ) {
    await oneSecondOfLoad();
    samples.push(usageOf(pid));
    if (Date.now() - started > seconds * 500) halfway ??= await metric('hinny_flow_runs_total');
  }
  const [runs, failures] = [await metric('hinny_flow_runs_total'), await metric('hinny_flow_failures_total')];
  console.log(
    `Runs in ${seconds / 60} minutes: ${Object.entries(runs)
      .map((pair) => pair.join(' '))
      .join(', ')}`,
  );
  return [
    ...stillGrowing(samples),
    ...(Object.keys(runs).length === 0 ? ['no flow was counted'] : []),
    ...Object.keys(runs).flatMap((flow) => (runs[flow] > halfway[flow] ? [] : [`${flow} has stalled`])),
    ...Object.keys(failures).flatMap((flow) =>
      failures[flow] > 0 ? [`${flow} failed ${failures[flow]} times`] : [],
    ),
  ];
}

let app;
try {
  await database.query(
    'CREATE TABLE events (id BIGSERIAL PRIMARY KEY, note TEXT); CREATE TABLE copies (id BIGINT, note TEXT)',
  );
  await rabbitmq.withChannel((channel) => channel.assertQueue('work'));
  for (const root of [folder, sftp.root, ftp.root])
    chmodSync(mkdirSync(join(root, 'in'), { recursive: true }), 0o777);
  writeFileSync(
    join(folder, 'app.xml'),
    enduranceApp({ database, activemq, rabbitmq, sftp, ftp, org, folder, port }),
  );
  const args = [
    'run',
    join(folder, 'app.xml'),
    '--state',
    state,
    '--console',
    consolePort,
    '--log-level',
    'warn',
  ];
  app = spawn(process.execPath, [CLI, ...args], { stdio: 'inherit' });
  const isReady = async () =>
    (await fetch(`http://127.0.0.1:${consolePort}/readyz`).catch(() => undefined))?.ok;
  while (app.exitCode === null && !(await isReady())) await setTimeout(100);

  const problems = await endure(app.pid);
  app.kill();
  const [status] = await once(app, 'exit');
  if (status !== 0) problems.push(`the app stopped with status ${status}`);
  console.log(problems.length === 0 ? 'Everything levelled off.' : `FAILED: ${problems.join('; ')}`);
  process.exitCode = problems.length === 0 ? 0 : 1;
} finally {
  app?.kill('SIGKILL');
  await Promise.all([...servers, org].map((server) => server.stop()));
  rmSync(folder, { recursive: true, force: true });
}
