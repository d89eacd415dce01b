import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { checkTestApp, loadFolder, loadTestApp, startTestApp } from '../support/app.ts';
import {
  eventually,
  FAIL,
  failedItems,
  failWhen,
  hasFailed,
  log,
  numbers,
  OUTAGE,
  retryFailed,
  seen,
  sees,
} from './support.ts';

const config = (attributes = '') => `<vm:config name="vm"><vm:queues>
  <vm:queue queueName="a" ${attributes}/><vm:queue queueName="b" ${attributes}/></vm:queues></vm:config>`;
const on = (queue: string) => `config-ref="vm" queueName="${queue}"`;
const SEND = `<flow name="send"><vm:publish ${on('a')}/></flow>`;
const SEND_EACH = `<flow name="sendEach"><foreach><vm:publish ${on('a')}/></foreach></flow>`;
const listen = (body: string, attributes = '', flow = '') =>
  `<flow name="listen" ${flow}><vm:listener ${on('a')} ${attributes}/>${body}</flow>`;

describe.each(['', 'queueType="TRANSIENT"'])('a queue with %j', (type) => {
  const start = (body: string) => startTestApp(config(type) + body);

  test('carries content, its type and the correlation id, but no variables', async () => {
    const running = await start(`
      <flow name="send"><set-variable variableName="v" value="1"/>
        <vm:publish ${on('a')} correlationId="c-1"><vm:content>#[output json --- {n: 12345678901234567890.15}]</vm:content></vm:publish>
      </flow>${listen(log("output java --- [payload.n, correlationId, vars.v default 'none', attributes.queueName] joinBy ' '"))}`);
    await running.app.trigger('send');
    await sees(running, ['12345678901234567890.15 c-1 none a']);
  });

  test('keeps order for one consumer, and keeps a backlog across a stop', async () => {
    const first = await start(
      SEND_EACH + listen(log('payload'), 'numberOfConsumers="1"', 'initialState="stopped"'),
    );
    await first.app.trigger('sendEach', { payload: numbers(50) });
    await first.app.stop();
    const second = await loadFolder(first.folder);
    await second.app.start();
    await second.app.resume('listen');
    await second.app.idle();
    expect(seen(second)).toEqual(numbers(50));
  });

  test('lists a failed message, and runs it again on retry', async () => {
    const running = await start(SEND + listen(log('payload') + FAIL));
    await running.app.trigger('send', { payload: 'x' });
    await hasFailed(running, 1);
    expect(await failedItems(running)).toMatchObject([{ kind: 'message', error: { type: 'APP:BAD' } }]);
    await retryFailed(running);
    await sees(running, ['x', 'x']);
    await running.app.idle();
    await hasFailed(running, 1);
  });

  test('waits out an outage, and still has the message after a stop', async () => {
    const first = await start(SEND + listen(log('payload') + OUTAGE));
    await first.app.trigger('send', { payload: 'x' });
    await eventually(() => expect(seen(first).length).toBeGreaterThan(1));
    expect(await failedItems(first)).toEqual([]);
    expect(await first.app.stop()).toBe(true);
    const second = await loadFolder(first.folder);
    expect(await second.app.runOnce()).toMatchObject({ ok: false, failedItems: 0 });
    expect(seen(second)).toEqual(['x']);
  });

  test('a transaction sends only on commit, and redelivers up to the policy', async () => {
    const running = await start(`${SEND}
      <flow name="listen"><vm:listener ${on('a')} transactionalAction="ALWAYS_BEGIN"><redelivery-policy maxRedeliveryCount="1"/></vm:listener>
        <vm:publish ${on('b')}/>${log("'try ' ++ payload")}${failWhen("payload == 'bad'")}</flow>
      <flow name="out"><vm:listener ${on('b')}/>${log("'out ' ++ payload")}</flow>`);
    for (const payload of ['bad', 'good']) {
      await running.app.trigger('send', { payload });
      await running.app.idle();
    }
    expect(seen(running)).toEqual(['try bad', 'try bad', 'try good', 'out good']);
    expect(await failedItems(running)).toMatchObject([{ error: { type: 'MULE:REDELIVERY_EXHAUSTED' } }]);
  });

  test('consume takes the oldest, gives it back on rollback, and times out', async () => {
    const take = `<vm:consume ${on('a')} timeout="20" timeoutUnit="MILLISECONDS"/>`;
    const { app } = await start(`${SEND_EACH}<flow name="take">${take}</flow>
      <flow name="undo"><try transactionalAction="ALWAYS_BEGIN">${take}${take}${FAIL}</try></flow>`);
    await app.trigger('sendEach', { payload: ['1', '2'] });
    await expect(app.trigger('undo')).rejects.toThrow('bad message');
    expect((await app.trigger('take')).payload).toBe('1');
    expect((await app.trigger('take')).payload).toBe('2');
    await expect(app.trigger('take')).rejects.toMatchObject({ type: { identifier: 'EMPTY_QUEUE' } });
  });

  test('publish-consume gets the result, or the failure', async () => {
    const running = await start(`<flow name="ask"><vm:publish-consume ${on('a')}/></flow>
      ${listen(`${failWhen("payload == 'bad'")}<set-payload value="#[upper(payload)]"/>`)}`);
    const answers = await Promise.all(['p', 'q'].map((payload) => running.app.trigger('ask', { payload })));
    expect(answers.map(({ payload }) => payload)).toEqual(['P', 'Q']);
    await expect(running.app.trigger('ask', { payload: 'bad' })).rejects.toMatchObject({
      type: { identifier: 'PUBLISH_CONSUMER_FLOW_ERROR' },
    });
    expect(await failedItems(running)).toEqual([]);
  });

  test('a full queue makes the sender time out', async () => {
    const { app } = await startTestApp(`${config(`${type} maxOutstandingMessages="2"`)}
      <flow name="send"><vm:publish ${on('a')} timeout="30" timeoutUnit="MILLISECONDS"/></flow>`);
    await app.trigger('send');
    await app.trigger('send');
    await expect(app.trigger('send')).rejects.toMatchObject({ type: { identifier: 'QUEUE_TIMEOUT' } });
  });

  test('--once waits for a chain of queues', async () => {
    const loaded = await loadTestApp(`${config(type)}
      <flow name="tick"><scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
        <foreach collection="#[1 to 300]"><vm:publish ${on('a')}/></foreach></flow>
      ${listen(`<vm:publish ${on('b')}/>`)}<flow name="end"><vm:listener ${on('b')}/>${log('payload')}</flow>`);
    expect(await loaded.app.runOnce()).toMatchObject({ ok: true, flows: { end: { succeeded: 300 } } });
  });
});

