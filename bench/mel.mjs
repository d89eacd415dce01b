// MEL against the same logic written by hand, over rows that are already in memory.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadApp } from '../dist/index.mjs';
import { muleXml } from '../test/support/mule-xml.mjs';
import { median, report } from './measure.mjs';

const TARGET = 5;

/** Each is run on every row, and must give the same result both ways. */
const CASES = [
  [
    'condition',
    "row.status == 'ACTIVE' && row.quantity > 10 && row.note != null",
    (row) => row.status === 'ACTIVE' && row.quantity > 10 && row.note !== null,
  ],
  [
    'text',
    "row.name.toUpperCase() + '-' + row.id + '-' + row.email.substring(0, row.email.indexOf('@'))",
    (row) => `${row.name.toUpperCase()}-${row.id}-${row.email.substring(0, row.email.indexOf('@'))}`,
  ],
  ['arithmetic', '(row.quantity * 3 + row.id) % 7 - 1', (row) => ((row.quantity * 3 + row.id) % 7) - 1],
  [
    'new map',
    "['Id': row.id, 'Name': row.name.trim(), 'Big': row.quantity > 50]",
    (row) => ({ Id: row.id, Name: row.name.trim(), Big: row.quantity > 50 }),
  ],
  [
    'look-up',
    'flowVars.codes.get(row.status) + row.tags.size()',
    (row, { codes }) => codes.get(row.status) + row.tags.length,
  ],
];

function rowsOf(count) {
  return Array.from({ length: count }, (_, id) => ({
    id,
    name: ` Customer ${id}`,
    email: `user${id}@example.org`,
    status: id % 3 ? 'ACTIVE' : 'CLOSED',
    quantity: (id * 7) % 100,
    note: id % 5 ? 'note' : null,
    tags: ['a', 'b'].slice(id % 2),
  }));
}

function flowOf([name, mel], passes) {
  return `<flow name="${name}"><expression-component><![CDATA[
    var start = System.nanoTime(); var results;
    for (pass : ${passes}) { results = []; for (row : payload) results.add(${mel}); }
    flowVars.nanos = System.nanoTime() - start; payload = results;
  ]]></expression-component></flow>`;
}

function byHand(compute, rows, vars, passes) {
  // Compiled afresh for each case, so that the loop is as specialised as one written for it.
  const loop = new Function(
    'rows',
    'vars',
    `const results = []; const compute = ${compute}; for (const row of rows) results.push(compute(row, vars)); return results;`,
  );
  const start = process.hrtime.bigint();
  let results;
  for (let pass = 0; pass < passes; pass++) results = loop(rows, vars);
  return { results, nanos: Number(process.hrtime.bigint() - start) };
}

export async function run({ folder, quick }) {
  const rows = rowsOf(5000);
  const passes = quick ? 50 : 300;
  const codes = { ACTIVE: 1, CLOSED: 2 };
  mkdirSync(folder, { recursive: true });
  const file = join(folder, 'mel.xml');
  writeFileSync(file, muleXml(CASES.map((entry) => flowOf(entry, passes)).join('\n')));
  const app = await loadApp(file);
  await app.start();
  for (const [name, , compute] of CASES) {
    const timings = { hinny: [], ceiling: [] };
    for (let round = 0; round < 5; round++) {
      const result = await app.trigger(name, { payload: rows, vars: { codes } });
      const expected = byHand(compute, rows, { codes: new Map(Object.entries(codes)) }, passes);
      if (JSON.stringify(result.payload) !== JSON.stringify(expected.results))
        throw new Error(`${name}: the results differ`);
      timings.hinny.push(result.vars.nanos);
      timings.ceiling.push(expected.nanos);
    }
    const perRow = (nanos) => median(nanos) / passes / rows.length;
    report(`MEL: ${name}`, {
      hinny: perRow(timings.hinny),
      ceiling: perRow(timings.ceiling),
      unit: 'ns/row',
      target: TARGET,
    });
  }
  await app.stop();
}
