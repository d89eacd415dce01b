// Workload F: small files are renamed into a folder that a running process watches. Each process is charged
// its CPU time from the first rename until the last result is there.
import { deepStrictEqual } from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { muleXml } from '../test/support/mule-xml.mjs';
import { BASELINES, CLI, cpuSecondsOf, inMemoryFolder, median, report } from './measure.mjs';
import { functionNode, hasNodeRed, startNodeRed } from './support/node-red.mjs';

const NO_FILE_SYNC = `data:text/javascript,import fs from 'node:fs'; fs.fsync = (_, done) => done(null);`;

const APP = muleXml(`<flow name="map">
  <file:listener directory="in" watermarkMode="MODIFIED_TIMESTAMP">
    <scheduling-strategy><fixed-frequency frequency="1000"/></scheduling-strategy>
  </file:listener>
  <file:write path="#['out/' ++ attributes.fileName]"><file:content>#[output json indent=false --- {
    id: payload.id, name: payload.customer, email: payload.email, country: payload.country,
    total: payload.qty * payload.price
  }]</file:content></file:write>
</flow>`);

/** Each resolves, once its process is watching, to `{ child, stop }`. */
const WATCHERS = {
  ceiling: (home) =>
    startWatcher([join(BASELINES, 'json-map.mjs'), 'folder', `${home}/in`, `${home}/out`, '-1']),
  hinny: (home) => startWatcher(['--import', NO_FILE_SYNC, CLI, 'run', `${home}/app.xml`]),
  hinnySyncing: (home) => startWatcher([CLI, 'run', `${home}/app.xml`]),
  ...(hasNodeRed && { nodeRed: watchWithNodeRed }),
};

export async function run({ folder, quick }) {
  execFileSync(process.execPath, [join(BASELINES, 'generate.mjs'), folder]);
  const times = Object.fromEntries(Object.keys(WATCHERS).map((name) => [name, []]));
  let expected;
  for (let round = 0; round < (quick ? 3 : 15); round++) {
    for (const [name, watch] of Object.entries(WATCHERS)) {
      await inMemoryFolder(folder, async (home) => {
        const { cpu, results } = await mapFiles(join(folder, 'small'), home, watch);
        expected ??= results;
        deepStrictEqual(results, expected);
        times[name].push(cpu);
      });
    }
  }
  const against = (other) => ({ hinny: median(times.hinny), ceiling: median(times[other]), unit: 's CPU' });
  const note = `${median(times.hinnySyncing).toFixed(2)} s with fsync`;
  report(`F: map ${expected.length} watched files, without fsync`, {
    ...against('ceiling'),
    target: 3,
    note,
  });
  if (hasNodeRed) report('F against Node-RED', { ...against('nodeRed'), target: 0.5 });
}

async function mapFiles(inputs, home, watch) {
  const names = readdirSync(inputs);
  const [staged, watched, out] = ['staged', 'in', 'out'].map((name) => join(home, name));
  cpSync(inputs, staged, { recursive: true });
  for (const path of [watched, out]) mkdirSync(path);
  writeFileSync(join(home, 'app.xml'), APP);

  const { child, stop } = await watch(home);
  try {
    await setTimeout(500);
    const before = cpuSecondsOf(child.pid);
    for (const name of names) renameSync(join(staged, name), join(watched, name));
    for (const name of names) while (!existsSync(join(out, name))) await setTimeout(20);
    // The last files may still be open, or not yet in the ledger.
    await setTimeout(50);
    const cpu = cpuSecondsOf(child.pid) - before;
    return { cpu, results: names.map((name) => JSON.parse(readFileSync(join(out, name), 'utf8'))) };
  } finally {
    await stop();
  }
}

async function startWatcher(args) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(child.stdout, 'data');
  return {
    child,
    stop() {
      child.kill();
      return once(child, 'exit');
    },
  };
}

async function watchWithNodeRed(home) {
  const peer = await startNodeRed(home, [
    { type: 'watch', files: `${home}/in` },
    { type: 'file in', filename: 'filename', filenameType: 'msg', format: 'utf8' },
    functionNode(`const { id, customer, email, country, qty, price } = JSON.parse(msg.payload);
      const order = { id, name: customer, email, country, total: Math.round(qty * price * 100) / 100 };
      return { filename: ${JSON.stringify(`${home}/out/`)} + msg.file, payload: JSON.stringify(order) };`),
    { type: 'file', filename: 'filename', filenameType: 'msg', overwriteFile: 'true', appendNewline: false },
  ]);
  await peer.logged(/Started flows/);
  return peer;
}
