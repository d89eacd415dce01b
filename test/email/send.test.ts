import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import { runProcessors } from '../support/app.ts';

async function mailServer() {
  const received = [];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    authOptional: true,
    onAuth: ({ username, password }, _, done) =>
      password === 'p@ssword' ? done(null, { user: username }) : done(new Error('No')),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') ? new Error('Unknown') : undefined),
    async onData(stream, { envelope }, done) {
      received.push({
        ...(await PostalMime.parse(await buffer(stream))),
        recipients: envelope.rcptTo.map(({ address }) => address),
      });
      done();
    },
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close());
  return { received, port: server.server.address().port };
}

function send(port, payload, { password = 'p@ssword', properties = '' } = {}) {
  return runProcessors(
    `<email:send config-ref="mail" fromAddress="sync@example.org" subject="#[payload.subject]" bccAddresses="#[['log@example.org']]">
      <email:to-addresses><email:to-address value="#[payload.to]"/></email:to-addresses>
      <email:body contentType="text/html"><email:content>#['Grüße']</email:content></email:body>
      <email:attachments>#[{ 'rows.csv': [{ a: 1 }] }]</email:attachments>
    </email:send>`,
    { payload },
    {
      globals: `<email:smtp-config name="mail"><email:smtp-connection host="127.0.0.1" port="${port}" user="me" password="${password}">${properties}</email:smtp-connection></email:smtp-config>`,
    },
  );
}

test('a mail arrives whole, and its subject stays text', async () => {
  const { port, received } = await mailServer();
  await send(port, { to: 'ops@example.org', subject: 'Done\r\nCc: other@example.org' });
  expect(received).toMatchObject([
    {
      subject: 'Done Cc: other@example.org',
      html: expect.stringContaining('Grüße'),
      recipients: ['ops@example.org', 'log@example.org'],
    },
  ]);
  expect(Buffer.from(received[0].attachments[0].content).toString()).toBe('a\n1\n');
});

test('a refused recipient, a wrong password and missing STARTTLS are errors', async () => {
  const { port } = await mailServer();
  const mail = { to: 'ops@example.org', subject: 's' };
  await expect(send(port, { ...mail, to: 'nobody@example.org' })).rejects.toThrow(
    'not for nobody@example.org',
  );
  await expect(send(port, mail, { password: 'mistaken' })).rejects.toMatchObject({
    type: { identifier: 'INVALID_CREDENTIALS' },
  });
  const properties =
    '<email:properties><email:property key="mail.smtp.starttls.enable" value="true"/></email:properties>';
  await expect(send(port, mail, { properties })).rejects.toThrow('STARTTLS');
});

test("Mule 3's endpoint sends the payload and the attachments", async () => {
  const { port, received } = await mailServer();
  await runProcessors(
    `<set-attachment attachmentName="a.txt" value="inside" contentType="text/plain"/>
     <smtp:outbound-endpoint host="127.0.0.1" port="${port}" user="me%40example.org" password="p%40ssword" to="a@example.org, b@example.org" subject="#[payload]"/>`,
    { payload: 'Report' },
    {
      mule: 3,
      globals:
        '<smtp:connector name="smtp" fromAddress="sync@example.org"><smtp:header key="X-Job" value="7"/></smtp:connector>',
    },
  );
  expect(received).toMatchObject([
    {
      subject: 'Report',
      from: { address: 'sync@example.org' },
      recipients: ['a@example.org', 'b@example.org'],
      attachments: [{ filename: 'a.txt' }],
      headers: expect.arrayContaining([expect.objectContaining({ key: 'x-job', value: '7' })]),
    },
  ]);
});

test.each([
  [
    4,
    (
      port,
    ) => `<email:smtp-config name="mail" from="a@example.org"><email:smtp-connection host="127.0.0.1" port="${port}">
      <reconnection><reconnect frequency="1"/></reconnection></email:smtp-connection></email:smtp-config>`,
    () => `<email:send config-ref="mail" toAddresses="#[['b@example.org']]"/>`,
  ],
  [
    3,
    () => '<smtp:connector name="mail"><reconnect frequency="1"/></smtp:connector>',
    (port) =>
      `<smtp:outbound-endpoint host="127.0.0.1" port="${port}" from="a@example.org" to="b@example.org"/>`,
  ],
])('Mule %i reconnects as its configuration says', async (mule, globals, processors) => {
  const { port, received } = await mailServer();
  let connections = 0;
  const flaky = createServer((socket) => {
    if (++connections === 1) socket.resetAndDestroy();
    else socket.pipe(connect(port, '127.0.0.1')).pipe(socket);
  });
  await once(flaky.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void flaky.close());
  const front = flaky.address().port;
  await runProcessors(processors(front), { payload: 'Done' }, { mule, globals: globals(front) });
  expect([connections, received.length]).toEqual([2, 1]);
});

test('STARTTLS is compulsory however its "true" is spelt', async () => {
  const { port, received } = await mailServer();
  const properties =
    '<email:properties><email:property key="mail.smtp.starttls.enable" value="TRUE"/></email:properties>';
  await expect(send(port, { to: 'ops@example.org', subject: 'Done' }, { properties })).rejects.toThrow(
    'STARTTLS',
  );
  expect(received).toEqual([]);
});
