import { describe, expect, test } from 'vitest';
import { runProcessors as run, startTestApp } from '../support/app.ts';

const set = (expression) => `<set-payload value="#[${expression}]"/>`;
const setVar = (name, expression) => `<set-variable variableName="${name}" value="#[${expression}]"/>`;
const raise = (type = 'APP:BAD') =>
  `<raise-error type="${type}" description="#['bad ' ++ (payload default '')]"/>`;
const routes = (...bodies) => bodies.map((body) => `<route>${body}</route>`).join('');

test('a transform runs every script on the incoming event', async () => {
  const result = await run(
    `<ee:transform>
      <ee:message><ee:set-payload>output application/json indent=false --- {n: payload + 1}</ee:set-payload></ee:message>
      <ee:variables><ee:set-variable variableName="before">payload</ee:set-variable></ee:variables>
    </ee:transform>`,
    { payload: 1 },
  );
  expect([result.text, result.vars]).toEqual(['{"n": 2}', { before: 1 }]);
});

test('text mixed with expressions is a template', async () => {
  const { logs } = await run('<logger message="#[payload.a] and #[vars.b] in #[flow.name]"/>', {
    payload: { a: 1 },
    vars: { b: 'x' },
  });
  expect(logs).toEqual(['1 and x in main']);
});

test('a string from JSON has no quotes in text, except in a parsed template', async () => {
  const { logs, text } = await run(
    `<logger message="#[payload.a]"/><logger message="out/#[payload.a].csv"/>
     <parse-template><content>[#[payload.a]]</content></parse-template>`,
    { payload: '{"a": "x"}', mimeType: 'application/json' },
  );
  expect([...logs, text]).toEqual(['x', 'out/x.csv', '["x"]']);
});

test('choice takes the first branch that holds', async () => {
  const choice = `<choice><when expression="#[payload > 10]">${set("'big'")}</when>
    <when expression="payload > 1">${set("'some'")}</when><otherwise>${set("'few'")}</otherwise></choice>`;
  const answers = await Promise.all(
    [20, 5, 0].map(async (payload) => (await run(choice, { payload })).payload),
  );
  expect(answers).toEqual(['big', 'some', 'few']);
});

describe('flow-ref', () => {
  const globals = `<sub-flow name="double">${set('payload * 2')}${setVar('inner', 'true')}</sub-flow>
    <sub-flow name="loop"><flow-ref name="loop"/></sub-flow>`;

  test('with a target leaves all else as it was', async () => {
    const { payload, vars } = await run(
      '<flow-ref name="double" target="twice"/>',
      { payload: 2 },
      { globals },
    );
    expect([payload, vars]).toEqual([2, { twice: 4 }]);
  });

  test('may choose its flow by an expression, as may lookup', async () => {
    const { payload } = await run(
      `<flow-ref name="#['dou' ++ 'ble']"/>${set("lookup('double', payload) + 1")}`,
      { payload: 2 },
      { globals },
    );
    expect(payload).toBe(9);
  });

  test('without end is stopped', async () => {
    await expect(run('<flow-ref name="loop"/>', {}, { globals })).rejects.toThrow('more than 250 deep');
  });
});

describe('foreach', () => {
  test('keeps variables and restores the message', async () => {
    const loop = `<foreach collection="#[payload.items]">${setVar('sum', '(vars.sum default 0) + payload * vars.counter')}${set('0')}</foreach>`;
    const { payload, vars } = await run(loop, { payload: { items: [5, 7] } });
    expect([payload, vars]).toEqual([{ items: [5, 7] }, { sum: 19 }]);
  });

  test('hands over groups, and items of JSON stay JSON', async () => {
    const { logs } = await run('<foreach batchSize="2"><logger message="#[payload]"/></foreach>', {
      payload: '[1,2,3]',
      mimeType: 'application/json',
    });
    expect(logs.map((line) => JSON.parse(line))).toEqual([[1, 2], [3]]);
    const items = await run('<foreach><logger message="#[payload]"/></foreach>', {
      payload: '[{"a":1}]',
      mimeType: 'application/json',
    });
    expect(JSON.parse(items.logs[0])).toEqual({ a: 1 });
  });

  test('goes over many items without deepening the stack', async () => {
    const { vars } = await run(`<foreach collection="#[1 to 100000]">${setVar('last', 'payload')}</foreach>`);
    expect(vars.last).toBe(100000);
  });

  test('refuses what is not a collection', async () => {
    await expect(run('<foreach><logger/></foreach>', { payload: 'text' })).rejects.toThrow(
      'was given String',
    );
  });
});

