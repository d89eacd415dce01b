// Workloads A to C in other tools. Each gives the CPU seconds of one run from `input` to `output`.
import { execFileSync, spawnSync } from 'node:child_process';
import { functionNode, hasNodeRed, startNodeRed } from './node-red.mjs';

const MILLER_SUMMARY = `$* = {
  "id": $id, "name": $customer, "email": $email, "country": $country, "total": roundm($qty * $price * 100, 1) / 100
}`;
const MILLER_STEPS = ['filter', '$status != "cancelled"', 'then', 'put', MILLER_SUMMARY];
const MILLER_GROUPS = `begin { @groups = {} }
  if (is_absent(@groups[$country])) { @groups[$country] = [] }
  @groups[$country][length(@groups[$country]) + 1] = $*;
  end { dump @groups }`;

const MILLER_ARGS = {
  csv: ['--icsv', '--ojson', '--no-jvstack', ...MILLER_STEPS],
  json: ['--ijson', '--onidx', ...MILLER_STEPS, 'then', 'put', '-q', MILLER_GROUPS],
};

/** The shell's `times` prints its own CPU time, then that of its children. */
function miller(format, { input, output }) {
  const script = 'output=$1; shift; mlr "$@" > "$output" && times';
  const times = execFileSync('sh', ['-c', script, 'sh', output, ...MILLER_ARGS[format], input], {
    encoding: 'utf8',
  });
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, min, sec]) => sum + min * 60 + Number(sec),
    0,
  );
}

const summaries = (orders, id) => `${orders}.filter((order) => order.status !== 'cancelled').map((order) => ({
  id: Number(${id}), name: order.customer, email: order.email, country: order.country,
  total: Math.round(order.qty * order.price * 100) / 100,
}))`;

const NODE_RED_STEPS = {
  csv: [
    { type: 'csv', spec: 'rfc', sep: ',', hdrin: true, multi: 'mult', strings: true, temp: '', skip: '0' },
    functionNode(`msg.payload = ${summaries('msg.payload', 'order.id')}; return msg;`),
  ],
  json: [
    { type: 'json', property: 'payload', action: 'obj' },
    functionNode(`const groups = {};
      for (const row of ${summaries('msg.payload', 'order.id')}) (groups[row.country] ??= []).push(row);
      msg.payload = groups; return msg;`),
  ],
  xml: [
    functionNode('msg.options = { explicitArray: false }; return msg;'),
    { type: 'xml', property: 'payload' },
    functionNode(`msg.payload = ${summaries('msg.payload.orders.order', 'order.$.id')}; return msg;`),
  ],
};

/** Its start-up is left out, which favours it: Hinny's figure includes its own. */
async function nodeRed(format, { folder, input, output }) {
  const peer = await startNodeRed(folder, [
    { type: 'inject', once: true, onceDelay: 0.5, props: [] },
    functionNode(`msg.started = global.get('cpuSeconds')(); return msg;`),
    { type: 'file in', filename: input, filenameType: 'str', format: 'utf8', encoding: 'none' },
    ...NODE_RED_STEPS[format],
    { type: 'json', property: 'payload', action: 'str' },
    { type: 'file', filename: output, filenameType: 'str', overwriteFile: 'true', encoding: 'none' },
    functionNode(`node.log('took ' + (global.get('cpuSeconds')() - msg.started));`),
  ]);
  try {
    return Number((await peer.logged(/took ([\d.]+)/))[1]);
  } finally {
    await peer.stop();
  }
}

const hasMiller = spawnSync('mlr', ['--version']).status === 0;

/** The installed peers that can read a format, by name. */
export function peersFor(format) {
  const peers = new Map();
  if (hasMiller && format in MILLER_ARGS) peers.set('Miller', (files) => miller(format, files));
  if (hasNodeRed) peers.set('Node-RED', (files) => nodeRed(format, files));
  return peers;
}
