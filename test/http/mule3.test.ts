import { expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { peer, serve } from './support.ts';

test('a listener gives inbound properties, and answers with the outbound ones', async () => {
  const { url } = await serve(
    `<flow name="a"><http:listener config-ref="in" path="/{id}">
        <http:response-builder><http:header headerName="Id" value="#[message.inboundProperties.'http.uri.params'.id]"/></http:response-builder>
      </http:listener>
      <set-property propertyName="http.status" value="201"/><set-property propertyName="Who" value="#[message.inboundProperties['X-Who']]"/>
      <set-payload value="#[payload.name + message.inboundProperties.'http.query.params'.mark]"/></flow>`,
    { mule: 3 },
  );
  const response = await fetch(`${url}/7?mark=!`, {
    method: 'POST',
    body: new URLSearchParams({ name: 'Ada' }),
    headers: { 'x-who': 'me' },
  });
  expect([
    response.status,
    response.headers.get('id'),
    response.headers.get('who'),
    await response.text(),
  ]).toEqual([201, '7', 'me', 'Ada!']);
});

test('a failure is a 500, whatever status the flow had set', async () => {
  const { url } = await serve(
    `<flow name="a"><http:listener config-ref="in" path="/"/><set-property propertyName="http.status" value="200"/><set-payload value="#[Integer.parseInt('x')]"/></flow>`,
    { mule: 3 },
  );
  expect((await fetch(url)).status).toBe(500);
});

test('a request sends a map as a form, with its builder and the outbound properties', async () => {
  const { port, requests } = await peer();
  const { text } = await runProcessors(
    `<set-property propertyName="Tag" value="t"/>
     <http:request config-ref="out" method="POST" path="/{id}"><http:request-builder>
       <http:uri-param paramName="id" value="#[payload.a]"/><http:query-params expression="#[['q': 'x y']]"/>
     </http:request-builder></http:request>
     <set-payload value="#[message.inboundProperties['http.status']] #[message.payloadAs(java.lang.String)]"/>`,
    { payload: { a: 1 } },
    { mule: 3, globals: `<http:request-config name="out" host="127.0.0.1" port="${port}"/>` },
  );
  expect(requests).toMatchObject([{ url: '/1?q=x%20y', body: 'a=1', headers: { tag: 't' } }]);
  expect(text).toBe('200 ok');
});

test('the older endpoints work as a proxy', async () => {
  const { url } = await peer((_, response) => response.writeHead(404).end('none'));
  const { origin } = await serve(
    `<flow name="a"><http:inbound-endpoint host="127.0.0.1" port="0" path="old"/>
      <http:outbound-endpoint address="${url}/#[message.inboundProperties.id]" method="GET"/>
      <http:response-builder status="#[message.inboundProperties['http.status']]" contentType="text/html"/></flow>`,
    { mule: 3, config: '' },
  );
  const response = await fetch(`${origin}/old/below?id=1`);
  expect([response.status, response.headers.get('content-type'), await response.text()]).toEqual([
    404,
    'text/html',
    'none',
  ]);
});

test('a response builder sets each of its cookies', async () => {
  const { origin } = await serve(
    `<flow name="a"><http:inbound-endpoint host="127.0.0.1" port="0"/><http:response-builder>
      <http:set-cookie name="a" value="1"/><http:set-cookie name="b" value="2" path="/"/></http:response-builder></flow>`,
    { mule: 3, config: '' },
  );
  expect((await fetch(origin)).headers.getSetCookie()).toEqual(['a=1', 'b=2; Path=/']);
});

test('no attachment is lost, whatever the names of the parts', async () => {
  const { url } = await serve(
    `<flow name="a"><http:listener config-ref="in" path="/"/><set-payload value="#[message.inboundAttachments.size()]"/></flow>`,
    { mule: 3 },
  );
  const body = new FormData();
  for (const name of ['file', 'file', 'file-2']) body.append(name, 'text');
  expect(await (await fetch(url, { method: 'POST', body })).text()).toBe('3');
});
