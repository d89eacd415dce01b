import { expect, it } from 'vitest';
import { runProcessors, startTestApp } from '../support/app.ts';

const options = { mule: 3, globals: '<objectstore:config name="S" partition="customers"/>' };
const store = (value, attributes = '') =>
  `<objectstore:store config-ref="S" key="k" value-ref="#[${value}]" ${attributes}/>`;
const RETRIEVE = '<objectstore:retrieve config-ref="S" key="k"/>';

it.each([
  [store(1), 'incoming'],
  [store(1) + store(2, 'overwrite="true"') + RETRIEVE, 2],
  ['<objectstore:retrieve config-ref="S" key="k" defaultValue-ref="#[7]"/>', 7],
  [
    `${store(1)}<objectstore:retrieve config-ref="S" key="k" targetProperty="v"/><set-payload value="#[flowVars.v + 1]"/>`,
    2,
  ],
  [`${store(1)}<objectstore:retrieve-store config-ref="S" key="k" storeValue-ref="#[5]"/>`, 1],
  [`${store(1)}<objectstore:retrieve-store config-ref="S" key="k" storeValue-ref="#[5]"/>${RETRIEVE}`, 5],
  [`${store(1)}<objectstore:remove config-ref="S" key="k"/>`, 1],
  ['<objectstore:remove config-ref="S" key="k" ignoreNotExists="true"/>', null],
  [`${store(1)}<objectstore:contains key="k"/>`, false],
  [
    `${store(1)}<objectstore:dispose-store config-ref="S"/><objectstore:contains config-ref="S" key="k"/>`,
    false,
  ],
  ['<objectstore:dual-store key="a" value-ref="#[payload]"/><objectstore:all-keys/>', ['a', 'incoming']],
])('%s gives %j', async (processors, payload) => {
  expect((await runProcessors(processors, { payload: 'incoming' }, options)).payload).toEqual(payload);
});

it.each([
  [store(1) + store(2), /already has the key "k"/],
  [RETRIEVE, /has no key "k"/],
])('%s fails', async (processors, message) => {
  await expect(runProcessors(processors, {}, options)).rejects.toThrow(message);
});

it('filters out a repeated id, or throws if asked', async () => {
  const flow = (name, attributes) => `<flow name="${name}">
    <idempotent-message-filter idExpression="#[payload]" ${attributes}><in-memory-store name="${name}"/></idempotent-message-filter>
    <logger message="#[payload]"/></flow>`;
  const { app, logs } = await startTestApp(flow('quiet', '') + flow('loud', 'throwOnUnaccepted="true"'), {
    mule: 3,
  });
  for (const payload of ['a', 'b', 'a']) await app.trigger('quiet', { payload });
  expect(logs).toEqual(['a', 'b']);
  await app.trigger('loud', { payload: 'a' });
  await expect(app.trigger('loud', { payload: 'a' })).rejects.toThrow(/already passed/);
});

it('caches the payload with its outbound properties', async () => {
  const { app, logs } = await startTestApp(
    `<ee:object-store-caching-strategy name="C" keyGenerationExpression="#[payload]">
       <managed-store storeName="answers" persistent="true" maxEntries="-1" entryTTL="60000"/>
     </ee:object-store-caching-strategy>
     <flow name="main"><ee:cache cachingStrategy-ref="C">
       <logger message="worked"/><set-property propertyName="cost" value="3"/><set-payload value="answer"/>
     </ee:cache><logger message="#[payload] #[message.outboundProperties.cost]"/></flow>`,
    { mule: 3 },
  );
  for (const payload of ['a', 'a']) await app.trigger('main', { payload });
  expect(logs).toEqual(['worked', 'answer 3', 'answer 3']);
});

it("takes a Spring bean of one of Mule's own classes as a store", async () => {
  const globals = `<spring:beans><spring:bean id="bean" class="org.mule.util.store.SimpleMemoryObjectStore"/></spring:beans>
    <objectstore:config name="S" objectStore-ref="bean"/><objectstore:config name="Same" objectStore-ref="bean"/>`;
  const processors = `${store(1)}<objectstore:retrieve config-ref="Same" key="k"/>`;
  expect((await runProcessors(processors, {}, { mule: 3, globals })).payload).toBe(1);
});
