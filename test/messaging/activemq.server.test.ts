import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadTestApp, startTestApp } from '../support/app.ts';
import { startActiveMq } from '../support/servers/activemq.mjs';
import { freePort } from '../support/servers/process.mjs';
import { TEXT, unique } from './contract.ts';
import { checkBroadcast } from './examples.ts';
import { jmsConfig, jmsContract, to } from './jms-contract.ts';
import { eventually, log, numbers, seen, sees } from './support.ts';

let broker: Awaited<ReturnType<typeof startActiveMq>>;
beforeAll(async () => {
  broker = await startActiveMq({ tls: true });
});
afterAll(() => broker?.stop());

const echo = (queue = unique()) =>
  `<flow name="echo"><jms:publish ${to(queue)}/><jms:consume ${to(queue)}/></flow>`;

describe('the contract', () => jmsContract(() => broker, true));

describe("ActiveMQ's Java client", () => {
  const SAMPLE = 'plain é€ 😀 \0 end';
  const PRIMITIVES = {
    aBoolean: true,
    aByte: -8,
    aShort: -300,
    anInt: -70000,
    aLong: 9007199254740993n,
    aFloat: 1.1,
    aDouble: 0.1 + 0.2,
    aString: SAMPLE,
  };

  test.each(['', '?jms.useCompression=true'])('sends every body and property type %s', async (query) => {
    const queue = unique();
    const { app } = await startTestApp(
      `${jmsConfig(broker)}<flow name="take"><jms:consume ${to(queue)}/></flow>`,
    );
    await broker.peer(['send-samples', queue], query);
    const text = await app.trigger('take');
    expect(text.payload).toBe(SAMPLE);
    expect(text.attributes.properties.userProperties).toEqual(PRIMITIVES);
    expect(text.attributes.properties.jmsxProperties.jmsxGroupID).toBe('group');
    expect(text.attributes.headers).toMatchObject({
      correlationId: 'from-java',
      type: 'Sample',
      priority: 7,
      deliveryMode: 2,
    });
    const next = async () => (await app.trigger('take')).payload;
    expect(await next()).toEqual(Buffer.from([0, 255, 127]));
    expect(await next()).toEqual({
      ...PRIMITIVES,
      aChar: '€',
      bytes: Buffer.from([1, 2]),
      nested: { list: [1, 'two'] },
      long: SAMPLE.repeat(5000),
    });
    expect(await next()).toEqual([7, 'seven', 7.5, false]);
    expect(await next()).toEqual(Buffer.from('\xac\xed\0\x05t\0\x06object\x79', 'latin1'));
    expect(await next()).toBeNull();
  });

  test('receives every body and property type', async () => {
    const queue = unique();
    const as = (number: string, type: string) => `${number} as Number {class: 'java.lang.${type}'}`;
    const typed = `{a: true, b: ${as('(-8)', 'Byte')}, c: ${as('300', 'Short')}, d: 7, e: 9007199254740993, f: ${as('1.1', 'Float')}, g: 0.25, h: 'é', i: ${as('1', 'Long')}, j: 0.12345678901234567890123}`;
    const shown =
      'a=Boolean:true, b=Byte:-8, c=Short:300, d=Integer:7, e=Long:9007199254740993, f=Float:1.1, g=Double:0.25, h=String:é, i=Long:1, j=String:0.12345678901234567890123';
    const { app } = await startTestApp(`${jmsConfig(broker)}
      <flow name="send"><jms:publish ${to(queue)} priority="6"><jms:message correlationId="c" jmsType="T" sendEncoding="false">
        <jms:properties>#[${typed}]</jms:properties></jms:message></jms:publish></flow>
      <flow name="map"><set-payload value="#[{a: true, d: 7, e: 9007199254740993, g: 0.25, h: 'é', l: {m: [1, null]}, n: 'AB' as Binary}]"/><flow-ref name="send"/></flow>`);
    for (const payload of [SAMPLE, SAMPLE.repeat(5000), Buffer.from([0, 255]), [1, 'two', 2.5]])
      await app.trigger('send', { payload });
    await app.trigger('map');
    const bodies = [
      `text String:${SAMPLE}`,
      `text String:${SAMPLE.repeat(5000)}`,
      'bytes 00ff',
      'stream [Integer:1, String:two, Double:2.5]',
      'map [a=Boolean:true, d=Integer:7, e=Long:9007199254740993, g=Double:0.25, h=String:é, l=[m=[Integer:1, null]], n=4142]',
    ];
    expect(await broker.peer(['describe', queue, 5])).toEqual(
      bodies.map((body) => `${body} | [${shown}] | c | T | priority 6 | mode 2`),
    );
  });

  test('gets the reply to its request', async () => {
    const queue = unique();
    await startTestApp(
      `${jmsConfig(broker)}<flow name="in"><jms:listener ${to(queue)}/><set-payload value="answer"/></flow>`,
    );
    expect(await broker.peer(['ask', queue])).toEqual(['text String:answer true']);
  });
});

test('a wrong password is refused, and never shown', async () => {
  const failing = '<reconnection failsDeployment="true"/>';
  const { app } = await loadTestApp(jmsConfig({ ...broker, password: 'not-the-one' }, failing));
  await expect(app.start()).rejects.toThrow(
    /^The broker refused: User name \[hinny\] or password is invalid\.$/,
  );
});

