import { expect, test } from 'vitest';
import { compileScript } from '../../src/dataweave/compile.ts';
import { namedInputs, STANDALONE_NAMES } from '../../src/dataweave/named-inputs.ts';
import { compileForFlow } from '../../src/dataweave/worker/offload.ts';
import { encodeData } from '../../src/formats/index.ts';
import { BinaryBuilder } from '../../src/values/binary.ts';
import { Content } from '../../src/values/content.ts';
import { JSON_TYPE } from '../../src/values/media-type.ts';
import { objectOf } from '../../src/values/object.ts';
import { runProcessors } from '../support/app.ts';

const ROWS = Array.from(
  { length: 20_000 },
  (_, id) => `{"id":${id},"price":1.10,"note":"${'é'.repeat(20)}"}`,
);
const LARGE_JSON = `[${ROWS}]`;

function setUp(vars = {}) {
  const bytes = new BinaryBuilder();
  bytes.append(Buffer.from(LARGE_JSON));
  const payload = new Content(bytes.build(), JSON_TYPE);
  const logs = [];
  const property = { minArguments: 1, maxArguments: 1, isConstant: true, call: (_, [name]) => `<${name}>` };
  const host = {
    resource: (path) => (path === 'Tax.dwl' ? Buffer.from('fun tax(amount) = amount * 0.2') : undefined),
    hostFunction: (name) => (name === 'p' ? property : undefined),
    log: (line) => logs.push(line),
  };
  const bindings = namedInputs(new Map(Object.entries({ payload, vars: objectOf(vars) })));
  return { payload, logs, bindings, options: { names: STANDALONE_NAMES, host } };
}

async function outcome(compile, source, method, vars) {
  const { payload, logs, bindings, options } = setUp(vars);
  const result = await (async () => compile(source, options)[method](bindings))().then(
    (data) => Buffer.from(encodeData([data])).toString('base64'),
    (error) => `${error.name} ${error.code} ${error.message}`,
  );
  return { seen: { result, logs }, wasParsedHere: payload.parsed !== undefined };
}

test.each([
  ['run', 'output json --- payload orderBy -$.id'],
  ['run', 'output java --- payload map { id: $.id, price: $.price, day: |2024-01-01| + |P1D| }'],
  ['run', 'output java --- payload groupBy $.id'],
  ['run', 'import tax from Tax output csv --- payload map { tax: tax($.price), env: p("env"), n: vars.n }'],
  ['evaluate', 'log("count", sizeOf(payload)) > vars.n and !vars.absent?'],
  ['evaluate', '{ (payload map { row @(id: $.id): $.price as String {format: "0.0"} }) }'],
  ['run', 'output json --- payload map 1 / (19999 - $.id)'],
])('the worker gives what the main thread would: %s %s', async (method, source) => {
  const [there, here] = [
    await outcome(compileForFlow, source, method, { n: 3 }),
    await outcome(compileScript, source, method, { n: 3 }),
  ];
  expect(there.seen.result === here.seen.result).toBe(true);
  expect(there.seen.logs).toEqual(here.seen.logs);
  expect([there.wasParsedHere, here.wasParsedHere]).toEqual([false, true]);
});

test('a function among the inputs, or in the result, keeps the script in the main thread', async () => {
  const { bindings, options } = setUp({ twice: (number) => number * 2 });
  expect(await compileForFlow('vars.twice(sizeOf(payload))', options).evaluate(bindings)).toBe(40_000);
  const counter = await compileForFlow('() -> sizeOf(payload)', options).evaluate(bindings);
  expect(counter()).toBe(20_000);
});

test('a flow hands large results from one script to the next, and loops over a large table', async () => {
  const { payload } = await runProcessors(
    `<set-variable variableName="table" value="#[payload]"/>
     <set-payload value="#[output java --- payload map { id: $.id, note: $.note ++ $.note }]"/>
     <set-variable variableName="total" value="#[sum(payload.id)]"/>
     <foreach collection="#[1 to 30]">
       <set-variable variableName="total" value="#[output java --- vars.total + vars.table[payload].id]"/>
     </foreach>
     <set-payload value="#[vars.total]"/>`,
    { payload: LARGE_JSON, mimeType: 'application/json' },
  );
  expect(payload).toBe(199_990_000 + 465);
});