test('a transient backlog moves to the store when memory is full, in order', async () => {
  const running = await startTestApp(
    config('queueType="TRANSIENT"') +
      SEND_EACH +
      listen(log('payload'), 'numberOfConsumers="1"', 'initialState="stopped"'),
  );
  await running.app.trigger('sendEach', { payload: numbers(10_020) });
  expect(await running.app.runtime.state.depth('vm/a')).toBe(20);
  await running.app.resume('listen');
  await running.app.idle();
  expect(seen(running)).toEqual(numbers(10_020));
});

test('lists of rows count by their size towards a full memory', async () => {
  const { app } = await startTestApp(config('queueType="TRANSIENT"') + SEND);
  const payload = Array(1000).fill({ id: 1, note: 'x'.repeat(10_000) });
  for (let count = 0; count < 5; count++) await app.trigger('send', { payload });
  expect(await app.runtime.state.depth('vm/a')).toBe(1);
});

test('a large payload is stored in pieces, which go with its message', async () => {
  const payload = randomBytes(3 << 20);
  const first = await startTestApp(`${config()}${SEND}<flow name="take"><vm:consume ${on('a')}/></flow>`);
  await first.app.trigger('send', { payload, mimeType: 'image/png' });
  await first.app.stop();
  const { app } = await loadFolder(first.folder);
  await app.start();
  expect(await app.runtime.state.spaces('message-pieces')).toHaveLength(2);
  const { bytes, mimeType } = await app.trigger('take');
  expect([payload.equals(bytes), mimeType]).toEqual([true, 'image/png']);
  expect(await app.runtime.state.spaces('message-pieces')).toEqual([]);
});

test('a request that has timed out is still worked on, and listed if it fails', async () => {
  const running = await startTestApp(`${config()}${listen(FAIL, '', 'initialState="stopped"')}
    <flow name="ask"><vm:publish-consume ${on('a')} timeout="1" timeoutUnit="MILLISECONDS"/></flow>`);
  await expect(running.app.trigger('ask')).rejects.toMatchObject({ type: { identifier: 'QUEUE_TIMEOUT' } });
  await running.app.resume('listen');
  await hasFailed(running, 1);
});