test('ssl:// checks the certificate', async () => {
  const secure = { ...broker, url: broker.tlsUrl };
  const trust = '<tls:context><tls:trust-store path="broker.pem"/></tls:context>';
  const trusting = await startTestApp(jmsConfig(secure, trust) + echo(), {
    resources: { 'broker.pem': broker.certificate },
  });
  expect((await trusting.app.trigger('echo', { payload: 'x' })).text).toBe('x');
  const wary = await startTestApp(jmsConfig(secure) + echo());
  await expect(wary.app.trigger('echo', { payload: 'x' })).rejects.toThrow('self-signed certificate');
});

test('a message over the limit fails alone', async () => {
  const { app } = await startTestApp(
    jmsConfig({ ...broker, url: `${broker.url}?wireFormat.maxFrameSize=5000` }) + echo(),
  );
  await expect(app.trigger('echo', { payload: 'x'.repeat(6000) })).rejects.toMatchObject({
    type: { identifier: 'ILLEGAL_BODY' },
  });
  expect((await app.trigger('echo', { payload: 'x' })).text).toBe('x');
});

test('the largest message that can be sent can also be received', async () => {
  const queue = unique();
  const { app } =
    await startTestApp(`${jmsConfig({ ...broker, url: `${broker.url}?wireFormat.maxFrameSize=5000` })}
    <flow name="send"><jms:publish ${to(queue)}/></flow><flow name="take"><jms:consume ${to(queue)}/></flow>`);
  let payload = 'x'.repeat(5000);
  while (!(await app.trigger('send', { payload }).catch(() => false))) payload = payload.slice(5);
  expect((await app.trigger('take')).text).toBe(payload);
});

test('a map nests 100 deep, and no deeper', async () => {
  const { app } = await startTestApp(jmsConfig(broker) + echo());
  const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });
  expect((await app.trigger('echo', { payload: nested(100) })).payload).toEqual(nested(100));
  await expect(app.trigger('echo', { payload: nested(101) })).rejects.toThrow('at most 100 deep');
});

test('among concurrent senders, only the one whose message is refused fails', async () => {
  const queue = unique();
  const running =
    await startTestApp(`${jmsConfig({ ...broker, url: `${broker.url}?wireFormat.maxFrameSize=5000` })}
    <flow name="send"><jms:publish ${to(queue)}/></flow><flow name="in"><jms:listener ${to(queue)} numberOfConsumers="1"/>${log(TEXT)}</flow>`);
  const payloads = numbers(30).toSpliced(10, 0, 'x'.repeat(6000));
  const results = await Promise.allSettled(
    payloads.map((payload) => running.app.trigger('send', { payload })),
  );
  expect(results.flatMap(({ status }, index) => (status === 'rejected' ? [index] : []))).toEqual([10]);
  await Promise.all(['31', '32', '33'].map((payload) => running.app.trigger('send', { payload })));
  await sees(running, numbers(33));
});

test('the broadcast example runs on it', () =>
  checkBroadcast([
    '-D',
    `jms.url=${broker.url}?jms.userName=${broker.username}&jms.password=${broker.password}`,
  ]));

test('a slow flow leaves the backlog with the broker', async () => {
  const queue = unique();
  const running = await startTestApp(`${jmsConfig(broker)}
    <flow name="send"><foreach><jms:publish ${to(queue)} persistentDelivery="false"/></foreach></flow>
    <flow name="slow"><jms:listener ${to(queue)}/>${log(TEXT)}<jms:consume ${to(unique())} maximumWait="-1"/></flow>
    <flow name="take"><jms:consume ${to(queue)}/></flow>`);
  await running.app.trigger('send', { payload: numbers(500) });
  await sees(running, numbers(4));
  // The listener has the four that it works on, and up to sixteen in all.
  expect(numbers(17).slice(4)).toContain((await running.app.trigger('take')).text);
});

test('keep-alives hold an idle connection, and find a frozen broker', async () => {
  const queue = unique();
  const running =
    await startTestApp(`${jmsConfig({ ...broker, url: `${broker.url}?wireFormat.maxInactivityDuration=1500` })}
    <flow name="in"><jms:listener ${to(queue)}/>${log(TEXT)}</flow><flow name="send"><jms:publish ${to(queue)}/></flow>
    <flow name="idle"><jms:consume ${to(unique())} maximumWait="5000"/></flow>`);
  await expect(running.app.trigger('idle')).rejects.toMatchObject({ type: { identifier: 'TIMEOUT' } });
  broker.signal('SIGSTOP');
  try {
    await eventually(() => expect(running.logs.join()).toContain('silent for more than 1500 ms'));
  } finally {
    broker.signal('SIGCONT');
  }
  await eventually(() => expect(running.logs.join()).toContain(`Listening to the queue ${queue} again`));
  await running.app.trigger('send', { payload: 'x' });
  await sees(running, ['x']);
});

test('a broker that is killed under load, and down at a start, loses nothing', async () => {
  const queue = unique();
  const url = `failover:(tcp://127.0.0.1:${await freePort()},${broker.url})?randomize=false`;
  const listening = `<flow name="in"><jms:listener ${to(queue)}/>${log(TEXT)}</flow>`;
  const first = await startTestApp(
    `${jmsConfig({ ...broker, url })}${listening}<flow name="send"><foreach><jms:publish ${to(queue)}/></foreach></flow>`,
  );
  const killed = new Promise((resolve) =>
    first.app.events.once('flow-end', () => resolve(broker.halt('SIGKILL'))),
  );
  const sending = first.app.trigger('send', { payload: numbers(300) });
  await killed;
  const second = await startTestApp(jmsConfig(broker) + listening);
  await broker.start();
  await sending;
  await eventually(() => expect(new Set([...seen(first), ...seen(second)]).size).toBe(300));
  for (const { logs } of [first, second])
    await eventually(() => expect(logs.join()).toContain(`Listening to the queue ${queue} again`));
});
