// npm run bench [-- NAME… --quick]: runs the benchmarks in this folder, each beside its ceiling.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' } },
});
const available = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.mjs') && !['run.mjs', 'measure.mjs'].includes(file))
  .map((file) => file.slice(0, -'.mjs'.length));

console.log(`${''.padEnd(46)}${'Hinny'.padStart(14)}${'ceiling'.padStart(14)}${'ratio'.padStart(9)}`);
for (const name of positionals.length > 0 ? positionals : available) {
  if (!available.includes(name))
    throw new Error(`No benchmark "${name}". There are: ${available.join(', ')}`);
  const folder = mkdtempSync(join(tmpdir(), 'hinny-bench-'));
  try {
    const { run } = await import(`./${name}.mjs`);
    await run({ folder, quick: values.quick ?? false });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
