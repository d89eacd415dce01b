// What the console costs a busy app: CPU time with it on and watched, beside the same app without it.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { muleXml } from '../test/support/mule-xml.mjs';
import { freePort } from '../test/support/servers/process.mjs';
import { APP as HTTP_APP, measureServer } from './http.mjs';
import { CLI, median, report, startNode } from './measure.mjs';

/** Processors that do next to nothing, so that measuring them shows the most. */
const batchApp = (records) =>
  muleXml(`<flow name="sync">
    <scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
    <set-payload value="#[output application/java --- (1 to ${records}) map {id: $}]"/>
    <batch:job jobName="job"><batch:process-records><batch:step name="step">
      ${'<set-variable variableName="id" value="#[payload.id]"/>'.repeat(10)}
    </batch:step></batch:process-records></batch:job>
  </flow>`);

/** Runs `work` with the arguments for a console, and meanwhile asks what an open overview asks. */
async function watched(work) {
  const port = await freePort();
  let isWorking = true;
  const watch = async () => {
    const read = (path) => fetch(`http://127.0.0.1:${port}/api/${path}`).then((response) => response.text());
    while (isWorking) await Promise.allSettled([read('overview'), read('batches'), setTimeout(1000)]);
  };
  void watch();
  return work(['--console', String(port)]).finally(() => {
    isWorking = false;
  });
}

async function compare(name, unit, rounds, work) {
  const [on, off] = [[], []];
  for (let round = 0; round < rounds; round++) {
    off.push(await work([]));
    on.push(await watched(work));
  }
  report(name, {
    hinny: median(on),
    ceiling: median(off),
    unit,
    note: 'the ceiling is Hinny with no console',
  });
}

export async function run({ folder, quick }) {
  const rounds = quick ? 1 : 3;
  const app = join(folder, 'app.xml');
  writeFileSync(app, HTTP_APP);
  await compare('Console on: HTTP, CPU for each request', 'µs', rounds, async (args) => {
    return (await measureServer([CLI, 'run', app, ...args], quick ? 3 : 5)).perRequest;
  });
  writeFileSync(app, batchApp(quick ? 100_000 : 500_000));
  await compare('Console on: batch of ten quick processors, CPU', 's', rounds, async (args) => {
    rmSync(join(folder, '.hinny'), { recursive: true, force: true });
    return (await startNode([CLI, 'run', app, '--once', ...args]).usage).cpu;
  });
}
