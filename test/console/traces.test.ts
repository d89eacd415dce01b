import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { tracesFor } from '../../src/cli/observers.ts';
import { hinny, projectFolder, spawnHinny } from '../support/app.ts';
import { freePort } from '../support/servers/process.mjs';
import { HOURLY, PATIENTLY } from './support.ts';

const APP = `<flow name="main">${HOURLY}
  <scatter-gather>
    <route><os:store key="a"><os:value>1</os:value></os:store><logger doc:name="Left"/></route>
    <route><flow-ref name="inner"/></route>
  </scatter-gather>
  <raise-error type="APP:NO" description="refused \${db.password}"/>
</flow>
<sub-flow name="inner"><logger doc:name="Right"/></sub-flow>`;

/** A fake of an OTLP collector. */
async function startCollector(status = 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({
      url: request.url,
      headers: request.headers,
      body: Buffer.concat(await request.toArray()),
    });
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const resources = () => requests.flatMap(({ body }) => JSON.parse(body).resourceSpans);
  const spans = () => resources().flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  };
  return { requests, resources, spans, env };
}

const runOnce = (env) =>
  hinny(['run', projectFolder(APP), '--once', '-D', 'db.password=not-for-show'], { env });

test('a run is one trace, with a span for each processor under the right parent', async () => {
  const { requests, resources, spans, env } = await startCollector();
  await runOnce({ ...env, OTEL_SERVICE_NAME: 'orders', OTEL_EXPORTER_OTLP_HEADERS: 'x-team=sync' });
  const nameOf = (id) => spans().find(({ spanId }) => spanId === id)?.name;
  expect(
    Object.fromEntries(spans().map(({ name, parentSpanId }) => [name, nameOf(parentSpanId) ?? null])),
  ).toEqual({
    main: null,
    'scatter-gather': 'main',
    'os:store': 'scatter-gather',
    'logger Left': 'scatter-gather',
    'flow-ref': 'scatter-gather',
    'logger Right': 'flow-ref',
    'raise-error': 'main',
  });
  expect(new Set(spans().map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans().find(({ name }) => name === 'main').status).toEqual({
    code: 2,
    message: 'APP:NO: refused ****',
  });
  expect(resources()[0].resource.attributes).toContainEqual({
    key: 'service.name',
    value: { stringValue: 'orders' },
  });
  expect(requests[0]).toMatchObject({ url: '/v1/traces', headers: { 'x-team': 'sync' } });
});

test('protobuf is the default, and the sampler is heeded', async () => {
  const { requests, env } = await startCollector();
  await runOnce({ ...env, OTEL_TRACES_SAMPLER: 'always_off' });
  expect(requests).toEqual([]);
  await runOnce({ ...env, OTEL_EXPORTER_OTLP_PROTOCOL: '' });
  expect(requests[0].headers['content-type']).toBe('application/x-protobuf');
  expect(requests[0].body.includes('logger Right')).toBe(true);
});

test.each([
  [
    4,
    '<http:listener-config name="in"><http:listener-connection host="127.0.0.1" port="${port}"/></http:listener-config>',
  ],
  [3, '<http:listener-config name="in" host="127.0.0.1" port="${port}"/>'],
])("a request to Mule %i's listener continues the trace of its caller", async (mule, config) => {
  const { spans, env } = await startCollector();
  const port = await freePort();
  const folder = projectFolder(
    `${config}<flow name="web"><http:listener config-ref="in" path="/"/><logger/></flow>`,
    { mule },
  );
  const { child, output, exited } = spawnHinny(['run', folder, '-D', `port=${port}`], { env });
  await expect.poll(() => output.stdout, PATIENTLY).toContain('Started');
  const [traceId, parentSpanId] = ['ab'.repeat(16), 'cd'.repeat(8)];
  await fetch(`http://127.0.0.1:${port}/`, { headers: { traceparent: `00-${traceId}-${parentSpanId}-01` } });
  child.kill('SIGTERM');
  await exited;
  expect(spans().find(({ name }) => name === 'web')).toMatchObject({ traceId, parentSpanId });
});

test('a collector that refuses costs a warning, and not the run', async () => {
  const { env } = await startCollector(400);
  const result = await hinny(
    ['run', projectFolder(`<flow name="main">${HOURLY}<logger/></flow>`), '--once'],
    { env },
  );
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining('Traces could not be sent') });
});

test('traces are off unless the variables ask for something that can be done', async () => {
  const { env } = await startCollector();
  const outcome = async (variables) => {
    const warnings = [];
    return (await tracesFor(variables, (warning) => warnings.push(warning))) ?? warnings.join();
  };
  expect(await outcome({ OTEL_SERVICE_NAME: 'orders' })).toBe('');
  expect(await outcome({ ...env, OTEL_SDK_DISABLED: 'TRUE' })).toBe('');
  expect(await outcome({ ...env, OTEL_TRACES_EXPORTER: 'none' })).toBe('');
  expect(await outcome({ ...env, OTEL_TRACES_EXPORTER: 'zipkin' })).toContain('not zipkin');
  expect(await outcome({ ...env, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' })).toContain('not grpc');
  expect(await outcome({ OTEL_EXPORTER_OTLP_ENDPOINT: 'no scheme' })).toContain('not an http');
});
