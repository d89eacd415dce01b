import { expect, test } from 'vitest';
import { systemClock } from '../../src/state/clock.ts';
import { loadFolder, startTestApp } from '../support/app.ts';
import { startAnypointMq } from './anypoint-mq-fake.ts';
import { TEXT } from './contract.ts';
import { eventually, FAIL, failedItems, failWhen, hasFailed, log, numbers, seen, sees } from './support.ts';

const at = (destination: string) => `config-ref="mq" destination="${destination}"`;
const failsWith = (identifier: string) => ({ type: { namespace: 'ANYPOINT-MQ', identifier } });
const subscribe = (body: string, attributes = '', inside = '') =>
  `<flow name="in"><anypoint-mq:subscriber ${at('q')} ${attributes}>${inside}</anypoint-mq:subscriber>${body}</flow>`;
const COUNT = "output java --- payload ++ ' ' ++ attributes.deliveryCount";

async function start(flows: string, queue = {}, { secret = 'mq-secret', path = '' } = {}) {
  const fake = await startAnypointMq({ q: queue, other: {} }, { both: ['q', 'other'] });
  const running = await startTestApp(
    `<global-property name="secret" value="${secret}"/>
     <anypoint-mq:config name="mq"><anypoint-mq:connection url="${fake.url}${path}" clientId="id" clientSecret="#[p('secret')]"/></anypoint-mq:config>
     <flow name="send"><foreach><anypoint-mq:publish ${at('q')} messageGroupId="#[vars.group]"/></foreach></flow>
     <flow name="take"><anypoint-mq:consume ${at('#[payload]')} pollingTime="#[vars.wait default 10000]"/></flow>${flows}`,
  );
  return {
    ...running,
    fake,
    send: (payload: unknown[], vars = {}) => running.app.trigger('send', { payload, vars }),
    take: (payload: string, vars = {}) => running.app.trigger('take', { payload, vars }),
    drained: () => eventually(() => expect(fake.queues.get('q').messages).toEqual([])),
  };
}

test.each(['', '/organizations/org/environments/env'])(
  'an exchange copies a message, with its type and properties %s',
  async (path) => {
    const running = await start(
      `<flow name="fan"><anypoint-mq:publish ${at('both')} messageId="a/b"><anypoint-mq:body>#[output json --- {s: 'é😀'}]</anypoint-mq:body>
      <anypoint-mq:properties>#[{n: 1}]</anypoint-mq:properties></anypoint-mq:publish></flow>`,
      {},
      { path },
    );
    expect((await running.app.trigger('fan')).attributes).toEqual({ messageId: 'a/b' });
    for (const destination of ['q', 'other']) {
      const { payload, attributes } = await running.take(destination);
      expect(payload).toEqual({ s: 'é😀' });
      expect(attributes).toMatchObject({
        destination,
        messageId: 'a/b',
        deliveryCount: 1,
        properties: { n: 1 },
      });
    }
    await running.drained();
  },
);

test('errors have their types, and an expired token is replaced', async () => {
  const running = await start('');
  await expect(running.take('q', { wait: 0 })).rejects.toMatchObject(failsWith('TIMEOUT'));
  running.fake.tokens.clear();
  await expect(running.take('none')).rejects.toMatchObject(failsWith('DESTINATION_NOT_FOUND'));
  await expect(running.take('..')).rejects.toMatchObject(failsWith('DESTINATION_NOT_FOUND'));
  await expect(running.send([Buffer.from([255])])).rejects.toMatchObject(failsWith('ILLEGAL_BODY'));
  const stranger = await start('', {}, { secret: 'wrong' });
  await expect(stranger.send(['x'])).rejects.toThrow('gave no token (status 401)');
});

test('a message holds 10 MiB, and no more', async () => {
  const running = await start('');
  await running.send(['x'.repeat(10 << 20)]);
  expect((await running.take('q')).text).toHaveLength(10 << 20);
  await expect(running.send(['x'.repeat((10 << 20) + 1)])).rejects.toThrow('at most 10 MiB');
});

test('--once stops listening after five minutes, however slow the flow is', async () => {
  const flow = subscribe(log(TEXT)).replace('<flow ', '<flow maxConcurrency="1" ');
  const first = await start(flow);
  await first.app.pause('in');
  await first.app.idle();
  await first.send(numbers(8));
  await first.app.stop();
  let skipped = 0;
  const second = await loadFolder(first.folder, {
    clock: { ...systemClock, now: () => Date.now() + skipped },
  });
  second.app.events.on('flow-end', () => (skipped += 120_000));
  await second.app.runOnce();
  expect(seen(second)).toEqual(numbers(3));
  expect(second.logs.join()).toContain('listens for 5 minutes');
  expect(first.fake.queues.get('q').messages).toHaveLength(5);
});

