// Folder polls and file writes, beside hand-written JavaScript.
import { deepStrictEqual, strictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { loadApp } from '../dist/index.js';
import { muleXml } from '../test/support/mule-xml.mjs';
import { BASELINES, CLI, measureNode, median, report, startNode } from './measure.mjs';
import { functionNode, hasNodeRed, startNodeRed } from './support/node-red.mjs';

const RUNS = 5;
const NO_FILE_SYNC = `data:text/javascript,import fs from 'node:fs'; fs.fsync = (_, done) => done(null);`;
const MEMORY_DISK = '/dev/shm';
const NEVER =
  '<scheduling-strategy><fixed-frequency startDelay="1" frequency="1" timeUnit="DAYS"/></scheduling-strategy>';

const MAP_FILES = `<flow name="map">
  <file:listener directory="in" watermarkMode="MODIFIED_TIMESTAMP">${NEVER}</file:listener>
  <file:write path="#['out/' ++ attributes.fileName]"><file:content>#[output json indent=false --- {
    id: payload.id, name: payload.customer, email: payload.email, country: payload.country,
    total: payload.qty * payload.price
  }]</file:content></file:write>
</flow>`;

const WATCH = `<flow name="watch">
  <file:listener directory="in" watermarkMode="MODIFIED_TIMESTAMP">${NEVER}</file:listener>
  <set-payload value="seen"/>
</flow>`;

const APPEND = `<flow name="append"><foreach><file:write path="rows.txt" mode="APPEND"/></foreach></flow>`;

export async function run({ folder, quick }) {
  // The ceilings do not sync. A disk in memory leaves out what syncing the state would cost Hinny.
  const scratch = mkdtempSync(join(existsSync(MEMORY_DISK) ? MEMORY_DISK : folder, 'hinny-bench-'));
  try {
    await mapSmallFiles(scratch, folder);
    await appendRows(scratch, quick ? 10_000 : 100_000);
  } finally {
    rmSync(scratch, { recursive: true });
  }
  await pollUnchanged(folder, quick ? 10_000 : 100_000);
}

async function mapSmallFiles(scratch, inputs) {
  execFileSync(process.execPath, [join(BASELINES, 'generate.mjs'), inputs]);
  const names = readdirSync(join(inputs, 'small'));
  const app = writeApp(scratch, MAP_FILES);
  const [staged, watched, out] = ['staged', 'in', 'out'].map((name) => join(scratch, name));
  function reset() {
    for (const path of [watched, out, join(scratch, '.hinny')])
      rmSync(path, { recursive: true, force: true });
    for (const path of [watched, out]) mkdirSync(path);
  }
  function moveIn() {
    cpSync(join(inputs, 'small'), staged, { recursive: true });
    for (const name of names) renameSync(join(staged, name), join(watched, name));
  }
  const results = () => names.map((name) => JSON.parse(readFileSync(join(out, name), 'utf8')));

  const ceilings = [];
  for (let run = 0; run < RUNS; run++) {
    reset();
    const args = [join(BASELINES, 'json-map.mjs'), 'folder', watched, out, String(names.length)];
    const { child, usage } = startNode(args, { stdout: 'pipe' });
    await once(child.stdout, 'data');
    moveIn();
    ceilings.push((await usage).cpu);
  }
  const expected = results();

  function resetAndMoveIn() {
    reset();
    moveIn();
  }
  const runOnce = (before, ...flags) =>
    measureNode([...flags, CLI, 'run', app, '--once'], { runs: RUNS, before });
  const startUp = await runOnce(reset);
  const withSyncs = await runOnce(resetAndMoveIn);
  const whole = await runOnce(resetAndMoveIn, '--import', NO_FILE_SYNC);
  deepStrictEqual(results(), expected);
  report(`F: map ${names.length} watched files, without fsync`, {
    hinny: whole.cpu - startUp.cpu,
    ceiling: median(ceilings),
    unit: 's CPU',
    target: 3,
    note: `plus ${startUp.cpu.toFixed(2)} s to start; ${(withSyncs.cpu - startUp.cpu).toFixed(2)} s with fsync`,
  });
  if (!hasNodeRed) return;

  const peerRuns = [];
  for (let run = 0; run < RUNS; run++) {
    reset();
    peerRuns.push(await mapWithNodeRed(scratch, { watched, out, count: names.length }, moveIn));
  }
  deepStrictEqual(results(), expected);
  report('F against Node-RED', {
    hinny: whole.cpu - startUp.cpu,
    ceiling: median(peerRuns),
    unit: 's CPU',
    target: 0.5,
  });
}

/** Resolves to its CPU time from the first file to the last. */
async function mapWithNodeRed(folder, { watched, out, count }, moveIn) {
  const peer = await startNodeRed(folder, [
    { type: 'watch', files: watched },
    { type: 'file in', filename: 'filename', filenameType: 'msg', format: 'utf8' },
    functionNode(`if (!flow.get('start')) flow.set('start', global.get('cpuSeconds')());
      const { id, customer, email, country, qty, price } = JSON.parse(msg.payload);
      const order = { id, name: customer, email, country, total: Math.round(qty * price * 100) / 100 };
      return { filename: ${JSON.stringify(out)} + '/' + msg.file, payload: JSON.stringify(order) };`),
    { type: 'file', filename: 'filename', filenameType: 'msg', overwriteFile: 'true', appendNewline: false },
    functionNode(`flow.set('done', (flow.get('done') ?? 0) + 1);
      if (flow.get('done') === ${count}) node.log('took ' + (global.get('cpuSeconds')() - flow.get('start')));`),
  ]);
  try {
    await peer.logged(/Started flows/);
    await setTimeout(500);
    moveIn();
    return Number((await peer.logged(/took ([\d.]+)/))[1]);
  } finally {
    await peer.stop();
  }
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
