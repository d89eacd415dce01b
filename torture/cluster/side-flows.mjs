// What runs beside a scenario's batch job: two schedules, and polled rows that cross a persistent VM queue.
import { muleXml } from '../../test/support/mule-xml.mjs';
import { OFTEN } from '../mule4-job.mjs';

export const CRON_SECONDS = 4;
/** A poller has sixteen rows in hand, and a VM listener as many messages, with some more fetched ahead. */
const IN_FLIGHT = 100;

const TICK = `INSERT INTO ticks VALUES ('NAME', extract(epoch FROM now()))`;
const CRON = `0/${CRON_SECONDS} * * * * ?`;

const tick4 = (name, strategy) => `<flow name="side-${name}">
  <scheduler><scheduling-strategy>${strategy}</scheduling-strategy></scheduler>
  <db:insert config-ref="db"><db:sql>${TICK.replace('NAME', name)}</db:sql></db:insert>
</flow>`;

const MULE_4 = `
${tick4('daily', '<fixed-frequency frequency="1" timeUnit="DAYS"/>')}
${tick4('cron', `<cron expression="${CRON}"/>`)}
<vm:config name="vm"><vm:queues><vm:queue queueName="events" queueType="PERSISTENT"/></vm:queues></vm:config>
<flow name="side-publish">
  <db:listener config-ref="db" table="events" watermarkColumn="n" idColumn="n">${OFTEN}</db:listener>
  <vm:publish config-ref="vm" queueName="events"/>
</flow>
<flow name="side-consume">
  <vm:listener config-ref="vm" queueName="events"/>
  <db:insert config-ref="db">
    <db:sql>INSERT INTO messages VALUES (:n, \${life})</db:sql>
    <db:input-parameters>#[{n: payload.n}]</db:input-parameters>
  </db:insert>
</flow>`;

const tick3 = (name, strategy) => `<flow name="side-${name}">
  <poll>${strategy}
    <db:insert config-ref="db"><db:parameterized-query>${TICK.replace('NAME', name)}</db:parameterized-query></db:insert>
  </poll>
  <logger level="DEBUG"/>
</flow>`;

const MULE_3 = `
${tick3('daily', '<fixed-frequency-scheduler frequency="1" timeUnit="DAYS"/>')}
${tick3('cron', `<schedulers:cron-scheduler expression="${CRON}"/>`)}`;

/** Mule 3 has no table listener, so there it is the schedules alone. */
export async function sideFlows(database, muleVersion) {
  await database.query(`
    CREATE TABLE ticks (flow text, at float8);
    CREATE TABLE events (n int PRIMARY KEY);
    CREATE TABLE messages (n int, life int)`);
  return {
    xml: muleXml(muleVersion === 4 ? MULE_4 : MULE_3),
    mostPerFeed: muleVersion === 4 ? 40 : 0,
    inFlight: IN_FLIGHT,
    feed: (from, to) => database.query(`INSERT INTO events SELECT generate_series(${from}, ${to})`),
  };
}
