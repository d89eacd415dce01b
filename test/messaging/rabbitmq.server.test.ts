import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTestApp } from '../support/app.ts';
import { freePort } from '../support/servers/process.mjs';
import { startRabbitMq } from '../support/servers/rabbitmq.mjs';
import { brokerContract, TEXT, unique } from './contract.ts';
import { eventually, FAIL, hasFailed, log, numbers, seen, sees } from './support.ts';

// RabbitMQ forgets a queue that is declared just before it is killed, so this one is declared first of all.
const SURVIVOR = 'survivor';

let broker: Awaited<ReturnType<typeof startRabbitMq>>;
beforeAll(async () => {
  broker = await startRabbitMq();
  await declare([SURVIVOR]);
});
afterAll(() => broker?.stop());

const config = (attributes = '') =>
  `<amqp:config name="amqp"><amqp:connection host="${broker.host}" port="${broker.port}" ${attributes}/></amqp:config>`;
const from = (queue: string) => `config-ref="amqp" queueName="${queue}"`;
const keys = (...values: string[]) =>
  `<amqp:routing-keys>${values.map((value) => `<amqp:routing-key value="${value}"/>`).join('')}</amqp:routing-keys>`;
const publish = (queue: string) => `<amqp:publish config-ref="amqp">${keys(queue)}</amqp:publish>`;
const declare = (names: string[], options = {}) =>
  broker.withChannel((channel) => Promise.all(names.map((name) => channel.assertQueue(name, options))));
const failsWith = (identifier: string) => ({ type: { identifier } });

const ask = (queue: string, replies?: string, attributes = '') =>
  `<amqp:publish-consume config-ref="amqp" exchangeName="" routingKey="${queue}" ${attributes}>
    <amqp:message>${replies ? `<amqp:properties replyTo="${replies}"/>` : ''}</amqp:message></amqp:publish-consume>`;

describe('the contract', () =>
  brokerContract({
    config,
    declare,
    publish,
    consume: (queue, attributes = '') => `<amqp:consume ${from(queue)} ${attributes}/>`,
    listener: (queue, attributes = '') => `<amqp:listener ${from(queue)} ${attributes}/>`,
    ask,
    ack: '<amqp:ack ackId="#[attributes.ackId]"/>',
    giveBack: '<amqp:reject ackId="#[attributes.ackId]" requeue="true"/>',
    redelivered: 'attributes.envelope.redeliver',
    attempts: 6,
  }));

test('declares what is missing, routes by key, and carries properties and headers', async () => {
  const name = unique();
  const { app, logs } = await startTestApp(`${config()}<amqp:exchange-definition name="topic" type="TOPIC"/>
    <flow name="send"><amqp:publish config-ref="amqp" exchangeName="${name}" fallbackExchangeDefinition="topic">${keys('a.1', 'b.1')}
      <amqp:message><amqp:properties messageId="m" priority="3"/><amqp:headers>#[{n: 1, nested: {list: [true, 'é']}}]</amqp:headers></amqp:message></amqp:publish></flow>
    <flow name="take"><amqp:consume ${from(name)} maximumWait="#[payload]">
      <amqp:fallback-queue-definition exchangeToBind="${name}" bindingRoutingKey="b.*"/></amqp:consume></flow>`);
  await app.trigger('send', { payload: 'unheard' });
  expect(logs.join()).toContain('reached no queue');
  await expect(app.trigger('take', { payload: 1 })).rejects.toMatchObject(failsWith('TIMEOUT'));
  await app.trigger('send', { payload: { id: 1 } });
  const { payload, attributes } = await app.trigger('take', { payload: 15_000 });
  expect(payload).toEqual({ id: 1 });
  expect(attributes).toMatchObject({
    envelope: { exchange: name, routingKey: 'b.1' },
    properties: { messageId: 'm', priority: 3, deliveryMode: 'PERSISTENT' },
    headers: { n: 1, nested: { list: [true, 'é'] } },
  });
});

test('what the broker refuses is an error of its own type', async () => {
  const full = unique();
  await declare([full], { maxLength: 0, overflow: 'reject-publish' });
  const { app } = await startTestApp(`${config()}
    <flow name="EXCHANGE_NOT_FOUND"><amqp:publish config-ref="amqp" exchangeName="none"/></flow>
    <flow name="UNROUTABLE_MESSAGE"><amqp:publish config-ref="amqp">${keys('none')}</amqp:publish></flow>
    <flow name="QUEUE_NOT_FOUND"><amqp:consume ${from('none')}/></flow>
    <flow name="PUBLISHING">${publish(full)}</flow>`);
  for (const flow of app.flowNames)
    await expect(app.trigger(flow, { payload: 'x' })).rejects.toMatchObject(failsWith(flow));
  const stranger = await startTestApp(
    `${config('password="wrong"')}<flow name="send">${publish(full)}</flow>`,
  );
  await expect(stranger.app.trigger('send', { payload: 'x' })).rejects.toThrow('ACCESS-REFUSED');
});

