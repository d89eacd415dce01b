import { describe, expect, it, vi } from 'vitest';
import { retryQueue } from '../../src/engine/failed/failed-list.ts';
import { loadFolder } from '../support/app.ts';
import { FAIL, log, run, script, setPayload, start } from './support.ts';
import { inbound, outbound, WIRE, wire } from './transport.ts';

async function startWired(body) {
  const transport = wire();
  const loaded = await start(body, { elements: transport.elements });
  const failed = [];
  loaded.app.events.on('item-failed', (item) => failed.push(item));
  return { ...loaded, ...transport, failed, idle: () => loaded.app.runtime.work.idle() };
}

async function retry(app, { id, origin }) {
  await app.runtime.state.commit([{ kind: 'enqueue', queue: retryQueue(origin), value: Buffer.from(id) }]);
  await app.runtime.work.idle();
}

const part = (sequence, size = 3) => ({
  MULE_CORRELATION_ID: 'g',
  MULE_CORRELATION_GROUP_SIZE: size,
  MULE_CORRELATION_SEQUENCE: sequence,
});

describe('splitters and aggregators', () => {
  it('runs the rest of the flow on each part, and gathers what comes through', async () => {
    const { payload, logs } = await run(
      `<splitter expression="#[payload.items]"/><expression-filter expression="payload != 2"/>
       ${log('#[message.correlationSequence]/#[message.correlationGroupSize]')}${setPayload('payload * 10')}`,
      { payload: { items: [1, 2, 3] } },
    );
    expect([payload, logs]).toEqual([
      [10, 30],
      ['1/3', '3/3'],
    ]);
  });

  it('goes on once after an aggregator, also when splits are nested', async () => {
    const { payload, logs } = await run(
      `<collection-splitter/>
       <processor-chain><collection-splitter/>${setPayload('payload + 1')}<collection-aggregator/></processor-chain>
       <collection-aggregator/>${log('#[payload]')}`,
      {
        payload: [
          [1, 2],
          [3, 4, 5],
        ],
      },
    );
    expect([payload, logs]).toEqual([
      [
        [2, 3],
        [4, 5, 6],
      ],
      ['[[2, 3], [4, 5, 6]]'],
    ]);
  });

  it('joins chunks across a transport', async () => {
    const { send, logs, idle } = await startWired(
      `<flow name="a">${inbound('in')}<message-chunk-splitter messageSize="2"/>${outbound('parts')}</flow>
       <flow name="b">${inbound('parts')}<message-chunk-aggregator/>${log('#[payload]')}</flow>`,
    );
    await send('in', 'héllo');
    await idle();
    expect(logs).toEqual(['héllo']);
  });

  it('keeps parts over a restart, in order and each once', async () => {
    const first = await startWired(
      `<flow name="f">${inbound('in')}<collection-aggregator/>${log('#[payload]')}</flow>`,
    );
    await first.send('in', 'c', part(3));
    await first.app.stop();
    const { elements, send } = wire();
    const { app, logs } = await loadFolder(first.folder, { elements });
    await app.start();
    await Promise.all([send('in', 'c', part(3)), send('in', 'b', part(2)), send('in', 'a', part(1))]);
    expect(logs).toEqual(['[a, b, c]']);
  });

  it('lets an incomplete group go on after its time-out, or keeps it as failed', async () => {
    const flow = (
      fails,
    ) => `<flow name="f">${inbound('in')}<collection-splitter/><expression-filter expression="payload != 2"/>
      <collection-aggregator timeout="20" failOnTimeout="${fails}"/>${log('got #[payload]')}</flow>`;
    const lenient = await startWired(flow(false));
    const strict = await startWired(flow(true));
    for (const { send, idle } of [lenient, strict]) await send('in', [1, 2, 3]).then(idle);
    expect(lenient.logs).toEqual(['got [1, 3]']);
    expect(strict.failed.map(({ error }) => error.type)).toEqual(['MULE:TIMEOUT']);
    await retry(strict.app, strict.failed[0]);
    expect(strict.logs.at(-1)).toBe('got [1, 3]');
  });
});

describe('until-successful', () => {
  const scope = (attributes, body) =>
    `<until-successful maxRetries="2" millisBetweenRetries="1" ${attributes}>${body}</until-successful>`;

  it('starts each attempt from the incoming message', async () => {
    const { payload } = await run(
      `<set-variable variableName="tries" value="#[[]]"/>
       ${scope('synchronous="true" failureExpression="#[tries.size() != 3]"', script('tries.add(1); payload = ["n": payload.n * 2]'))}`,
      { payload: { n: 1 } },
    );
    expect(payload).toEqual({ n: 2 });
  });

  it('answers at once, and sends what never succeeds to its dead letter queue', async () => {
    const { app, logs, idle, failed } = await startWired(
      `<wire:endpoint ${WIRE} name="dead" path="dead"/>
       <flow name="f">${scope('ackExpression="#[\'taken\']" deadLetterQueue-ref="dead"', FAIL)}</flow>
       <flow name="g"><inbound-endpoint ref="dead"/>${log('dead #[payload]')}</flow>`,
    );
    expect((await app.trigger('f', { payload: 'x' })).payload).toBe('taken');
    await idle();
    expect([logs.at(-1), failed]).toEqual(['dead x', []]);
  });

  it('keeps a waiting message over a restart, and an exhausted one as failed', async () => {
    const body = `${script("Integer.parseInt('${number}')")}${log('sent #[payload] #[v] #[sessionVars.s]')}`;
    const flow = `<flow name="f"><set-session-variable variableName="s" value="S"/>
      <until-successful maxRetries="1" millisBetweenRetries="\${delay}">${body}</until-successful></flow>`;
    const first = await start(flow, { properties: { number: 'x', delay: '60000' } });
    await first.app.trigger('f', { payload: 'P', vars: { v: 'V' } });
    await vi.waitFor(() => expect(first.logs).toHaveLength(1));
    await first.app.stop();

    const second = await loadFolder(first.folder, { properties: { number: 'x', delay: '1' } });
    const failed = new Promise((resolve) => second.app.events.once('item-failed', resolve));
    await second.app.start();
    const item = await failed;
    await second.app.stop();

    const third = await loadFolder(first.folder, { properties: { number: '1', delay: '1' } });
    await third.app.start();
    await retry(third.app, item);
    expect(third.logs).toEqual(['sent P V S']);
  });
});

