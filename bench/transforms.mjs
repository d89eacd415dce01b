// File-to-file transforms through `hinny dw`, beside hand-written JavaScript.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { createReadStream, createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BASELINES, CLI, measureNode, report } from './measure.mjs';

const MAX_STREAMING_MIB = 128;

function summaries(orders, id) {
  return `${orders} filter ($.status != "cancelled") map {
    id: ${id}, name: $.customer, email: $.email, country: $.country, total: $.qty * $.price
  }`;
}

const WORKLOADS = [
  {
    name: 'CSV to JSON: filter, map',
    input: 'orders.csv',
    script: summaries('payload', '$.id as Number'),
    ceiling: ['csv-to-json.mjs'],
    target: 3,
  },
  {
    name: 'JSON to JSON: filter, map, group',
    input: 'orders.json',
    script: `${summaries('payload', '$.id')} groupBy $.country`,
    ceiling: ['json-map.mjs', 'group'],
    target: 1.5,
  },
  {
    name: 'XML to JSON: filter, map',
    input: 'orders.xml',
    script: summaries('payload.orders.*order', '$.@id as Number'),
    ceiling: ['json-map.mjs', 'xml'],
    target: 4,
  },
];

export async function run({ folder, quick }) {
  execFileSync(process.execPath, [join(BASELINES, 'generate.mjs'), folder, quick ? '0.1' : '1']);
  const [output, expected] = [join(folder, 'hinny.json'), join(folder, 'ceiling.json')];
  const transform = (script, input, runs) =>
    measureNode(
      [CLI, 'dw', `output json indent=false --- ${script}`, '-i', `payload=${input}`, '-o', output],
      { runs },
    );

  for (const {
    name,
    input,
    script,
    ceiling: [program, ...mode],
    target,
  } of WORKLOADS) {
    const hinny = await transform(script, join(folder, input));
    const ceiling = await measureNode([join(BASELINES, program), ...mode, join(folder, input), expected]);
    deepStrictEqual(JSON.parse(readFileSync(output, 'utf8')), JSON.parse(readFileSync(expected, 'utf8')));
    const note = `${Math.round(hinny.rss)} MiB against ${Math.round(ceiling.rss)}`;
    report(name, { hinny: hinny.cpu, ceiling: ceiling.cpu, unit: 's CPU', target, note });
  }

  const large = join(folder, 'large.csv');
  await pipeline(repeatRows(join(folder, 'orders.csv'), 10), createWriteStream(large));
  const { rss, cpu } = await transform(WORKLOADS[0].script, large, 1);
  const note = `${cpu.toFixed(1)} s CPU`;
  report('CSV to JSON at ten times the rows, and its limit', {
    hinny: rss,
    ceiling: MAX_STREAMING_MIB,
    unit: 'MiB',
    target: 1,
    note,
  });
}

async function* repeatRows(path, times) {
  const headerLength = readFileSync(path).indexOf('\n') + 1;
  for (let time = 0; time < times; time++)
    yield* createReadStream(path, { start: time === 0 ? 0 : headerLength });
}