test("a failed message is listed, and reaches the queue's dead-letter exchange", async () => {
  const [queue, dead] = [unique(), unique()];
  await declare([dead]);
  await declare([queue], { deadLetterExchange: '', deadLetterRoutingKey: dead });
  const running = await startTestApp(`${config()}<flow name="send">${publish(queue)}</flow>
    <flow name="in"><amqp:listener ${from(queue)}/>${FAIL}</flow>
    <flow name="dead"><amqp:listener ${from(dead)}/>${log("output java --- attributes.headers['x-death'][0].reason")}</flow>`);
  await running.app.trigger('send', { payload: 'x' });
  await hasFailed(running, 1);
  await sees(running, ['rejected']);
});

test('TLS checks the certificate, and a second address stands in for the first', async () => {
  const queue = unique();
  await declare([queue]);
  const app = async (inside: string) => {
    const xml = `<amqp:config name="amqp"><amqp:connection host="${broker.host}" port="${await freePort()}" useTls="true">${inside}
        <amqp:fallback-addresses><amqp:fallback-address host="${broker.host}" port="${broker.tlsPort}"/></amqp:fallback-addresses>
      </amqp:connection></amqp:config><flow name="echo">${publish(queue)}<amqp:consume ${from(queue)}/></flow>`;
    return (await startTestApp(xml, { resources: { 'broker.pem': broker.certificate } })).app;
  };
  const trusting = await app('<tls:context><tls:trust-store path="broker.pem"/></tls:context>');
  expect((await trusting.trigger('echo', { payload: 'x' })).text).toBe('x');
  await expect((await app('')).trigger('echo', { payload: 'x' })).rejects.toThrow('self-signed certificate');
});

describe('a shared reply queue', () => {
  async function startAsking() {
    const [requests, replies, silent] = [unique(), unique(), unique()];
    await declare([requests, replies, silent]);
    const { app } = await startTestApp(`${config()}<flow name="ask">${ask(requests, replies)}</flow>
      <flow name="unheard">${ask(silent, replies, 'maximumWait="#[payload]"')}</flow>
      <flow name="answer"><amqp:listener ${from(requests)}/><set-payload value="#[output java --- payload ++ '!']"/></flow>`);
    return { app, requests, replies };
  }
  const counts = (queue: string) => broker.withChannel((channel) => channel.checkQueue(queue));

  test('serves many requests of two apps, and is left empty', async () => {
    const { app, requests, replies } = await startAsking();
    const other = await startTestApp(`${config()}<flow name="ask">${ask(requests, replies)}</flow>`);
    const answers = await Promise.all(
      numbers(400).map((payload, index) => (index % 2 ? app : other.app).trigger('ask', { payload })),
    );
    expect(answers.map(({ text }) => text)).toEqual(numbers(400).map((number) => `${number}!`));
    expect(await counts(replies)).toMatchObject({ messageCount: 0, consumerCount: 0 });
  });

  test('gives one reply to each of the requests that have the same correlation id', async () => {
    const { app } = await startAsking();
    const answers = await Promise.all(
      numbers(5).map((payload) => app.trigger('ask', { payload, correlationId: 'same' })),
    );
    expect(answers.map(({ text }) => text).sort()).toEqual(numbers(5).map((number) => `${number}!`));
  });

  test('outlasts a request that times out, and fails the waiting ones when it is deleted', async () => {
    const { app, replies } = await startAsking();
    const waiting = Promise.allSettled([1, 2].map(() => app.trigger('unheard', { payload: 20_000 })));
    await expect(app.trigger('unheard', { payload: 1 })).rejects.toMatchObject(failsWith('TIMEOUT'));
    expect((await app.trigger('ask', { payload: 'a' })).text).toBe('a!');
    await broker.withChannel((channel) => channel.deleteQueue(replies));
    const cutOff = { reason: failsWith('CONNECTIVITY') };
    expect(await waiting).toMatchObject([cutOff, cutOff]);
    await declare([replies]);
    expect((await app.trigger('ask', { payload: 'b' })).text).toBe('b!');
  });
});

test('a slow flow leaves the backlog with the broker', async () => {
  const [queue, silent] = [unique(), unique()];
  await declare([queue, silent]);
  const running = await startTestApp(`${config()}<flow name="send"><foreach>${publish(queue)}</foreach></flow>
    <flow name="slow"><amqp:listener ${from(queue)} numberOfConsumers="1"/><amqp:consume ${from(silent)} maximumWait="-1"/></flow>`);
  await running.app.trigger('send', { payload: numbers(50) });
  const { messageCount } = await broker.withChannel((channel) => channel.checkQueue(queue));
  expect(messageCount).toBe(50 - 16);
});

test('a broker that is killed under load loses nothing', async () => {
  const queue = SURVIVOR;
  const running =
    await startTestApp(`${config()}<flow name="in"><amqp:listener ${from(queue)}/>${log(TEXT)}</flow>
    <flow name="send"><foreach><amqp:publish config-ref="amqp"><reconnect-forever frequency="200"/>${keys(queue)}</amqp:publish></foreach></flow>`);
  const restarted = new Promise((resolve) =>
    running.app.events.once('flow-end', () => resolve(broker.restart('SIGKILL'))),
  );
  await Promise.all([running.app.trigger('send', { payload: numbers(200) }), restarted]);
  await eventually(() => expect(new Set(seen(running)).size).toBe(200), 60_000);
  expect(running.logs.join()).toContain(`Listening to the queue ${queue} again`);
});