describe('redelivery', () => {
  const flow = (
    exceeded,
  ) => `<flow name="f">${inbound('in')}${log('try #[payload]')}${script('payload.n++')}${FAIL}
    <rollback-exception-strategy maxRedeliveryAttempts="1" logException="false">${log('undo')}
      <on-redelivery-attempts-exceeded>${exceeded}</on-redelivery-attempts-exceeded>
    </rollback-exception-strategy></flow>`;
  const expected = ['try {n=1}', 'undo', 'try {n=1}', 'undo', 'gave up {n=1}'];

  it('runs a message again, and then hands it over', async () => {
    const { send, logs, failures } = await startWired(flow(log('gave up #[payload]')));
    await send('in', { n: 1 });
    expect([logs, failures]).toEqual([expected, []]);
  });

  it('counts the deliveries of a transacted source', async () => {
    const { send, logs, failures } = await startWired(flow(log('gave up #[payload]')));
    for (let delivery = 0; delivery < 3; delivery++) await send('in', { n: 1 }, {}, true);
    expect([logs, failures.length]).toEqual([expected, 2]);
  });

  it('fails a message that nothing takes over, so that its source keeps it', async () => {
    const { send, failures } = await startWired(flow(''));
    await send('in', { n: 1 });
    expect(failures.map(({ message }) => message)).toEqual([expect.stringContaining('For input string')]);
  });
});

describe('endpoints', () => {
  it('share a flow, and filter on the way in', async () => {
    const { send, logs } = await startWired(
      `<flow name="f"><composite-source>${inbound('a', '<wildcard-filter pattern="y*"/>')}${inbound('b')}</composite-source>${log('#[payload]')}</flow>`,
    );
    await Promise.all([send('a', 'no'), send('a', 'yes'), send('b', 'also')]);
    expect(logs).toEqual(['yes', 'also']);
  });

  it('give their properties to expressions, old and new', async () => {
    const copy = script('m = [:]; for (p : message.inboundProperties.params) m.put(p.key, 1); payload = m');
    const { send, logs } = await startWired(
      `<flow name="f">${inbound('a')}${copy}${log('#[header:NAME] #[payload]')}</flow>`,
    );
    await send('a', null, { name: 'x', params: { q: '' } });
    expect(logs).toEqual(['x {q=1}']);
  });

  it('match each reply to its request, and time out', async () => {
    const { app } = await startWired(
      `<flow name="ask"><request-reply timeout="300">${outbound('questions')}${inbound('answers')}</request-reply></flow>
       <flow name="answer">${inbound('questions')}<expression-filter expression="payload > 0"/>
         ${script('Thread.sleep(payload); payload *= 2')}${outbound('answers')}</flow>`,
    );
    const replies = await Promise.all([30, 1].map((payload) => app.trigger('ask', { payload })));
    expect(replies.map(({ payload }) => payload)).toEqual([60, 2]);
    await expect(app.trigger('ask', { payload: 0 })).rejects.toThrow('No reply came within 300 ms');
  });
});

describe('in a batch job', () => {
  const job = (
    steps,
  ) => `<batch:job name="job" max-failed-records="-1"><batch:process-records>${steps}</batch:process-records></batch:job>
    <flow name="f"><batch:execute name="job"/></flow>`;

  it('changes records from a commit', async () => {
    const edit = script("record.recordVars.id = payload; records[counter - 1].payload['n'] = counter");
    const { app, logs, idle } = await startWired(
      job(`<batch:step name="a"><batch:commit size="2">${setPayload("['x', 'y']")}<foreach>${edit}</foreach></batch:commit></batch:step>
           <batch:step name="b">${log('#[payload] #[recordVars.id]')}</batch:step>`),
    );
    await app.trigger('f', { payload: [{}, { a: 1 }] }).then(idle);
    expect(logs).toEqual(expect.arrayContaining(['{n=1} x', '{a=1, n=2} y']));
  });

  it('retries a failed record without the edits of its failed step', async () => {
    const { app, logs, idle, failed } = await startWired(
      job(`<batch:step name="a">${script('payload.n *= 2')}${log('now #[payload.n]')}${FAIL}</batch:step>
           <batch:step name="b" accept-policy="ONLY_FAILURES">${log('#[getStepExceptions().a.causeException.message]')}</batch:step>`),
    );
    await app.trigger('f', { payload: [{ n: 1 }] }).then(idle);
    await retry(app, failed[0]);
    expect(logs.filter((line) => line.startsWith('now'))).toEqual(['now 2', 'now 2']);
    expect(logs).toContain('For input string: "x"');
  });
});
