// Workloads D (CPU time for each request) and E (start-up time and idle memory), beside bare node:http.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { muleXml } from '../test/support/mule-xml.mjs';
import { freePort } from '../test/support/servers/process.mjs';
import { CLI, cpuSecondsOf, median, report, startNode } from './measure.mjs';
import { functionNode, hasNodeRed, nodeRedArgs } from './support/node-red.mjs';

const ORDER = `{"id":"1042","customer":"Ada Lovelace","email":"ada@example.com","country":"GB","status":"paid","qty":3,"price":19.99,"created":"2024-03-01T10:00:00Z"}`;
const REQUEST = `POST /orders HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: ${ORDER.length}\r\n\r\n${ORDER}`;
const CONNECTIONS = 32;

export const APP = muleXml(`
  <http:listener-config name="in"><http:listener-connection host="127.0.0.1" port="\${PORT}"/></http:listener-config>
  <flow name="orders">
    <http:listener config-ref="in" path="/orders"/>
    <ee:transform><ee:message><ee:set-payload>output application/json indent=false ---
      { id: payload.id as Number, name: payload.customer, email: payload.email, country: payload.country, total: payload.qty * payload.price }
    </ee:set-payload></ee:message></ee:transform>
  </flow>`);

const NODE_RED_FLOW = [
  { type: 'http in', url: '/orders', method: 'post' },
  functionNode(`const { id, customer, email, country, qty, price } = msg.payload;
    msg.payload = { id: Number(id), name: customer, email, country, total: Math.round(qty * price * 100) / 100 };
    return msg;`),
  { type: 'http response' },
];

/** Resolves to a function that sends the order and gives the whole response. */
async function client(port) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.unref();
  return async () => {
    socket.write(REQUEST);
    return String((await once(socket, 'data'))[0]);
  };
}

async function load(port, seconds) {
  const end = performance.now() + seconds * 1000;
  let count = 0;
  const keepSending = async () => {
    for (const send = await client(port); performance.now() < end; count++) await send();
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending));
  return count;
}

function residentMiB(pid) {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

async function firstResponse(port) {
  for (;;) {
    const response = await (await client(port).catch(() => undefined))?.();
    if (response?.startsWith('HTTP/1.1 200')) return response;
    await setTimeout(2);
  }
}

export async function measureServer(args, seconds) {
  const port = await freePort();
  const started = performance.now();
  const { child, usage } = startNode(args, { env: { PORT: String(port) } });
  try {
    const answer = JSON.parse((await firstResponse(port)).split('\r\n\r\n')[1]);
    if (answer.total !== 59.97 || answer.id !== 1042)
      throw new Error(`Wrong answer: ${JSON.stringify(answer)}`);
    const startUp = performance.now() - started;
    await setTimeout(2000);
    const idle = residentMiB(child.pid);
    await load(port, 1);
    const before = cpuSecondsOf(child.pid);
    const requests = await load(port, seconds);
    return { startUp, idle, perRequest: ((cpuSecondsOf(child.pid) - before) / requests) * 1e6 };
  } finally {
    child.kill();
    await usage;
  }
}

export async function run({ folder, quick }) {
  writeFileSync(join(folder, 'app.xml'), APP);
  const servers = {
    hinny: [CLI, 'run', join(folder, 'app.xml')],
    ceiling: [join(import.meta.dirname, 'support/http-ceiling.mjs')],
    ...(hasNodeRed && { nodeRed: nodeRedArgs(folder, NODE_RED_FLOW) }),
  };
  const runs = { hinny: [], ceiling: [], nodeRed: [] };
  for (let round = 0; round < (quick ? 1 : 9); round++) {
    for (const [name, args] of Object.entries(servers)) runs[name].push(await measureServer(args, 3));
  }
  const against = (other, key) => ({
    hinny: median(runs.hinny.map((run) => run[key])),
    ceiling: median(runs[other].map((run) => run[key])),
  });
  report('D: HTTP, CPU for each request', { ...against('ceiling', 'perRequest'), unit: 'µs', target: 1.5 });
  report('E: spawn to first response', { ...against('ceiling', 'startUp'), unit: 'ms', target: 3 });
  report('E: idle memory', { ...against('ceiling', 'idle'), unit: 'MiB', note: 'target: under 70 MiB' });
  if (!hasNodeRed) return;
  report('D against Node-RED', { ...against('nodeRed', 'perRequest'), unit: 'µs', target: 0.5 });
  report('E against Node-RED', { ...against('nodeRed', 'startUp'), unit: 'ms', target: 0.5 });
}
