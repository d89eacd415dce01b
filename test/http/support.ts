import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startTestApp } from '../support/app.ts';

const CONFIGS = {
  4: '<http:listener-config name="in" basePath="/api"><http:listener-connection host="127.0.0.1" port="0" readTimeout="300"/></http:listener-config>',
  3: '<http:listener-config name="in" basePath="/api" host="127.0.0.1" port="0"/>',
};

/** Starts flows whose listeners use the configuration "in", and returns its address. */
export async function serve(flows, options = {}) {
  const started = await startTestApp((options.config ?? CONFIGS[options.mule ?? 4]) + flows, options);
  const origin = started.logs
    .find((line) => line.startsWith('Listening on'))
    .split(' ')
    .at(-1);
  return { ...started, origin, url: `${origin}/api` };
}

/** A server for requests to go to. It records them. */
export async function peer(answer = (_request, response) => response.end('ok')) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request) });
    answer(requests.at(-1), response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { requests, port, url: `http://127.0.0.1:${port}`, server };
}
