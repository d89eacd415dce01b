// npm run torture:cluster [-- SCENARIO… --short --rounds N]
// Runs an app on three nodes that share PostgreSQL state, and puts them through each mishap while records flow.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { startPostgres } from '../test/support/servers/postgres.mjs';
import { Cluster } from './cluster/cluster.mjs';
import { MISHAPS } from './cluster/mishaps.mjs';
import { sideFlows } from './cluster/side-flows.mjs';
import { Trial } from './cluster/trial.mjs';
import { createTables } from './target.mjs';

const SCENARIOS = ['table', 'mule3', 'files'];
/** The short form waits this long for a silent node, in place of the default. */
const SHORT_TIMEOUT_SECONDS = 3;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { short: { type: 'boolean' }, rounds: { type: 'string' } },
});
const names = positionals.length > 0 ? positionals : SCENARIOS.slice(0, values.short ? 1 : undefined);
const rounds = Number(values.rounds ?? (values.short ? 1 : 2));

async function runScenario(name, database, stateServer) {
  const folder = mkdtempSync(join(tmpdir(), 'hinny-torture-'));
  await createTables(database);
  const scenario = await (await import(`./scenarios/${name}.mjs`)).setUp({ folder, database });
  const [[path, app]] = Object.entries(scenario.files);
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), app);
  const side = await sideFlows(database, path.includes('/app/') ? 3 : 4);
  writeFileSync(join(folder, dirname(path), 'side.xml'), side.xml);

  const timeout = values.short ? SHORT_TIMEOUT_SECONDS : undefined;
  const cluster = new Cluster({ folder, database, stateServer, timeout });
  const trial = new Trial({ cluster, database, scenario, side });
  try {
    await cluster.start();
    for (let round = 0; round < rounds; round++) for (const mishap of MISHAPS) await trial.suffer(mishap);
  } catch (error) {
    trial.problems.push(error.message);
  } finally {
    await cluster.stop();
  }
  const totals = await trial.conclude();
  console.log(`\n${name}: ${totals}`);
  console.table(trial.figures);
  for (const problem of trial.problems) console.log(`FAILED ${name}: ${problem}`);
  if (trial.problems.length === 0) rmSync(folder, { recursive: true });
  else console.log(`Its app and log are in ${folder}`);
  return trial.problems.length === 0;
}

/** The run asks many times a second, so it keeps its connections. */
function pooled(server) {
  const pool = new pg.Pool({ connectionString: server.url, allowExitOnIdle: true }).on('error', () => {});
  return { ...server, query: async (sql) => [await pool.query(sql)].flat().at(-1).rows };
}

const servers = (await Promise.all([startPostgres({ fsync: 'off' }), startPostgres()])).map(pooled);
try {
  for (const name of names) if (!(await runScenario(name, ...servers))) process.exitCode = 1;
} finally {
  await Promise.all(servers.map((server) => server.stop()));
}