describe('parallel routers', () => {
  test('scatter-gather gathers messages and merges variables', async () => {
    const { payload, vars } = await run(
      `<scatter-gather>${routes(set('1') + setVar('both', "'a'") + setVar('one', '1'), set('2') + setVar('both', "'b'"))}</scatter-gather>${set('payload..payload')}`,
    );
    expect([payload, vars]).toEqual([[1, 2], { both: ['a', 'b'], one: 1 }]);
  });

  test('parallel-foreach keeps the order and drops variables', async () => {
    const { payload, vars } = await run(
      `<parallel-foreach maxConcurrency="2">${set('payload * 2')}${setVar('v', '1')}</parallel-foreach>${set('payload.payload')}`,
      { payload: [1, 2, 3] },
    );
    expect([payload, vars]).toEqual([[2, 4, 6], {}]);
  });

  test('every route finishes before the composite error', async () => {
    const { payload, logs } =
      await run(`<scatter-gather>${routes(raise(), `<logger message="ran"/>${set('7')}`)}</scatter-gather>
      <error-handler><on-error-continue type="COMPOSITE_ROUTING" logException="false">
        ${set("[error.errorMessage.payload.results.'1'.payload, error.errorMessage.payload.failures.'0'.errorType.identifier]")}
      </on-error-continue></error-handler>`);
    expect([payload, logs]).toEqual([[7, 'BAD'], ['ran']]);
  });

  test('a late route is a time-out', async () => {
    const slow = `<until-successful maxRetries="1" millisBetweenRetries="300">${raise()}</until-successful>`;
    await expect(
      run(`<scatter-gather timeout="20">${routes(set('1'), slow)}</scatter-gather>`),
    ).rejects.toThrow('within 20 ms');
  });
});

test('first-successful starts each route afresh, and round-robin takes turns', async () => {
  const first = await run(
    `<first-successful>${routes(set("'spoilt'") + raise(), set("payload ++ '!'"))}</first-successful>`,
    { payload: 'in' },
  );
  expect(first.payload).toBe('in!');
  const { logs } = await run(
    `<foreach collection="#[1 to 3]"><round-robin>${routes('<logger message="a"/>', '<logger message="b"/>')}</round-robin></foreach>`,
  );
  expect(logs).toEqual(['a', 'b', 'a']);
});

test('until-successful retries from the entry event, then fails as its cause too', async () => {
  const { payload, logs } = await run(
    `<until-successful maxRetries="2" millisBetweenRetries="1"><logger message="#[payload]"/>${set("'changed'")}${raise()}</until-successful>
     <error-handler><on-error-continue type="APP:BAD">${set('error.errorType.identifier')}</on-error-continue></error-handler>`,
    { payload: 'entry' },
  );
  expect(logs.filter((line) => line === 'entry')).toHaveLength(3);
  expect(payload).toBe('RETRY_EXHAUSTED');
});

test('async runs apart, and its error does not reach the flow', async () => {
  const { payload, app, logs } = await run(`<async>${set("'inner'")}${raise()}</async>`, {
    payload: 'outer',
  });
  await app.idle();
  expect(payload).toBe('outer');
  expect(logs.join()).toContain('bad inner');
});

test('parse-template and dynamic-evaluate', async () => {
  const page = await run(
    '<parse-template location="page.txt"/>',
    { payload: 'Ada' },
    { resources: { 'page.txt': 'Hi #[upper(payload)]' } },
  );
  expect(page.text).toBe('Hi ADA');
  const sum = await run(
    '<ee:dynamic-evaluate expression="#[payload]"><ee:parameters>#[{n: 2}]</ee:parameters></ee:dynamic-evaluate>',
    { payload: 'n + 1' },
  );
  expect(sum.payload).toBe(3);
});

describe('errors', () => {
  test('the first clause whose type and condition match runs, and the flow goes on after the try', async () => {
    const { payload } = await run(`<try>${raise('MULE:RETRY_EXHAUSTED')}${set("'skipped'")}<error-handler>
        <on-error-continue type="EXPRESSION">${set("'type'")}</on-error-continue>
        <on-error-continue when="#[false]">${set("'when'")}</on-error-continue>
        <on-error-continue type="APP:X, CONNECTIVITY">${set("'parent'")}</on-error-continue>
      </error-handler></try>${set('[payload, error == null]')}`);
    expect(payload).toEqual(['parent', true]);
  });

  test('a propagated error is logged once, with its place', async () => {
    const { logs } = await run(
      `<try>${raise()}<error-handler><on-error-propagate><logger message="inner"/></on-error-propagate></error-handler></try>
      <error-handler ref="shared"/>`,
      {},
      {
        globals:
          '<error-handler name="shared"><on-error-continue><logger message="outer"/></on-error-continue></error-handler>',
      },
    );
    expect(logs).toEqual(['APP:BAD in raise-error at src/main/mule/app.xml:2: bad ', 'inner', 'outer']);
  });

  test('the default handler serves flows that have none', async () => {
    const globals = `<configuration defaultErrorHandler-ref="all"/><error-handler name="all"><on-error-continue>${set("causedBy(error, 'EXPRESSION')")}</on-error-continue></error-handler>`;
    expect((await run(set('1 / payload'), { payload: 0 }, { globals })).payload).toBe(true);
  });
});

