// Transforms of the kinds that real apps have, beside hand-written JavaScript: warm through the library and a
// flow, and from a cold start through `hinny dw`. WORKLOADS=dates,money picks some of them.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, measureNode, report } from './measure.mjs';
import { WORKLOADS } from './support/workloads/index.mjs';

const RUN_ONE = join(import.meta.dirname, 'support/workloads/run-one.mjs');
const SMALL_COUNT = 10;
const TARGET = 5;

function resultIn(path) {
  const text = readFileSync(path, 'utf8');
  return /^[[{]/.test(text) ? JSON.parse(text) : text;
}

function compare(name, way, files, { hinny, ceiling, growth = '' }) {
  for (const file of files) deepStrictEqual(resultIn(`${file}.${way}`), resultIn(`${file}.hand`));
  const small = hinny.at(-1) / ceiling.at(-1);
  const note = `${SMALL_COUNT} records: ${small.toFixed(1)}x${small > TARGET ? ' MISSED' : ''}${growth}`;
  report(`${name}, ${way}`, { hinny: hinny[0], ceiling: ceiling[0], unit: 'ms CPU', target: TARGET, note });
}

function growthOf([large, medium]) {
  return `${(large / medium).toFixed(0)}x`;
}

function compareWarm(name, files, seconds) {
  const measure = (way) =>
    JSON.parse(execFileSync(process.execPath, [RUN_ONE, name, way, seconds, ...files]));
  const ceiling = measure('hand');
  for (const way of ['library', 'flow']) {
    const hinny = measure(way);
    const growth = `; ten times the records take ${growthOf(hinny)}, by hand ${growthOf(ceiling)}`;
    compare(name, way, files, { hinny, ceiling, growth });
  }
}

async function compareCold(name, files, runs) {
  const { script, type } = WORKLOADS[name];
  const millis = async (args) => (await measureNode(args, { runs })).cpu * 1000;
  const [hinny, ceiling] = [[], []];
  for (const file of files) {
    hinny.push(await millis([CLI, 'dw', script, '-i', file, '-t', type, '-o', `${file}.CLI`]));
    ceiling.push(await millis([RUN_ONE, name, 'hand', '0', file]));
  }
  compare(name, 'CLI', files, { hinny, ceiling });
}

export async function run({ folder, quick }) {
  for (const name of process.env.WORKLOADS?.split(',') ?? Object.keys(WORKLOADS)) {
    const { count, input } = WORKLOADS[name];
    const [large, medium, small] = [count, count / 10, SMALL_COUNT].map((records) => {
      const path = join(folder, `${records}-records`);
      writeFileSync(path, input(records));
      return path;
    });
    compareWarm(name, [large, medium, small], quick ? '0.15' : '0.4');
    await compareCold(name, [large, small], quick ? 1 : 3);
  }
}
