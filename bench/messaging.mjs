// Persistent VM queues, and ActiveMQ through a flow beside ActiveMQ's own Java client on the same broker.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { muleXml } from '../test/support/mule-xml.mjs';
import { startActiveMq } from '../test/support/servers/activemq.mjs';
import { median, report } from './measure.mjs';

const TARGET_VM_PER_SECOND = 20_000;
/** At least 0.8 times the Java client's throughput. */
const TARGET_TIME_RATIO = 1.25;
const CONSUMERS = 4;
const WORK = '<set-variable variableName="size" value="#[sizeOf(payload)]"/>';

const ACTIVEMQ_CASES = [
  { persistent: true, senders: 1, bytes: 200, count: 400 },
  { persistent: true, senders: 16, bytes: 200, count: 1600 },
  { persistent: false, senders: 1, bytes: 200, count: 16_000 },
  { persistent: false, senders: 1, bytes: 50_000, count: 800 },
];

async function startApp(folder, name, xml) {
  const { loadApp } = await import('../dist/index.mjs');
  const file = join(folder, `${name}.xml`);
  writeFileSync(file, muleXml(xml));
  const app = await loadApp(file, { state: join(folder, name) });
  await app.start();
  return app;
}

async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

function send(app, flow, { count, senders, bytes }) {
  const input = { payload: 'x'.repeat(bytes), vars: { count: count / senders } };
  return Promise.all(Array.from({ length: senders }, () => app.trigger(flow, input)));
}

const sendingFlow = (name, publish) =>
  `<flow name="${name}"><set-variable variableName="body" value="#[payload]"/><foreach collection="#[1 to vars.count]">${publish}</foreach></flow>`;

/** Resolves when the listener's flow has run so many times, and all is acknowledged. */
async function receive(app, count) {
  let left = count;
  await new Promise((resolve, reject) => {
    app.events.on('flow-end', function counted({ flow, error }) {
      if (error) reject(error);
      if (flow !== 'receive' || --left > 0) return;
      app.events.off('flow-end', counted);
      resolve();
    });
  });
  await app.idle();
}

async function vmQueues(folder, quick) {
  const app = await startApp(
    folder,
    'vm',
    `<vm:config name="vm"><vm:queues><vm:queue queueName="q" queueType="PERSISTENT"/></vm:queues></vm:config>
     ${sendingFlow('send', '<vm:publish config-ref="vm" queueName="q"><vm:content>#[vars.body]</vm:content></vm:publish>')}
     <flow name="receive"><vm:listener config-ref="vm" queueName="q"/>${WORK}</flow>`,
  );
  // Each sender waits for a sync, so the first line shows what the disk allows the others.
  for (const senders of [1, 16, 64, 256]) {
    const load = { count: Math.min(senders * 200, 12_800) * (quick ? 1 : 8), senders, bytes: 200 };
    const times = [];
    const cpu = process.cpuUsage();
    for (let round = 0; round < 3; round++)
      times.push(await seconds(() => Promise.all([receive(app, load.count), send(app, 'send', load)])));
    const { user, system } = process.cpuUsage(cpu);
    const note = `${Math.round(load.count / median(times))} messages/s, ${Math.round((user + system) / 3 / load.count)} µs of CPU each`;
    const figures = {
      hinny: median(times),
      ceiling: load.count / TARGET_VM_PER_SECOND,
      unit: 's',
      target: senders > 1 ? 1 : undefined,
      note,
    };
    report(`Persistent VM, ${senders} sending, at 20,000/s`, figures);
  }
  await app.stop();
}

function jmsApp({ url, username, password }) {
  const publish = (
    persistent,
  ) => `<jms:publish config-ref="jms" destination="hinny" persistentDelivery="${persistent}">
    <jms:message><jms:body>#[vars.body]</jms:body></jms:message></jms:publish>`;
  return `<jms:config name="jms"><jms:active-mq-connection username="${username}" password="${password}">
      <jms:factory-configuration brokerUrl="${url}"/></jms:active-mq-connection></jms:config>
    ${[true, false].map((persistent) => sendingFlow(`send-${persistent}`, publish(persistent))).join('')}
    <flow name="flush"><jms:publish config-ref="jms" destination="#[uuid()]" destinationType="TOPIC" persistentDelivery="#[payload]"/></flow>
    <flow name="receive" initialState="stopped">
      <jms:listener config-ref="jms" destination="hinny" numberOfConsumers="${CONSUMERS}"/>${WORK}</flow>`;
}

async function activeMq(folder, quick) {
  const broker = await startActiveMq({ optimised: true });
  const peer = broker.spawnPeer(['measure', 'java']);
  const answers = createInterface(peer.stdout)[Symbol.asyncIterator]();
  async function java(action, threads, { count, bytes, persistent }) {
    peer.stdin.write(`${action} ${count} ${threads} ${bytes} ${persistent}\n`);
    return Number((await answers.next()).value);
  }
  try {
    const app = await startApp(folder, 'jms', jmsApp(broker));
    for (const load of ACTIVEMQ_CASES) {
      // The first message to a destination is confirmed, and only after all that went before on its connection.
      const flush = (persistent) => () => app.trigger('flush', { payload: persistent });
      const rounds = [];
      for (let round = 0; round <= (quick ? 3 : 7); round++) {
        const javaSend = await java('send', load.senders, load);
        const javaReceive = await java('receive', CONSUMERS, load);
        const hinnySend = await seconds(() =>
          send(app, `send-${load.persistent}`, load).then(flush(load.persistent)),
        );
        const hinnyReceive = await seconds(() =>
          Promise.all([receive(app, load.count), app.resume('receive')]).then(flush(true)),
        );
        await app.pause('receive');
        await app.idle();
        // The first round warms up all three.
        if (round > 0) rounds.push({ send: [hinnySend, javaSend], receive: [hinnyReceive, javaReceive] });
      }
      for (const action of ['send', 'receive']) {
        const [hinny, ceiling] = [0, 1].map((side) => median(rounds.map((round) => round[action][side])));
        const kind = `${load.persistent ? 'persistent' : 'transient'} ${load.bytes} B, ${action === 'send' ? load.senders : CONSUMERS} at once`;
        const note = `${Math.round(load.count / hinny)} messages/s, and Java ${Math.round(load.count / ceiling)}`;
        report(`ActiveMQ ${action}, ${kind}`, { hinny, ceiling, unit: 's', target: TARGET_TIME_RATIO, note });
      }
    }
    await app.stop();
  } finally {
    peer.kill();
    await broker.stop();
  }
}

export async function run({ folder, quick }) {
  await vmQueues(folder, quick);
  await activeMq(folder, quick);
}
