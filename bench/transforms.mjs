// File-to-file transforms through `hinny dw`, beside hand-written JavaScript and the peers that are installed.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { createReadStream, createWriteStream, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BASELINES, CLI, measureInTurns, measureNode, report } from './measure.mjs';
import { peersFor } from './support/peers.mjs';

const MAX_STREAMING_MIB = 128;

function summaries(orders, id) {
  return `${orders} filter ($.status != "cancelled") map {
    id: ${id}, name: $.customer, email: $.email, country: $.country, total: $.qty * $.price
  }`;
}

const WORKLOADS = [
  {
    name: 'A: CSV to JSON: filter, map',
    format: 'csv',
    script: summaries('payload', '$.id as Number'),
    ceiling: ['csv-to-json.mjs'],
    target: 3,
    peerTarget: 0.5,
  },
  {
    name: 'B: JSON to JSON: filter, map, group',
    format: 'json',
    script: `${summaries('payload', '$.id')} groupBy $.country`,
    ceiling: ['json-map.mjs', 'group'],
    target: 1,
  },
  {
    name: 'C: XML to JSON: filter, map',
    format: 'xml',
    script: summaries('payload.orders.*order', '$.@id as Number'),
    ceiling: ['json-map.mjs', 'xml'],
    target: 4,
    peerTarget: 0.5,
  },
];

export async function run({ folder, quick }) {
  execFileSync(process.execPath, [join(BASELINES, 'generate.mjs'), folder, quick ? '0.1' : '1']);
  const [output, expected] = [join(folder, 'hinny.json'), join(folder, 'ceiling.json')];
  const command = (script, input) => [
    CLI,
    'dw',
    `output json indent=false --- ${script}`,
    '-i',
    `payload=${input}`,
    '-o',
    output,
  ];

  const checkOutput = () => deepStrictEqual(readJson(output), readJson(expected));

  for (const {
    name,
    format,
    script,
    ceiling: [program, ...mode],
    target,
    peerTarget,
  } of WORKLOADS) {
    const input = join(folder, `orders.${format}`);
    const byHand = [join(BASELINES, program), ...mode, input, expected];
    const [hinny, ceiling] = await measureInTurns([command(script, input), byHand], quick ? 3 : 9);
    checkOutput();
    const note = `${Math.round(hinny.rss)} MiB against ${Math.round(ceiling.rss)}`;
    report(name, { hinny: hinny.cpu, ceiling: ceiling.cpu, unit: 's CPU', target, note });
    for (const [peer, measure] of peersFor(format)) {
      rmSync(output);
      const cpu = await measure({ folder, input, output });
      checkOutput();
      report(`   beside ${peer}`, { hinny: hinny.cpu, ceiling: cpu, unit: 's CPU', target: peerTarget });
    }
  }

  const large = join(folder, 'large.csv');
  await pipeline(repeatRows(join(folder, 'orders.csv'), 10), createWriteStream(large));
  const { rss, cpu } = await measureNode(command(WORKLOADS[0].script, large), { runs: 1 });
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

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
