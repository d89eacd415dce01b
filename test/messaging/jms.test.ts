import { getEventListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { checkTestApp, loadTestApp, startTestApp } from '../support/app.ts';
import { freePort } from '../support/servers/process.mjs';
import { TEXT } from './contract.ts';
import { jmsConfig, jmsContract, to } from './jms-contract.ts';
import { eventually, FAIL, failedItems, log, numbers, sees } from './support.ts';

const site = { url: 'vm://localhost?broker.persistent=false' };

jmsContract(() => site, false);

test('a higher priority goes first', async () => {
  const running = await startTestApp(`${jmsConfig(site)}
    <flow name="send"><foreach><jms:publish ${to('q')} priority="#[payload]"/></foreach></flow>
    <flow name="in" initialState="stopped"><jms:listener ${to('q')} numberOfConsumers="1"/>${log(TEXT)}</flow>`);
  await running.app.trigger('send', { payload: ['1', '4', '9', '4', '7'] });
  await running.app.resume('in');
  await sees(running, ['9', '7', '4', '4', '1']);
});

test('queues that expressions name are forgotten once they are empty, and lose nothing', async () => {
  const named = to("#['q' ++ vars.n]");
  const { app } = await startTestApp(`${jmsConfig(site)}
    <flow name="each"><foreach><set-variable variableName="n" value="#[payload]"/>
      <jms:publish ${named} persistentDelivery="false" transactionalAction="NOT_SUPPORTED"/>
      <jms:consume ${named} transactionalAction="NOT_SUPPORTED"/></foreach></flow>
    <flow name="meanwhile"><try transactionalAction="ALWAYS_BEGIN">
      <jms:publish ${named} persistentDelivery="false"/><flow-ref name="each"/></try></flow>
    <flow name="take"><jms:consume ${named}/></flow>`);
  await app.trigger('each', { payload: ['kept'] });
  await app.trigger('meanwhile', { payload: numbers(220), vars: { n: 'kept' } });
  expect(app.runtime.localQueues.size).toBeLessThanOrEqual(100);
  expect((await app.trigger('take', { vars: { n: 'kept' } })).payload).toEqual(numbers(220));
});

test('waits for a message leave no listener behind', async () => {
  const running = await startTestApp(`${jmsConfig(site)}<flow name="send"><jms:publish ${to('q')}/></flow>
    <flow name="take"><jms:consume ${to('q')}/></flow>`);
  const listeners = () => getEventListeners(running.app.runtime.stopping, 'abort').length;
  const before = listeners();
  const taking = numbers(5).map(() => running.app.trigger('take'));
  await eventually(() => expect(listeners()).toBe(before + 5));
  // Node holds weakly what removes a listener that was added with a signal.
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  await Promise.all([...taking, ...numbers(5).map((payload) => running.app.trigger('send', { payload }))]);
  expect(listeners()).toBe(before);
});

test('a stop ends a start that is waiting for its broker', async () => {
  const forEver = '<reconnection failsDeployment="true"><reconnect-forever/></reconnection>';
  const { app, logs } = await loadTestApp(jmsConfig({ url: `tcp://127.0.0.1:${await freePort()}` }, forEver));
  const refused = expect(app.start()).rejects.toThrow('Could not connect');
  await eventually(() => expect(logs.join()).toContain('Trying again'));
  expect(await app.stop()).toBe(true);
  await refused;
});

test('an app that listens to the dead-letter queue gets its failed messages there', async () => {
  const running = await startTestApp(`${jmsConfig(site)}<flow name="send"><jms:publish ${to('q')}/></flow>
    <flow name="in"><jms:listener ${to('q')}/>${FAIL}</flow><flow name="dead"><jms:listener ${to('ActiveMQ.DLQ')}/>${log(TEXT)}</flow>`);
  await running.app.trigger('send', { payload: 'x' });
  await sees(running, ['x']);
  expect(await failedItems(running)).toEqual([]);
});

test("a Mule 3 connector takes its settings from ActiveMQ's Spring beans", async () => {
  const bean = (id: string, name: string, properties: string[]) =>
    `<spring:bean id="${id}" class="${name}">${properties.map((each) => `<spring:property ${each}/>`).join('')}</spring:bean>`;
  const running = await startTestApp(
    `<spring:beans>
      ${bean('policy', 'org.apache.activemq.RedeliveryPolicy', ['name="maximumRedeliveries" value="2"', 'name="initialRedeliveryDelay" value="1"', 'name="useExponentialBackOff" value="true"'])}
      ${bean('factory', 'org.apache.activemq.ActiveMQConnectionFactory', ['name="brokerURL" value="vm://localhost"', 'name="redeliveryPolicy" ref="policy"'])}
      ${bean('cached', 'org.springframework.jms.connection.CachingConnectionFactory', ['name="targetConnectionFactory" ref="factory"'])}
    </spring:beans><jms:activemq-connector name="amq" connectionFactory-ref="cached"/>
    <flow name="send"><jms:outbound-endpoint queue="q"/></flow>
    <flow name="in"><jms:inbound-endpoint queue="q"/>${log('message.inboundProperties.JMSXDeliveryCount')}${log('Integer.parseInt(payload)')}</flow>`,
    { mule: 3 },
  );
  await running.app.trigger('send', { payload: 'x' });
  await running.app.idle();
  await sees(running, ['1', '2', '3']);
});

test.each([
  [jmsConfig({ url: 'http://localhost:8161' }), 'A broker URL is written as'],
  [jmsConfig({ url: 'tcp://localhost?connectionTimeout=soon' }), 'must be a whole number'],
  [jmsConfig({ url: 'failover:(tcp://a,tcp://b)?backup=true' }), '"backup" has no effect'],
  [jmsConfig({ url: 'tcp://localhost' }, '<tls:context/>'), 'must be ssl://'],
  [
    `${jmsConfig(site)}<flow name="f"><jms:listener ${to('q')} selector="a = "/><logger/></flow>`,
    'it ends where a name or a value should be',
  ],
  [`${jmsConfig(site)}<flow name="f"><jms:listener ${to('orders.*')}/><logger/></flow>`, 'wildcards'],
  ['<jms:config name="jms"><jms:generic-connection/></jms:config>', 'use <jms:active-mq-connection>'],
])('a setting that cannot work is reported at load: %#', async (xml, message) => {
  expect((await checkTestApp(xml)).diagnostics).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});
