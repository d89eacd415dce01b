import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { probe } from '../polling/rig.ts';
import { loadFolder, startTestApp } from '../support/app.ts';

const DUPLICATE = { type: { identifier: 'DUPLICATE_MESSAGE' } };

it('refuses an id that has passed, also after a restart, but not one whose run failed', async () => {
  const first = await startTestApp(`<flow name="main">
    <idempotent-message-validator idExpression="#[payload]"><os:private-object-store/></idempotent-message-validator>
    <validation:is-null value="#[vars.fail]"/></flow>`);
  await expect(first.app.trigger('main', { payload: 1, vars: { fail: true } })).rejects.not.toMatchObject(
    DUPLICATE,
  );
  await first.app.trigger('main', { payload: 1 });
  await first.app.stop();
  const { app } = await loadFolder(first.folder);
  await app.start();
  await expect(app.trigger('main', { payload: 1 })).rejects.toMatchObject(DUPLICATE);
  const twins = await Promise.allSettled([2, 2].map((payload) => app.trigger('main', { payload })));
  expect(twins.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
});

it('tells apart ids that are raw bytes', async () => {
  const { app } = await startTestApp(
    '<flow name="main"><idempotent-message-validator idExpression="#[payload]"/></flow>',
  );
  const send = (byte) =>
    app.trigger('main', { payload: Buffer.of(byte), mimeType: 'application/octet-stream' });
  await send(0xfe);
  await send(0xff);
  await expect(send(0xff)).rejects.toMatchObject(DUPLICATE);
});

async function cached(strategy, attributes = '') {
  let runs = 0;
  const elements = probe(async (event) => {
    await setTimeout(2);
    if (event.payload === 'bad') throw new Error(`Run ${++runs}`);
    event.payload = ++runs;
  });
  const { app } = await startTestApp(
    `${strategy}<flow name="main"><ee:cache cachingStrategy-ref="C" ${attributes}><probe/></ee:cache></flow>
     <flow name="forget"><ee:invalidate-key cachingStrategy-ref="C"/></flow>
     <flow name="empty"><ee:invalidate-cache cachingStrategy-ref="C"/></flow>`,
    { elements },
  );
  return async (payload, flow = 'main') => (await app.trigger(flow, { payload })).payload;
}

it('works out each payload once, even when asked at once, until it is invalidated', async () => {
  const ask = await cached('<ee:object-store-caching-strategy name="C"/>');
  expect(await Promise.all([ask('a'), ask('a')])).toEqual([1, 1]);
  expect(await ask('b')).toBe(2);
  await ask('a', 'forget');
  expect([await ask('a'), await ask('b')]).toEqual([3, 2]);
  await ask(null, 'empty');
  expect(await ask('b')).toBe(4);
  await expect(ask('bad')).rejects.toThrow('Run 5');
  await expect(ask('bad')).rejects.toThrow('Run 6');
});

it('takes its key, its store and its filter from the app', async () => {
  const ask = await cached(
    `<ee:object-store-caching-strategy name="C" keyGenerationExpression="#[payload.id]">
       <os:private-object-store alias="Answers" entryTtl="60"/></ee:object-store-caching-strategy>`,
    'filterExpression="#[payload.id > 0]"',
  );
  const answers = [
    await ask({ id: 1, x: 1 }),
    await ask({ id: 1, x: 2 }),
    await ask({ id: 0 }),
    await ask({ id: 0 }),
  ];
  expect(answers).toEqual([1, 1, 2, 3]);
});
