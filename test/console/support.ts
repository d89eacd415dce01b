import { request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { ConsoleServer } from '../../src/console/server.ts';
import { loadTestApp, spawnHinny } from '../support/app.ts';

export const PATIENTLY = { timeout: 25_000, interval: 25 };

export const HOURLY = `<scheduler><scheduling-strategy>
  <fixed-frequency frequency="1" startDelay="1" timeUnit="HOURS"/></scheduling-strategy></scheduler>`;

/** A job whose odd records fail in `check`, as long as the default store has no key `mended`. */
export function failingJob(count, { record = '{id: $}', extraStep = '' } = {}) {
  return `<flow name="sync">${HOURLY}
    <set-payload value='#[output application/java --- (1 to ${count}) map ${record}]'/>
    <batch:job jobName="orders" maxFailedRecords="-1" blockSize="${Math.min(count / 4, 100)}" maxConcurrency="1">
      <batch:process-records>
        <batch:step name="check">
          <os:contains key="mended" target="mended"/>
          <validation:is-true expression="#[vars.mended or isEven(payload.id)]" message="#['Order $(payload.id) is odd']"/>
        </batch:step>${extraStep}
      </batch:process-records>
    </batch:job>
  </flow>`;
}

/** Unlike `fetch`, it sends whatever headers it is given. */
export function clientOf(url) {
  const send = (path, { method = 'GET', headers = {}, body = undefined } = {}) =>
    new Promise((resolve, reject) => {
      request(url + path, { method, headers, agent: false }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode, headers: response.headers, text });
      })
        .on('error', reject)
        .end(body);
    });
  return {
    url,
    send,
    get: async (path) => JSON.parse((await send(`/api/${path}`)).text),
    async post(path, fields) {
      const headers = { 'content-type': 'application/json' };
      const { status, text } = await send(`/api/${path}`, {
        method: 'POST',
        headers,
        body: JSON.stringify(fields),
      });
      return { status, ...JSON.parse(text) };
    },
  };
}

/** An app and its console, in this process. */
export async function startConsole(
  body,
  { start = true, token = undefined, hostNames = [], ...options } = {},
) {
  const pageFolder = join(import.meta.dirname, '../../dist/console');
  const server = new ConsoleServer({ host: '127.0.0.1', port: 0, hostNames, token, pageFolder });
  const loaded = await loadTestApp(body, { ...options, interceptors: [server.intercept] });
  server.watch(loaded.app);
  onTestFinished(() => server.close());
  const client = clientOf(await server.listen());
  if (start) await loaded.app.start();
  return { ...loaded, ...client };
}

/** The built command, with its console on a free port. */
export async function spawnConsole(folder, args = [], options = {}) {
  const process = spawnHinny(['run', folder, '--console', '0', ...args], options);
  await expect.poll(() => process.output.stdout + process.output.stderr, PATIENTLY).toContain('Started');
  return { ...process, ...clientOf(/The console is at (\S+)/.exec(process.output.stdout)[1]) };
}