test('a failing message reaches the dead-letter queue', async () => {
  const running = await start(subscribe(log(COUNT) + FAIL), { deadLetterQueue: 'other', maxDeliveries: 3 });
  await running.send(['x']);
  expect((await running.take('other')).text).toBe('x');
  expect(seen(running)).toEqual(['x 1', 'x 2', 'x 3']);
  expect(await failedItems(running)).toEqual([]);
});

test('with no dead-letter queue, it reaches the failed list', async () => {
  const running = await start(subscribe(FAIL));
  await running.app.pause('in');
  await running.app.idle();
  await running.send(['x']);
  running.fake.queues.get('q').messages[0].deliveries = 25;
  await running.app.resume('in');
  await hasFailed(running, 1);
  await running.drained();
});

test('MANUAL leaves ack and nack to the flow', async () => {
  const verdict = (name: string) =>
    `<anypoint-mq:${name} config-ref="mq" ackToken="#[attributes.ackToken]"/>`;
  const body = `${log(COUNT)}<choice><when expression="#[attributes.deliveryCount == 1]">${verdict('nack')}</when><otherwise>${verdict('ack')}</otherwise></choice>`;
  const running = await start(subscribe(body, 'acknowledgementMode="MANUAL"'));
  await running.send(['x']);
  await running.drained();
  expect(seen(running)).toEqual(['x 1', 'x 2']);
});

test('a slow flow keeps its lock, and fetches little ahead', async () => {
  const prefetch =
    '<anypoint-mq:subscriber-type><anypoint-mq:prefetch maxLocalMessages="1"/></anypoint-mq:subscriber-type>';
  const slow = `${log(COUNT)}<anypoint-mq:consume ${at('other')} pollingTime="20000"/>`;
  const running = await start(subscribe(slow, 'acknowledgementTimeout="1500"', prefetch));
  await running.send(numbers(4));
  await eventually(() => expect(running.fake.renewals).toBeGreaterThan(4));
  expect(running.fake.queues.get('q').messages.map(({ deliveries }) => deliveries)).toEqual([1, 1, 0, 0]);
  for (const messageId of numbers(4))
    running.fake.queues
      .get('other')
      .messages.push({ messageId, headers: {}, body: '', hiddenUntil: 0, deliveries: 0 });
  await running.drained();
  expect(seen(running)).toEqual(['1 1', '2 1', '3 1', '4 1']);
});

test('a FIFO group keeps its order through a failure', async () => {
  const running = await start(
    subscribe(failWhen("payload == '2' and attributes.deliveryCount == 1") + log(TEXT)),
    { fifo: true },
  );
  await running.app.pause('in');
  await running.app.idle();
  await running.send(numbers(5), { group: 'g' });
  await running.app.resume('in');
  await sees(running, numbers(5));
});

test('a polling subscriber comes back after an outage', async () => {
  const polling = `<anypoint-mq:subscriber-type><anypoint-mq:polling fetchSize="2">
    <scheduling-strategy><fixed-frequency frequency="20"/></scheduling-strategy></anypoint-mq:polling></anypoint-mq:subscriber-type>`;
  const running = await start(subscribe(log(TEXT), '', polling));
  running.fake.isDown = true;
  await eventually(() => expect(running.logs.join()).toContain('answered 503'));
  running.fake.isDown = false;
  await running.send(numbers(5));
  await running.drained();
  expect(seen(running).sort()).toEqual(numbers(5));
});

test('a circuit breaker pauses the subscriber, and a success closes it', async () => {
  const breaker =
    '<anypoint-mq:circuit-breaker onErrorTypes="APP:BAD" errorsThreshold="2" tripTimeout="700"/>';
  const running = await start(
    subscribe(
      log(COUNT) + failWhen('attributes.deliveryCount &lt; 3 and payload == 1 as String'),
      '',
      breaker,
    ),
  );
  await running.send(['1']);
  await running.drained();
  const times = running.entries.filter(({ category }) => category === 'seen').map(({ time }) => time);
  expect(times.at(-1) - times[1]).toBeGreaterThanOrEqual(700);
  await running.send(numbers(4).slice(1));
  await running.drained();
});
