import { expect, test } from 'vitest';
import { peer, serve } from '../http/support.ts';
import { runProcessors } from '../support/app.ts';

const resources = { 'web/index.html': '<p>hi</p>', 'web/a b/s.css': 'p{}', 'private.txt': 'no' };

test.each([
  [4, `<http:load-static-resource resourceBasePath="\${mule.home}/apps/\${app.name}/web/"/>`],
  [3, `<http:static-resource-handler resourceBase="\${app.home}/classes/web"/>`],
])('Mule %i serves the files of a folder, and no others', async (mule, processor) => {
  const { url } = await serve(
    `<flow name="a"><http:listener config-ref="in" path="/site/*"/>${processor}</flow>`,
    { mule, resources },
  );
  async function get(path) {
    const response = await fetch(`${url}/site/${path}`);
    return [response.ok, response.headers.get('content-type'), await response.text()];
  }
  expect(await get('')).toEqual([true, 'text/html', '<p>hi</p>']);
  expect(await get('a%20b/s.css')).toEqual([true, 'text/css', 'p{}']);
  expect(await get('..%2Fprivate.txt')).toEqual([
    false,
    expect.anything(),
    expect.stringContaining('not found'),
  ]);
});

test("a form's parts are Mule 3 attachments", async () => {
  const { url } = await serve(
    `<flow name="a"><http:listener config-ref="in" path="/"/><set-variable variableName="all" value="#[[]]"/>
      <foreach collection="#[message.inboundAttachments]">
        <expression-component>flowVars.all.add(payload.dataSource.part.fileName + ':' + payload.getContent())</expression-component>
      </foreach>
      <set-payload value="#[flowVars.all] #[message.inboundAttachments.file.dataSource.getHeader('content-disposition')]"/></flow>`,
    { mule: 3 },
  );
  const body = new FormData();
  body.append('note', 'Zoë');
  for (const name of ['a.csv', 'b.csv']) body.append('file', new Blob(['n'], { type: 'text/csv' }), name);
  expect(await (await fetch(url, { method: 'POST', body })).text()).toBe(
    '[null:Zoë, a.csv:n, b.csv:n] form-data; name="file"; filename="a.csv"',
  );
});

test('a Mule 3 request sends its attachments, and puts the response where its target says', async () => {
  const server = await peer();
  const { text, vars } = await runProcessors(
    `<set-attachment attachmentName="a.json" value="{}" contentType="application/json"/>
     <http:request config-ref="out" method="POST" path="/" target="#[flowVars.answer]"/>
     <set-variable variableName="answer" value="#[flowVars.answer] #[message.inboundProperties.'http.status']"/>`,
    { payload: 'mine' },
    { mule: 3, globals: `<http:request-config name="out" host="127.0.0.1" port="${server.port}"/>` },
  );
  expect([text, vars.answer]).toEqual(['mine', 'ok 200']);
  const [{ body, headers }] = server.requests;
  const file = (await new Response(body, { headers }).formData()).get('a.json');
  expect([file.type, await file.text()]).toEqual(['application/json', '{}']);
});

test('Mule 3 makes a map of a query or a form', async () => {
  const { url } = await serve(
    `<flow name="a"><http:listener config-ref="in" path="/" parseRequest="false"/>
      <http:body-to-parameter-map-transformer/><set-payload value="#[payload.n]"/></flow>`,
    { mule: 3 },
  );
  expect(await (await fetch(`${url}?n=a+b`)).text()).toBe('a b');
  expect(await (await fetch(url, { method: 'POST', body: 'n=c' })).text()).toBe('c');
});

test('a URL that is no address is a failure to connect', async () => {
  const { text } = await runProcessors(
    `<http:request url="nowhere"/><error-handler><on-error-continue type="HTTP:CONNECTIVITY">
      <set-payload value="caught"/></on-error-continue></error-handler>`,
  );
  expect(text).toBe('caught');
});
