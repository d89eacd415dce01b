// Rows cross a queue on ActiveMQ, which is killed in place of the database. A bad one must reach its dead-letter queue.
import { muleXml } from '../../test/support/mule-xml.mjs';
import { startActiveMq } from '../../test/support/servers/activemq.mjs';
import { CONSUMERS, IN_FLIGHT, messageFlows, REJECT } from '../message-flows.mjs';
import { createSourceTable } from '../source-table.mjs';

const app = ({ url, username, password }) => `
<jms:config name="jms">
  <jms:active-mq-connection username="${username}" password="${password}">
    <jms:factory-configuration brokerUrl="${url}"/>
  </jms:active-mq-connection>
</jms:config>
${messageFlows({
  publish: '<jms:publish config-ref="jms" destination="rows"/>',
  listener: `<jms:listener config-ref="jms" destination="rows" numberOfConsumers="${CONSUMERS}"/>`,
})}
<flow name="dead"><jms:listener config-ref="jms" destination="ActiveMQ.DLQ"/>${REJECT}</flow>`;

export async function setUp({ database }) {
  const broker = await startActiveMq();
  return {
    files: { 'src/main/mule/app.xml': muleXml(app(broker)) },
    feed: await createSourceTable(database),
    mostPerFeed: 200,
    inFlight: IN_FLIGHT,
    crashServer: () => broker.restart('SIGKILL'),
    check: (ordeal) =>
      ordeal.hinny('failed', 'list').map(({ error }) => `a message is in the failed list: ${error.message}`),
    stop: () => broker.stop(),
  };
}
