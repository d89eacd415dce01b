import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { checkTestApp } from '../support/app.ts';
import { peer, serve } from './support.ts';

let flows = 0;
const flow = (listener, body = '', inner = '') =>
  `<flow name="flow${flows++}"><http:listener config-ref="in" ${listener}>${inner}</http:listener>${body}</flow>`;
const answer = (expression) => `<set-payload value="#[${expression}]"/>`;
const post = (url, body, type) =>
  fetch(url, { method: 'POST', body, headers: type && { 'Content-Type': type } });

async function raw(origin, bytes) {
  const socket = connect(Number(new URL(origin).port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write(bytes);
  return text(socket);
}

test('the most specific path and method win', async () => {
  const { url } = await serve(
    flow('path="/*"', answer("'any ' ++ attributes.maskedRequestPath")) +
      flow('path="/orders/{id}"', answer("'id ' ++ attributes.uriParams.id")) +
      flow('path="/orders/new" allowedMethods="GET"', answer("'new'")),
  );
  const texts = await Promise.all(
    ['/orders/new', '/orders/a%2Fb%20c', '/x/y'].map(async (path) => (await fetch(url + path)).text()),
  );
  expect(texts).toEqual(['new', 'id a/b c', 'any /x/y']);
  expect(await (await post(`${url}/orders/new`)).text()).toBe('id new');
});

test('other paths and methods are refused', async () => {
  const { url } = await serve(flow('path="/a" allowedMethods="POST, PUT"'));
  const statuses = await Promise.all(
    ['/a', '/b', '/%zz'].map(async (path) => (await fetch(url + path)).status),
  );
  expect(statuses).toEqual([405, 404, 400]);
});

test('two listeners cannot take one path', async () => {
  const config =
    '<http:listener-config name="in"><http:listener-connection host="localhost" port="1"/></http:listener-config>';
  expect((await checkTestApp(config + flow('path="/{a}"') + flow('path="{b}"'))).report).toContain(
    'already takes',
  );
});

test('the request is the message, and the response is built from the result', async () => {
  const { url } = await serve(
    flow(
      'path="/a"',
      answer(
        "output json --- {n: payload.n + 1, tags: attributes.queryParams.*tag, who: attributes.headers.'X-Who', id: correlationId}",
      ),
      `<http:response statusCode="#[201]"><http:headers>#[{Location: '/a/' ++ payload.n}]</http:headers></http:response>`,
    ),
  );
  const headers = { 'content-type': 'application/json', 'x-who': 'me', 'x-correlation-id': 'c1' };
  const response = await fetch(`${url}/a?tag=x&tag=y+z`, { method: 'POST', body: '{"n": 1}', headers });
  expect([response.status, response.headers.get('location')]).toEqual([201, '/a/2']);
  expect(response.headers.get('content-type')).toMatch(/^application\/json/);
  expect(await response.json()).toEqual({ n: 2, tags: ['x', 'y z'], who: 'me', id: 'c1' });
});

test('forms and multipart bodies are read', async () => {
  const { url } = await serve(
    flow('path="/form"', answer('output text/plain --- payload.a')) +
      flow('path="/parts"', answer('output text/plain --- payload.parts.file.content[0].b')),
  );
  expect(await (await post(`${url}/form`, new URLSearchParams({ a: 'é &' }))).text()).toBe('é &');
  const form = new FormData();
  form.set('file', new Blob(['a,b\n1,2\n'], { type: 'text/csv' }), 'a.csv');
  expect(await (await post(`${url}/parts`, form)).text()).toBe('2');
});

test('a large body passes through whole', async () => {
  const { url } = await serve(flow('path="/echo"'));
  const body = Buffer.alloc(5 << 20, 'abcdefg');
  expect(Buffer.from(await (await post(`${url}/echo`, body)).arrayBuffer()).equals(body)).toBe(true);
});

describe('a failure', () => {
  test('gives a 500 with no script, stack or secret', async () => {
    const { url } = await serve(flow('path="/a"', answer("p('db.password') as Number")), {
      properties: { 'db.password': 'top-secret' },
    });
    const response = await fetch(`${url}/a`);
    expect(response.status).toBe(500);
    expect(await response.text()).toMatch(/^Cannot coerce[^\n]*\*{4}[^\n]*$/);
  });

  test("uses the error response, with the handler's variables", async () => {
    const { url } = await serve(
      flow(
        'path="/a"',
        '<raise-error type="APP:GONE"/><error-handler><on-error-propagate><set-variable variableName="status" value="410"/></on-error-propagate></error-handler>',
        '<http:error-response statusCode="#[vars.status]"><http:body>#[error.errorType.identifier]</http:body></http:error-response>',
      ),
    );
    const response = await fetch(`${url}/a`);
    expect([response.status, await response.text()]).toEqual([410, 'GONE']);
  });

  test('is counted by a redelivery policy', async () => {
    const { url } = await serve(
      flow(
        'path="/a"',
        '<raise-error type="APP:BAD" description="bad"/>',
        '<redelivery-policy maxRedeliveryCount="1"/>',
      ),
    );
    const texts = [];
    for (const body of ['x', 'x', 'y', 'x']) texts.push(await (await post(`${url}/a`, body)).text());
    expect(texts).toEqual(['bad', 'bad', 'bad', 'The message has failed 2 times']);
  });
});

test('a header value stays text', async () => {
  const { url } = await serve(
    flow(
      'path="/a"',
      '',
      '<http:response><http:headers>#[{Name: attributes.queryParams.n}]</http:headers></http:response>',
    ),
  );
  const { headers } = await fetch(`${url}/a?n=a%0D%0AOther:%201`);
  expect([headers.get('name'), headers.get('other')]).toEqual(['a Other: 1', null]);
});

test('oversized and slow requests are refused', async () => {
  const { origin } = await serve(flow('path="/a"'));
  const start = 'POST /api/a HTTP/1.1\r\nHost: a\r\n';
  expect(await raw(origin, `${start}Content-Length: 2000000000\r\n\r\n`)).toMatch(/^HTTP\/1.1 413/);
  expect(await raw(origin, `${start}Long: ${'a'.repeat(40_000)}\r\n\r\n`)).toMatch(/^HTTP\/1.1 431/);
  expect(await raw(origin, `${start}Content-Length: 10\r\n\r\nabc`)).toMatch(/^HTTP\/1.1 408/);
});

test('a stop lets the request in flight finish', async () => {
  const slow = await peer((_, response) => setTimeout(() => response.end('late'), 100));
  const { url, app } = await serve(flow('path="/a"', `<http:request url="${slow.url}"/>`));
  const pending = fetch(`${url}/a`);
  await once(slow.server, 'request');
  await app.stop();
  expect(await (await pending).text()).toBe('late');
});

test('a port that is taken stops the start, with the cause', async () => {
  const { port } = await peer();
  await expect(serve(flow('path="/a"'), { set: { 'in.port': String(port) } })).rejects.toThrow(
    `Cannot listen on 127.0.0.1:${port}`,
  );
});

test('CORS answers only the listed origins', async () => {
  const config = `<http:listener-config name="in" basePath="api"><http:listener-connection host="127.0.0.1" port="0"/>
    <http:listener-interceptors><http:cors-interceptor><http:origins><http:origin url="http://shop.test" accessControlMaxAge="5">
      <http:allowed-methods><http:method methodName="PUT"/></http:allowed-methods>
    </http:origin></http:origins></http:cors-interceptor></http:listener-interceptors></http:listener-config>`;
  const { url } = await serve(flow('path="/a" allowedMethods="PUT"'), { config });
  const allowed = async (origin) => {
    const { headers } = await fetch(`${url}/a`, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-method': 'PUT' },
    });
    return headers.get('access-control-allow-origin');
  };
  expect([await allowed('http://shop.test'), await allowed('http://other.test')]).toEqual([
    'http://shop.test',
    null,
  ]);
});

test('headers that share a name are all sent, beside those of CORS', async () => {
  const config = `<http:listener-config name="in" basePath="api"><http:listener-connection host="127.0.0.1" port="0"/>
    <http:listener-interceptors><http:cors-interceptor><http:origins><http:public-resource/></http:origins>
    </http:cors-interceptor></http:listener-interceptors></http:listener-config>`;
  const response = `<http:response><http:headers>#[{'Set-Cookie': ['a=1', 'b=2']}]</http:headers></http:response>`;
  const { url } = await serve(flow('path="/a"', '', response), { config });
  const { headers } = await fetch(`${url}/a`, { headers: { origin: 'http://shop.test' } });
  expect([headers.get('access-control-allow-origin'), headers.getSetCookie()]).toEqual(['*', ['a=1', 'b=2']]);
});
