// What JMS adds to the contract of every broker.
import { describe, expect, test } from 'vitest';
import { loadFolder, startTestApp } from '../support/app.ts';
import { brokerContract, TEXT, unique } from './contract.ts';
import {
  eventually,
  FAIL,
  failedItems,
  hasFailed,
  log,
  numbers,
  retryFailed,
  seen,
  sees,
} from './support.ts';

export interface JmsSite {
  url: string;
  username?: string;
  password?: string;
}

const login = ({ username, password }: JmsSite) =>
  username ? `username="${username}" password="${password}"` : '';
export const to = (destination: string) => `config-ref="jms" destination="${destination}"`;
const topic = (attributes = '') =>
  `<jms:consumer-type><jms:topic-consumer ${attributes}/></jms:consumer-type>`;

export function jmsConfig(site: JmsSite, inside = '') {
  return `<jms:config name="jms"><jms:active-mq-connection ${login(site)} clientId="${unique()}">${inside}
    <jms:factory-configuration brokerUrl="${site.url}" maxRedelivery="2" initialRedeliveryDelay="10" redeliveryDelay="10"/>
  </jms:active-mq-connection></jms:config>`;
}

export function jmsContract(site: () => JmsSite, keepsDeadLetters: boolean) {
  const start = (flows: (name: string) => string) => startTestApp(jmsConfig(site()) + flows(unique()));

  brokerContract({
    config: () => jmsConfig(site()),
    publish: (queue) => `<jms:publish ${to(queue)}/>`,
    consume: (queue, attributes = '') => `<jms:consume ${to(queue)} ${attributes}/>`,
    listener: (queue, attributes = '') => `<jms:listener ${to(queue)} ${attributes}/>`,
    ask: (queue, replies) =>
      `<jms:publish-consume ${to(queue)}><jms:message>${replies ? `<jms:reply-to destination="${replies}"/>` : ''}</jms:message></jms:publish-consume>`,
    ack: '<jms:ack ackId="#[attributes.ackId]"/>',
    giveBack: '<jms:recover-session ackId="#[attributes.ackId]"/>',
    redelivered: 'attributes.headers.redelivered',
    attempts: 3,
    deadLetters: keepsDeadLetters ? () => `<jms:consume ${to('ActiveMQ.DLQ')}/>` : undefined,
  });

  test('carries headers, typed properties, and map, list and bytes bodies', async () => {
    const { app } = await start(
      (queue) => `<flow name="echo">
      <jms:publish ${to(queue)} priority="8" timeToLive="1" timeToLiveUnit="HOURS" persistentDelivery="false">
        <jms:message jmsType="Order" correlationId="c-2"><jms:reply-to destination="back" destinationType="TOPIC"/>
          <jms:properties>#[{count: 3, big: 9007199254740993, rate: 1.5, ok: true, name: 'n'}]</jms:properties>
          <jms:jmsx-properties jmsxGroupID="g"/></jms:message>
      </jms:publish><jms:consume ${to(queue)}/></flow>`,
    );
    for (const payload of [
      { a: 1, b: { c: ['x'] } },
      [1, 'two'],
      [{ id: 1 }],
      Buffer.from([0, 255]),
      7,
      '',
    ]) {
      expect((await app.trigger('echo', { payload })).payload).toEqual(payload);
    }
    const { headers, properties } = (await app.trigger('echo', { payload: 'x' })).attributes;
    expect(headers).toMatchObject({
      priority: 8,
      deliveryMode: 1,
      JMSType: 'Order',
      correlationId: 'c-2',
      replyTo: { destination: 'back', destinationType: 'TOPIC' },
    });
    expect(headers.expiration - headers.timestamp).toBe(3_600_000);
    expect(properties.userProperties).toMatchObject({
      count: 3,
      big: 9007199254740993n,
      rate: 1.5,
      ok: true,
      name: 'n',
    });
    expect(properties.jmsxProperties).toMatchObject({ jmsxGroupID: 'g', jmsxDeliveryCount: 1 });
    await expect(app.trigger('echo')).rejects.toMatchObject({ type: { identifier: 'ILLEGAL_BODY' } });
  });

  test.each([
    ["n BETWEEN 2 AND 3 AND JMSType = 'T'", '23'],
    ["name LIKE 'a\\_%' ESCAPE '\\' OR name IN ('it''s')", '14'],
    ['NOT (name IS NULL) AND n * 2 - 1 > 2.5', '24'],
    ["NOT (name LIKE '_b%')", '14'],
  ])('the selector %s', async (selector, expected) => {
    const running = await start(
      (queue) => `
      <flow name="send"><foreach collection="#[[{n: 1, name: 'a_1'}, {n: 2, name: 'ab'}, {n: 3}, {n: 4, name: &quot;it's&quot;}, {n: 0, last: true}]]">
        <jms:publish ${to(queue)}><jms:message jmsType="T"><jms:body>#[payload.n as String]</jms:body><jms:properties>#[payload]</jms:properties></jms:message></jms:publish>
      </foreach></flow>
      <flow name="in"><jms:listener ${to(queue)} numberOfConsumers="1" selector="(${selector}) OR last"/>${log(TEXT)}</flow>`,
    );
    await running.app.trigger('send');
    await sees(running, [...expected, '0']);
  });

  test('every subscriber gets a copy, and a durable one also what it missed', async () => {
    const first = await start(
      (name) => `<flow name="send"><jms:publish ${to(name)} destinationType="TOPIC"/></flow>
      <flow name="plain"><jms:listener ${to(name)}>${topic()}</jms:listener>${log("'plain ' ++ payload")}</flow>
      <flow name="durable"><jms:listener ${to(name)}>${topic('durable="true" subscriptionName="s"')}</jms:listener>${log("'durable ' ++ payload")}</flow>`,
    );
    await first.app.trigger('send', { payload: '1' });
    await eventually(() => expect(seen(first).sort()).toEqual(['durable 1', 'plain 1']));
    await Promise.all(['plain', 'durable'].map((flow) => first.app.pause(flow)));
    await first.app.idle();
    await first.app.trigger('send', { payload: '2' });
    await first.app.stop();
    const second = await loadFolder(first.folder);
    await second.app.runOnce();
    expect(seen(second)).toEqual(['durable 2']);
  });

  test('an expired message is not delivered', async () => {
    const { app } = await start(
      (queue) => `<flow name="take"><jms:consume ${to(queue)}/></flow>
      <flow name="send"><jms:publish ${to(queue)} timeToLive="#[payload]"/></flow>`,
    );
    await app.trigger('send', { payload: 1 });
    const sent = Date.now();
    await eventually(() => expect(Date.now()).toBeGreaterThan(sent + 2));
    await app.trigger('send', { payload: 0 });
    expect((await app.trigger('take')).payload).toBe(0);
  });

  test('a failed message that the broker would discard is listed, and can be retried', async () => {
    const running = await start(
      (queue) => `<flow name="send"><jms:publish ${to(queue)} persistentDelivery="false"/></flow>
      <flow name="in"><jms:listener ${to(queue)}/>${log(TEXT)}${FAIL}</flow>`,
    );
    await running.app.trigger('send', { payload: 'x' });
    await hasFailed(running, 1);
    await retryFailed(running);
    await sees(running, ['x', 'x', 'x', 'x']);
  });

  test('the messages of a group keep their order among several consumers', async () => {
    const running = await start(
      (queue) => `<flow name="send"><foreach><jms:publish ${to(queue)}>
        <jms:message><jms:jmsx-properties jmsxGroupID="g"/></jms:message></jms:publish></foreach></flow>
      <flow name="in"><jms:listener ${to(queue)}/>
        <choice><when expression="#[payload == '1' and not attributes.headers.redelivered]">${FAIL}</when></choice>${log(TEXT)}</flow>`,
    );
    await running.app.pause('in');
    await running.app.trigger('send', { payload: numbers(6) });
    await running.app.resume('in');
    await sees(running, numbers(6));
  });

  test('a reply is matched by message id', async () => {
    const { app } = await start(
      (queue) => `<flow name="ask"><jms:publish-consume ${to(queue)} requestReplyPattern="MESSAGE_ID">
        <jms:message><jms:reply-to destination="${queue}.replies"/></jms:message></jms:publish-consume></flow>
      <flow name="in"><jms:listener ${to(queue)}><jms:response requestReplyPattern="MESSAGE_ID"><jms:body>#[vars.answer]</jms:body></jms:response></jms:listener>
        <set-variable variableName="answer" value="#[upper(payload)]"/></flow>`,
    );
    expect((await app.trigger('ask', { payload: 'a' })).payload).toBe('A');
  });

  describe('Mule 3', () => {
    const start3 = (flows: (name: string) => string) =>
      startTestApp(
        `<jms:activemq-connector name="amq" brokerURL="${site().url}" ${login(site())} initialRedeliveryDelay="10" redeliveryDelay="10"/>${flows(unique())}`,
        { mule: 3 },
      );

    test('endpoints pass properties and the session, through a selector', async () => {
      const running = await start3(
        (queue) => `
        <flow name="send"><set-property propertyName="kind" value="#[payload]"/><set-session-variable variableName="s" value="S"/>
          <jms:outbound-endpoint queue="${queue}"/></flow>
        <flow name="in"><jms:inbound-endpoint queue="${queue}"><jms:selector expression="kind = 'b'"/></jms:inbound-endpoint>
          ${log('message.inboundProperties.kind + sessionVars.s + message.inboundProperties.JMSPriority')}</flow>`,
      );
      for (const payload of ['a', 'b']) await running.app.trigger('send', { payload });
      await sees(running, ['bS4']);
    });

    test('request-response and request-reply get their replies', async () => {
      const { app } = await start3(
        (queue) => `
        <flow name="direct"><jms:outbound-endpoint queue="${queue}" exchange-pattern="request-response"/></flow>
        <flow name="scope"><request-reply timeout="15000"><jms:outbound-endpoint queue="${queue}"/><jms:inbound-endpoint queue="${queue}.r"/></request-reply></flow>
        <flow name="mixed"><request-reply timeout="15000"><jms:outbound-endpoint queue="${queue}"/><vm:inbound-endpoint path="r"/></request-reply></flow>
        <flow name="silent"><jms:outbound-endpoint queue="${queue}.none" exchange-pattern="request-response" responseTimeout="20"/></flow>
        <flow name="in"><jms:inbound-endpoint queue="${queue}" exchange-pattern="request-response"/><set-payload value="#[payload + '!']"/></flow>`,
      );
      for (const flow of ['direct', 'scope', 'mixed'])
        expect((await app.trigger(flow, { payload: flow })).payload).toBe(`${flow}!`);
      expect((await app.trigger('silent', { payload: 'x' })).payload).toBeNull();
    });

    test('a transaction rolls back its sends until the attempts are exceeded', async () => {
      const running = await start3(
        (queue) => `<flow name="send"><jms:outbound-endpoint queue="${queue}"/></flow>
        <flow name="in"><jms:inbound-endpoint queue="${queue}"><jms:transaction action="ALWAYS_BEGIN"/></jms:inbound-endpoint>
          <jms:outbound-endpoint topic="${queue}"><jms:transaction action="ALWAYS_JOIN"/></jms:outbound-endpoint>
          ${log("'try'")}${log('Integer.parseInt(payload)')}
          <rollback-exception-strategy maxRedeliveryAttempts="1"><on-redelivery-attempts-exceeded>
            <set-payload value="gave up"/><jms:outbound-endpoint topic="${queue}"/></on-redelivery-attempts-exceeded></rollback-exception-strategy></flow>
        <flow name="out"><jms:inbound-endpoint topic="${queue}"/>${log('payload')}</flow>`,
      );
      await running.app.trigger('send', { payload: 'x' });
      await sees(running, ['try', 'try', 'gave up']);
      expect(await failedItems(running)).toEqual([]);
    });
  });
}
