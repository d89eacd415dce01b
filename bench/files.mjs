// Folder polls and file writes, beside hand-written JavaScript.
import { strictEqual } from 'node:assert';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadApp } from '../dist/index.mjs';
import { muleXml } from '../test/support/mule-xml.mjs';
import { inMemoryFolder, median, report } from './measure.mjs';

const RUNS = 5;
const NEVER =
  '<scheduling-strategy><fixed-frequency startDelay="1" frequency="1" timeUnit="DAYS"/></scheduling-strategy>';

const WATCH = `<flow name="watch">
  <file:listener directory="in" watermarkMode="MODIFIED_TIMESTAMP">${NEVER}</file:listener>
  <set-payload value="seen"/>
</flow>`;

const APPEND = `<flow name="append"><foreach><file:write path="rows.txt" mode="APPEND"/></foreach></flow>`;

export async function run({ folder, quick }) {
  await inMemoryFolder(folder, (scratch) => appendRows(scratch, quick ? 10_000 : 100_000));
  await pollUnchanged(folder, quick ? 10_000 : 100_000);
}

async function appendRows(scratch, count) {
  const rows = Array.from({ length: count }, (_, id) => `${id},customer ${id}\n`);
  const app = await loadApp(writeApp(scratch, APPEND));
  await app.start();
  const hinny = await cpuTime(() => app.trigger('append', { payload: rows }));
  await app.stop();
  const ceiling = await cpuTime(() => {
    for (const row of rows) writeFileSync(join(scratch, 'ceiling.txt'), row, { flag: 'a' });
  });
  strictEqual(readFileSync(join(scratch, 'rows.txt'), 'utf8'), rows.join('').repeat(RUNS));
  report(`Append ${count} rows, one at a time`, { hinny, ceiling, unit: 's CPU' });
}

async function pollUnchanged(folder, count) {
  const watched = join(folder, 'in');
  mkdirSync(watched);
  for (let id = 0; id < count; id++) writeFileSync(join(watched, `order-${id}.json`), '');
  const app = await loadApp(writeApp(folder, WATCH));
  let delivered = 0;
  app.events.on('flow-end', () => delivered++);
  await app.start();
  await app.fire('watch');
  await app.idle();
  const hinny = await cpuTime(() => app.fire('watch'));
  await app.stop();
  strictEqual(delivered, count);
  const ceiling = await cpuTime(() => {
    for (const name of readdirSync(watched)) statSync(`${watched}/${name}`);
  });
  report(`Poll ${count} unchanged files`, { hinny, ceiling, unit: 's CPU', target: 2 });
}

function writeApp(folder, body) {
  const path = join(folder, 'app.xml');
  writeFileSync(path, muleXml(body));
  return path;
}

async function cpuTime(work) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1e6);
  }
  return median(times);
}
