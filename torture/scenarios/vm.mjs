// Rows cross a persistent VM queue. A bad one must end in the failed list.
import { muleXml } from '../../test/support/mule-xml.mjs';
import { CONSUMERS, IN_FLIGHT, messageFlows, REJECT } from '../message-flows.mjs';
import { createSourceTable } from '../source-table.mjs';
import { BAD_EVERY } from '../target.mjs';

const APP = `
<vm:config name="vm"><vm:queues><vm:queue queueName="rows" queueType="PERSISTENT"/></vm:queues></vm:config>
${messageFlows({
  publish: '<vm:publish config-ref="vm" queueName="rows"/>',
  listener: `<vm:listener config-ref="vm" queueName="rows" numberOfConsumers="${CONSUMERS}"/>`,
  onBad: REJECT,
})}`;

export async function setUp({ database }) {
  return {
    files: { 'src/main/mule/app.xml': muleXml(APP) },
    feed: await createSourceTable(database),
    mostPerFeed: 200,
    inFlight: IN_FLIGHT,
    check(ordeal) {
      const [listed, bad] = [ordeal.hinny('failed', 'list').length, Math.floor(ordeal.fed / BAD_EVERY)];
      return listed >= bad ? [] : [`${bad} messages were bad, but only ${listed} are listed`];
    },
  };
}
