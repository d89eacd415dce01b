import { describe, expect, test } from 'vitest';
import { runProcessors as run } from '../support/app.ts';
import { peer } from './support.ts';

const config = (port, inner = '') =>
  `<http:request-config name="out" basePath="/v1/"><http:request-connection host="127.0.0.1" port="${port}">${inner}</http:request-connection></http:request-config>`;
const json = (response, status, body) =>
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
const BASIC =
  '<http:authentication><http:basic-authentication username="u" password="pass"/></http:authentication>';

test('parameters stay in their places, and the response becomes the message', async () => {
  const { port, requests } = await peer((_, response) => json(response, 201, { id: 7 }));
  const result = await run(
    `<http:request config-ref="out" method="POST" path="/orders/{name}">
      <http:headers>#[{Tag: 't'}]</http:headers>
      <http:uri-params>#[{name: 'a/b?c'}]</http:uri-params>
      <http:query-params>#[{q: 'x&amp;y=1', skipped: null, n: [1, 2]}]</http:query-params>
    </http:request>`,
    { payload: 'a,b', mimeType: 'text/csv', correlationId: 'c1' },
    { globals: config(port, BASIC) },
  );
  expect(requests).toMatchObject([
    {
      url: '/v1/orders/a%2Fb%3Fc?q=x%26y%3D1&n=1&n=2',
      body: 'a,b',
      headers: {
        tag: 't',
        'content-type': 'text/csv; charset=UTF-8',
        authorization: 'Basic dTpwYXNz',
        'x-correlation-id': 'c1',
      },
    },
  ]);
  expect(result).toMatchObject({ payload: { id: 7 }, attributes: { statusCode: 201 } });
});

describe('errors', () => {
  test('a status is an error of its type, with the response', async () => {
    const { url } = await peer((_, response) => json(response, 404, { why: 'gone' }));
    const { payload } =
      await run(`<http:request url="${url}/a?key=1"/><error-handler><on-error-continue type="HTTP:NOT_FOUND">
      <set-payload value="#[output java --- [error.errorMessage.payload.why, error.description]]"/></on-error-continue></error-handler>`);
    expect(payload).toEqual(['gone', `HTTP GET on resource '${url}/a' failed: not found (404).`]);
  });

  test('a validator says which statuses are errors', async () => {
    const { url } = await peer((_, response) => json(response, 404, {}));
    const { attributes } = await run(`<http:request url="${url}"><http:response-validator>
      <http:success-status-code-validator values="200, 400..404"/></http:response-validator></http:request>`);
    expect(attributes.statusCode).toBe(404);
  });

  test('a silent server is a time-out, and a closed port a connectivity error', async () => {
    const { url, server } = await peer(() => {});
    await expect(run(`<http:request url="${url}" responseTimeout="50"/>`)).rejects.toMatchObject({
      type: { identifier: 'TIMEOUT' },
    });
    server.close();
    await expect(run(`<http:request url="${url}"/>`)).rejects.toMatchObject({
      type: { identifier: 'CONNECTIVITY' },
    });
  });
});

test('credentials do not follow a redirect to another origin, and cookies are kept', async () => {
  const other = await peer();
  const first = await peer(({ url }, response) =>
    response
      .writeHead(302, { Location: url === '/v1/a' ? '/b' : other.url, 'Set-Cookie': 'session=1; Path=/b' })
      .end(),
  );
  const request = `<http:request config-ref="out" path="a"><http:headers>#[{client_secret: 's'}]</http:headers></http:request>`;
  await run(request, {}, { globals: config(first.port, BASIC) });
  expect(first.requests[1].headers).toMatchObject({ authorization: 'Basic dTpwYXNz', cookie: 'session=1' });
  expect(Object.keys(other.requests[0].headers).sort()).toEqual(['connection', 'host', 'x-correlation-id']);
});

test('an OAuth token is reused, and renewed when it is rejected', async () => {
  let issued = 0;
  let calls = 0;
  const { port, url, requests } = await peer((request, response) => {
    if (request.url === '/token') json(response, 200, { access_token: `t${++issued}`, expires_in: 3600 });
    else json(response, ++calls === 3 ? 401 : 200, {});
  });
  const grant = `<http:authentication><oauth:client-credentials-grant-type clientId="id" clientSecret="word" tokenUrl="${url}/token" scopes="read"/></http:authentication>`;
  await run(
    '<foreach collection="#[1 to 3]"><http:request config-ref="out" path="a"/></foreach>',
    {},
    { globals: config(port, grant) },
  );
  expect(requests[0].body).toBe('grant_type=client_credentials&scope=read');
  expect(requests.map(({ headers }) => headers.authorization.replace(/^Basic.*/, 'login'))).toEqual([
    'login',
    'Bearer t1',
    'Bearer t1',
    'Bearer t1',
    'login',
    'Bearer t2',
  ]);
});

test('a proxy gets the whole URL and its own credentials', async () => {
  const [target, proxy] = [await peer(), await peer()];
  const inner = `<http:proxy-config><http:proxy host="127.0.0.1" port="${proxy.port}" username="u" password="pass"/></http:proxy-config>`;
  await run('<http:request config-ref="out" path="a"/>', {}, { globals: config(target.port, inner) });
  expect(proxy.requests).toMatchObject([
    { url: `${target.url}/v1/a`, headers: { 'proxy-authorization': 'Basic dTpwYXNz' } },
  ]);
});

test('a login in the URL is sent as basic authentication', async () => {
  const { port, requests } = await peer();
  await run(`<http:request url="http://u:p%40ss@127.0.0.1:${port}/a"/>`);
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('u:p@ss')}`);
});

test('headers that share a name all pass a proxy', async () => {
  const proxy = await peer();
  const inner = `<http:proxy-config><http:proxy host="127.0.0.1" port="${proxy.port}"/></http:proxy-config>`;
  const request = `<http:request config-ref="out" path="a"><http:headers>#[{Tag: [1, 2]}]</http:headers></http:request>`;
  await run(request, {}, { globals: config(proxy.port, inner) });
  expect(proxy.requests[0].headers.tag).toBe('1, 2');
});

test('a cookie for each record pushes out the oldest, and not one that is in use', async () => {
  const { port, requests } = await peer(({ url }, response) =>
    response.setHeader('Set-Cookie', url === '/v1/login' ? 'session=1; Path=/' : 'seen=1').end(),
  );
  const get = (path) => `<http:request config-ref="out" path="${path}"/>`;
  const each = `<foreach collection="#[1 to 600]">${get("#['$(payload)/a']")}</foreach>`;
  await run(get('login') + each + get('1/a') + get('590/a'), {}, { globals: config(port) });
  expect(requests.slice(-2).map(({ headers }) => headers.cookie)).toEqual(['session=1', 'seen=1; session=1']);
});

test('a response past the limit is refused by its length, and is no outage', async () => {
  const { url } = await peer((_, response) =>
    response.writeHead(200, { 'Content-Length': 2 ** 34 + 1 }).flushHeaders(),
  );
  await expect(run(`<http:request url="${url}"/>`)).rejects.toMatchObject({
    isConnectivity: false,
    message: expect.stringContaining('limit of 16 GiB'),
  });
  expect((await run(`<http:request url="${url}" method="HEAD"/>`)).attributes.statusCode).toBe(200);
});

test('a method that cannot be sent is no outage', async () => {
  const { url } = await peer();
  await expect(
    run(`<http:request url="${url}" method="#[payload]"/>`, { payload: 'a b' }),
  ).rejects.toMatchObject({
    isConnectivity: false,
    message: expect.stringContaining('"A B" cannot be an HTTP method'),
  });
});
