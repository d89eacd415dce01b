// How long a transform of a large document, in a flow, holds up the event loop, and so every other request.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { loadApp } from '../dist/index.mjs';
import { muleXml } from '../test/support/mule-xml.mjs';
import { BASELINES, report } from './measure.mjs';

const MAX_PAUSE_MILLIS = 200;

/** The type of the input, then the scripts of the flow. */
const CASES = {
  'map over CSV': ['csv', 'output json --- payload map { id: $.id, name: upper($.customer) }'],
  'map over XML': ['xml', 'output json --- payload.orders.*order map { id: $.@id, name: $.customer }'],
  groupBy: ['json', 'output json --- payload groupBy $.country'],
  orderBy: ['json', 'output csv --- payload orderBy $.email'],
  reduce: ['csv', 'payload reduce (order, total = 0) -> total + order.qty * order.price'],
  'groupBy into memory': ['json', 'output java --- payload groupBy $.email'],
  'orderBy over spooled rows': [
    'json',
    'output java --- payload map $',
    'output json --- payload orderBy $.email',
  ],
};

export async function run({ folder, quick }) {
  execFileSync(process.execPath, [join(BASELINES, 'generate.mjs'), folder, quick ? '0.2' : '1']);
  const flows = Object.values(CASES).map(
    ([, ...scripts], index) =>
      `<flow name="flow${index}">${scripts.map((script) => `<set-payload value="#[${script}]"/>`).join('')}</flow>`,
  );
  writeFileSync(join(folder, 'app.xml'), muleXml(flows.join('\n')));
  const app = await loadApp(join(folder, 'app.xml'));
  await app.start({ sources: false });
  for (const [index, [name, [type]]] of Object.entries(CASES).entries()) {
    const payload = readFileSync(join(folder, `orders.${type}`));
    const delays = monitorEventLoopDelay({ resolution: 5 });
    delays.enable();
    // The monitor needs a tick on either side to see a pause.
    await setTimeout(20);
    await app.trigger(`flow${index}`, { payload, mimeType: `application/${type}` });
    await setTimeout(20);
    delays.disable();
    const figures = { hinny: delays.max / 1e6, ceiling: MAX_PAUSE_MILLIS, unit: 'ms', target: 1 };
    report(`longest pause: ${name}`, { ...figures, note: `${(payload.length / 1e6).toFixed(0)} MB` });
  }
  await app.stop();
}