describe('validators', () => {
  test.each([
    ['is-true expression="#[payload == 1]"', 1, 2, 'INVALID_BOOLEAN'],
    ['is-not-null value="#[payload]"', 0, null, 'NULL'],
    ['is-not-blank-string value="#[payload]"', 'a', '  ', 'BLANK_STRING'],
    ['is-not-empty-collection', [1], [], 'EMPTY_COLLECTION'],
    ['is-email email="#[payload]"', 'a.b@example.org', 'a@b', 'INVALID_EMAIL'],
    ['is-url url="#[payload]"', 'https://example.org/a', 'example', 'INVALID_URL'],
    ['is-number value="#[payload]" numberType="INTEGER" maxValue="9"', '9', '10', 'INVALID_NUMBER'],
    ['is-number value="#[payload]" numberType="SHORT"', '-32768', '32768', 'INVALID_NUMBER'],
    [
      'is-number value="#[payload]" numberType="DOUBLE" locale="de" minValue="1,5"',
      '1,6',
      '1,4',
      'INVALID_NUMBER',
    ],
    ['is-time time="#[payload]" pattern="yyyy-MM-dd"', '2024-02-29', '2024-13-01', 'INVALID_TIME'],
    ['matches-regex value="#[payload]" regex="[a-c]+" caseSensitive="false"', 'aBc', 'abcd', 'MISMATCH'],
    ['validate-size value="#[payload]" min="1" max="2"', 'ab', 'abc', 'INVALID_SIZE'],
  ])('%s', async (validator, good, bad, identifier) => {
    const element = `<validation:${validator}/>`;
    expect((await run(element, { payload: good })).payload).toEqual(good);
    await expect(run(element, { payload: bad })).rejects.toMatchObject({
      type: { namespace: 'VALIDATION', identifier },
    });
  });

  test('a bound that is no number is an error', async () => {
    const element = '<validation:is-number value="#[1]" numberType="LONG" maxValue="ten"/>';
    await expect(run(element, {})).rejects.toThrow('"maxValue" must be a number');
  });

  test('all reports every failure, and any needs one success', async () => {
    const two =
      '<validation:is-null value="#[1]" message="one"/><validation:is-true expression="#[payload]" message="two"/>';
    await expect(run(`<validation:all>${two}</validation:all>`, { payload: false })).rejects.toThrow(
      'one\ntwo',
    );
    expect((await run(`<validation:any>${two}</validation:any>`, { payload: true })).payload).toBe(true);
  });
});

test('parallel-foreach gives many messages in order, whether or not they can be copied to disk', async () => {
  const { payload } = await run(
    `<parallel-foreach collection="#[1 to 5000]">
      <choice><when expression="#[(payload mod 1000) == 0]"><file:read path="a.json"/></when></choice>
    </parallel-foreach><set-payload value="#[payload map $.payload]"/>`,
    {},
    { files: { 'a.json': '0' } },
  );
  expect(payload).toEqual(Array.from({ length: 5000 }, (_, index) => ((index + 1) % 1000 ? index + 1 : 0)));
});

test('flows call each other up to the limit, through any number of scopes', async () => {
  const again = '<choice><when expression="#[payload != 249]"><flow-ref name="down"/></when></choice>';
  const globals = `<flow name="down">${set('payload + 1')}${'<try>'.repeat(20)}${again}${'</try>'.repeat(20)}</flow>`;
  expect((await run('<flow-ref name="down"/>', { payload: 0 }, { globals })).payload).toBe(249);
});

test('an async scope that begins itself more often than may be in flight does not wait for itself', async () => {
  const { app, logs } = await startTestApp(`<flow name="tree"><async><choice>
    <when expression="#[payload == 0]"><foreach collection="#[[1, 1]]"><flow-ref name="tree"/></foreach></when>
    <otherwise><logger message="leaf"/></otherwise></choice></async></flow>
    <flow name="forest"><parallel-foreach collection="#[(1 to 10001) map 0]" maxConcurrency="20000">
      <flow-ref name="tree"/></parallel-foreach></flow>`);
  await app.trigger('forest');
  await app.idle();
  expect(logs).toHaveLength(20_002);
});
