// npm run torture [-- SCENARIO… --short --kills N --seed N --break-durability]
// Feeds numbered records to an app while killing it, restarting its database and filling its state disk.
// Then counts what arrived. See docs/batch.md for what a scenario is.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startPostgres } from '../test/support/servers/postgres.mjs';
import { check } from './check.mjs';
import { Ordeal } from './ordeal.mjs';
import { createTables } from './target.mjs';

const FULL_KILLS = 200;
const SHORT_KILLS = 12;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    short: { type: 'boolean' },
    kills: { type: 'string' },
    seed: { type: 'string', default: '1' },
    'break-durability': { type: 'boolean', default: false },
  },
});
const available = readdirSync(join(import.meta.dirname, 'scenarios')).map((file) => file.replace('.mjs', ''));
const names = positionals.length > 0 ? positionals : available;
const unknown = names.find((name) => !available.includes(name));
if (unknown) throw new Error(`No scenario "${unknown}". There are: ${available.join(', ')}`);
const kills = Math.ceil(Number(values.kills ?? (values.short ? SHORT_KILLS : FULL_KILLS)) / names.length);

async function runScenario(name, database) {
  const folder = mkdtempSync(join(tmpdir(), 'hinny-torture-'));
  await createTables(database);
  const { setUp } = await import(`./scenarios/${name}.mjs`);
  const scenario = await setUp({ folder, database });
  const seed = `${values.seed} ${name}`;
  const ordeal = new Ordeal({
    scenario,
    folder,
    database,
    seed,
    breakDurability: values['break-durability'],
  });
  try {
    await ordeal.run(kills);
  } finally {
    await scenario.stop?.();
  }
  const { figures, problems } = await check(ordeal);
  if (problems.length === 0) rmSync(folder, { recursive: true });
  for (const problem of problems) console.log(`FAILED ${name}: ${problem}`);
  if (problems.length > 0) console.log(`Its app, state and log are in ${folder}`);
  return { ...figures, ok: problems.length === 0 };
}

const database = await startPostgres();
try {
  const results = {};
  for (const name of names) results[name] = await runScenario(name, database);
  const rows = Object.keys(results[names[0]]).map((figure) => [
    figure,
    Object.fromEntries(names.map((name) => [name, results[name][figure]])),
  ]);
  console.table(Object.fromEntries(rows));
  process.exitCode = names.every((name) => results[name].ok) ? 0 : 1;
} finally {
  await database.stop();
}
