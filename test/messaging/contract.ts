// What every broker must do. A dialect spells the operations in its connector's XML.
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { loadFolder, startTestApp } from '../support/app.ts';
import { eventually, FAIL, failedItems, failWhen, log, numbers, OUTAGE, seen, sees } from './support.ts';

export interface Dialect {
  config(): string;
  /** Makes the queues exist, on a broker where they must. */
  declare?(names: string[]): Promise<unknown>;
  publish(queue: string): string;
  consume(queue: string, attributes?: string): string;
  listener(queue: string, attributes?: string): string;
  ask(queue: string, replyQueue?: string): string;
  ack: string;
  giveBack: string;
  redelivered: string;
  /** How often a message that keeps failing is run, with ackMode AUTO. */
  attempts: number;
  /** Where the broker keeps such a message, if it does. */
  deadLetters?(queue: string): string;
}

export const unique = () => `q${randomUUID().slice(0, 8)}`;
export const TEXT = 'output java --- payload as String';

export function brokerContract(dialect: Dialect) {
  const { publish, consume, listener, ask } = dialect;

  async function start(flows: (a: string, b: string) => string) {
    const [a, b] = [unique(), unique()];
    await dialect.declare?.([a, b]);
    const running = await startTestApp(`${dialect.config()}${flows(a, b)}
      <flow name="send"><foreach>${publish(a)}</foreach></flow>
      <flow name="takeA">${consume(a, 'maximumWait="#[vars.wait]"')}</flow>
      <flow name="takeB">${consume(b, 'maximumWait="#[vars.wait]"')}</flow>`);
    const take = (flow: string, wait = 15_000) => running.app.trigger(flow, { vars: { wait } });
    return {
      ...running,
      send: (...payload: unknown[]) => running.app.trigger('send', { payload }),
      take: async (flow: string) => (await take(flow)).text,
      isEmpty: (flow: string) =>
        expect(take(flow, 50)).rejects.toMatchObject({ type: { identifier: 'TIMEOUT' } }),
    };
  }

  test('delivers in order, with the content type and the correlation id', async () => {
    const running = await start(
      (a) => `
      <flow name="json"><set-payload value="#[output json --- {n: 12345678901234567890.15, s: 'é😀'}]"/>${publish(a)}</flow>
      <flow name="in">${listener(a, 'numberOfConsumers="1"')}
        ${log("output java --- if (payload is Object) [payload.n, payload.s, correlationId] joinBy ' ' else payload")}</flow>`,
    );
    await running.app.trigger('json', { correlationId: 'c-1' });
    await running.send(...numbers(60));
    await sees(running, ['12345678901234567890.15 é😀 c-1', ...numbers(60)]);
  });

  test('consume takes one message at a time, and then times out', async () => {
    const running = await start(() => '');
    await running.send('1', '2');
    expect([await running.take('takeA'), await running.take('takeA')]).toEqual(['1', '2']);
    await running.isEmpty('takeA');
  });

  test('a message that keeps failing is tried again, then kept, and holds up no other', async () => {
    const running = await start(
      (a) => `<flow name="in">${listener(a, 'numberOfConsumers="1" ackMode="AUTO"')}
      ${log(`output java --- (payload as String) ++ ' ' ++ ${dialect.redelivered}`)}${failWhen("payload == 'bad'")}</flow>
      ${dialect.deadLetters ? `<flow name="dead">${dialect.deadLetters(a)}</flow>` : ''}`,
    );
    await running.send('bad', 'good');
    await sees(running, ['bad false', ...Array(dialect.attempts - 1).fill('bad true'), 'good false']);
    if (dialect.deadLetters) expect((await running.app.trigger('dead')).text).toBe('bad');
    expect(await failedItems(running)).toHaveLength(dialect.deadLetters ? 0 : 1);
    await running.app.pause('in');
    await running.isEmpty('takeA');
  });

  test('IMMEDIATE runs a failing message once, and lists it', async () => {
    const running = await start(
      (a) => `<flow name="in">${listener(a, 'ackMode="IMMEDIATE"')}${log(TEXT)}${FAIL}</flow>`,
    );
    await running.send('bad');
    await eventually(async () => expect(await failedItems(running)).toHaveLength(1));
    expect(seen(running)).toEqual(['bad']);
  });

  test('an outage is not held against a message, which is still there after a stop', async () => {
    const running = await start(
      (a) => `<flow name="in">${listener(a, 'ackMode="AUTO"')}${log(TEXT)}${OUTAGE}</flow>`,
    );
    await running.send('x');
    await sees(running, ['x', 'x']);
    expect(await running.app.stop()).toBe(true);
    const next = await loadFolder(running.folder);
    await next.app.start({ sources: false });
    expect(await failedItems(next)).toEqual([]);
    expect((await next.app.trigger('takeA', { vars: { wait: 15_000 } })).text).toBe('x');
  });

  test('a stop under load neither loses nor repeats, and --once takes the rest', async () => {
    const first = await start((a, b) => `<flow name="in">${listener(a)}${publish(b)}${log(TEXT)}</flow>`);
    await first.app.pause('in');
    await first.send(...numbers(200));
    const stopped = new Promise((resolve) =>
      first.app.events.once('flow-end', () => resolve(first.app.stop())),
    );
    await first.app.resume('in');
    await stopped;
    expect(seen(first).length).toBeLessThan(200);
    const second = await loadFolder(first.folder);
    expect(await second.app.runOnce()).toMatchObject({ ok: true });
    expect([...seen(first), ...seen(second)].sort()).toEqual(numbers(200).sort());
  });

  test('MANUAL leaves it to the flow to acknowledge, give back or keep', async () => {
    const running = await start(
      (a) => `<flow name="in">${listener(a, 'ackMode="MANUAL" numberOfConsumers="1"')}${log(TEXT)}
      <choice><when expression="#[payload == 'again' and not ${dialect.redelivered}]">${dialect.giveBack}</when>
        <when expression="#[payload != 'kept']">${dialect.ack}</when></choice></flow>`,
    );
    await running.send('once', 'again', 'kept');
    await sees(running, ['once', 'again', 'again', 'kept']);
    await running.app.pause('in');
    expect(await running.take('takeA')).toBe('kept');
    await running.isEmpty('takeA');
  });

  test('MANUAL may leave many messages unacknowledged, however slowly they come', async () => {
    const running = await start(
      (a) => `<flow name="in">${listener(a, 'ackMode="MANUAL" numberOfConsumers="1"')}${log(TEXT)}
      <set-payload value="#[dw::Runtime::wait(1, 15)]"/></flow>`,
    );
    await running.send(...numbers(40));
    await sees(running, numbers(40));
  });

  test('a message consumed with MANUAL comes back until it is acknowledged', async () => {
    const running = await start(
      (a) => `
      <flow name="peek">${consume(a, 'ackMode="MANUAL"')}${dialect.giveBack}</flow>
      <flow name="finish">${consume(a, 'ackMode="MANUAL"')}${dialect.ack}</flow>`,
    );
    await running.send('x');
    for (const flow of ['peek', 'peek', 'finish']) expect((await running.app.trigger(flow)).text).toBe('x');
    await running.isEmpty('takeA');
  });

  test("a listener's transaction sends only what it commits", async () => {
    const running = await start(
      (a, b) => `<flow name="in">${listener(a, 'transactionalAction="ALWAYS_BEGIN"')}
      ${publish(b)}${failWhen(`not ${dialect.redelivered}`)}</flow>`,
    );
    await running.send('x');
    expect(await running.take('takeB')).toBe('x');
    await running.isEmpty('takeB');
    await running.app.pause('in');
    await running.isEmpty('takeA');
  });

  test("a scope's transaction moves a message, or leaves it", async () => {
    const running = await start(
      (a, b) => `<flow name="move"><try transactionalAction="ALWAYS_BEGIN">
      ${consume(a)}${publish(b)}${failWhen('vars.fails')}</try></flow>`,
    );
    await running.send('x');
    await expect(running.app.trigger('move', { vars: { fails: true } })).rejects.toThrow('bad message');
    await running.isEmpty('takeB');
    await running.app.trigger('move', { vars: { fails: false } });
    expect(await running.take('takeB')).toBe('x');
    await running.isEmpty('takeA');
  });

  test.each(['temporary', 'shared'])('each request gets its own reply, by a %s queue', async (kind) => {
    const { app } = await start(
      (a, b) => `<flow name="ask">${ask(a, kind === 'shared' ? b : undefined)}</flow>
      <flow name="answer">${listener(a)}<set-payload value="#[output java --- payload ++ '!']"/></flow>`,
    );
    const answers = await Promise.all(numbers(8).map((payload) => app.trigger('ask', { payload })));
    expect(answers.map(({ text }) => text)).toEqual(numbers(8).map((number) => `${number}!`));
  });
}