test('a request is still answered while the app stops', async () => {
  const { app } = await startTestApp(`${config()}${listen('<set-payload value="done"/>')}
    <flow name="ask"><vm:publish-consume ${on('a')}/><vm:publish-consume ${on('a')}/></flow>`);
  const [answer] = await Promise.all([app.trigger('ask'), app.stop()]);
  expect(answer.payload).toBe('done');
});

test('a queue that is not declared is reported at load', async () => {
  const { diagnostics } = await checkTestApp(`${config()}<flow name="f"><vm:publish ${on('c')}/></flow>`);
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining('no queue "c". It has: a, b') }]);
});

describe('Mule 3', () => {
  const start = (body: string) => startTestApp(body, { mule: 3 });

  test('one-way endpoints carry properties and the session into a composite source', async () => {
    const running = await start(`<vm:endpoint name="second" address="vm://b"/>
      <flow name="send"><set-property propertyName="p" value="P"/><set-session-variable variableName="s" value="S"/>
        <vm:outbound-endpoint path="a"/><vm:outbound-endpoint ref="second"/></flow>
      <flow name="in"><composite-source><vm:inbound-endpoint path="a"/><vm:inbound-endpoint ref="second"/></composite-source>
        ${log('payload + message.inboundProperties.p + sessionVars.s')}</flow>`);
    await running.app.trigger('send', { payload: 'x' });
    await sees(running, ['xPS', 'xPS']);
  });

  test('request-response calls the flow, and passes its failure on', async () => {
    const { app } = await start(`
      <flow name="ask"><set-variable variableName="v" value="V"/><vm:outbound-endpoint path="#[payload]" exchange-pattern="request-response"/>
        <set-payload value="#[payload + flowVars.v + message.inboundProperties.r]"/></flow>
      <flow name="a"><vm:inbound-endpoint path="a" exchange-pattern="request-response"/>
        <set-payload value="#[flowVars.v == null ? 'A' : 'leak']"/><set-property propertyName="r" value="R"/></flow>
      <flow name="b"><vm:inbound-endpoint path="b" exchange-pattern="request-response"/>${log('Integer.parseInt(payload)')}</flow>`);
    expect((await app.trigger('ask', { payload: 'a' })).payload).toBe('AVR');
    await expect(app.trigger('ask', { payload: 'b' })).rejects.toThrow('"b"');
    await expect(app.trigger('ask', { payload: 'c' })).rejects.toThrow('No flow is listening at vm://c');
  });

  test('request-reply matches each reply to its request', async () => {
    const { app } = await start(`
      <flow name="ask"><request-reply timeout="30000"><vm:outbound-endpoint path="q"/><vm:inbound-endpoint path="r"/></request-reply></flow>
      <flow name="work"><vm:inbound-endpoint path="q"/><set-payload value="#[payload + '!']"/></flow>`);
    const answers = await Promise.all(numbers(20).map((payload) => app.trigger('ask', { payload })));
    expect(answers.map(({ payload }) => payload)).toEqual(numbers(20).map((number) => `${number}!`));
  });

  test('a transaction rolls back its sends until the attempts are exceeded', async () => {
    const running = await start(`<flow name="send"><vm:outbound-endpoint path="a"/></flow>
      <flow name="in"><vm:inbound-endpoint path="a"><vm:transaction action="ALWAYS_BEGIN"/></vm:inbound-endpoint>
        <vm:outbound-endpoint path="out"><vm:transaction action="ALWAYS_JOIN"/></vm:outbound-endpoint>
        ${log("'try'")}${log('Integer.parseInt(payload)')}
        <rollback-exception-strategy maxRedeliveryAttempts="2"><on-redelivery-attempts-exceeded>
          <set-payload value="gave up"/><vm:outbound-endpoint path="out"/></on-redelivery-attempts-exceeded></rollback-exception-strategy></flow>
      <flow name="out"><vm:inbound-endpoint path="out"/>${log('payload')}</flow>`);
    await running.app.trigger('send', { payload: 'x' });
    await running.app.idle();
    expect(seen(running)).toEqual(['try', 'try', 'try', 'gave up']);
  });
});
