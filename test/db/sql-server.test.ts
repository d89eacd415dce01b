// The real driver, against a fake that speaks the protocol.
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import Decimal from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { hex, outputOf, rowOf, sqlServerFake } from './sql-server-fake.ts';
import { config, operation } from './support.ts';

const AS_TEXT =
  '<set-payload value="#[output java --- payload mapObject { ($$): if ($ == null) null else $ as String }]"/>';
const SELECT = operation('query-single', 'SELECT * FROM t');
const run = async (url, processors) =>
  (await runProcessors(processors, {}, { globals: config(url) })).payload;

function decimal(units: bigint) {
  const magnitude = hex((units < 0n ? -units : units).toString(16).padStart(32, '0')).reverse();
  return `${units < 0n ? '00' : '01'} ${magnitude.toString('hex')}`;
}

test('decimals, money and offsets are read exactly', async () => {
  const { url } = await sqlServerFake(
    rowOf([
      ['longest', '6a 11 26 00', `11 ${decimal(10n ** 38n - 1n)}`],
      ['fine', '6c 11 26 12', `11 ${decimal(-1_000_000_000_000_000_001n)}`],
      ['price', '6a 05 09 02', '05 01 d0070000'],
      ['none', '6a 05 09 02', '00'],
      ['mostMoney', '6e 08', '08 ffffff7f ffffffff'],
      ['leastMoney', '3c', '00000080 00000000'],
      ['smallMoney', '6e 04', '04 ffffffff'],
      ['big', '26 08', '08 ffffffffffffff7f'],
      ['moment', '2b 07', '0a 0100000000 45460b 4a01'],
      ['anyDecimal', '62 491f0000', `15000000 6a 02 26 01 ${decimal(10n ** 30n + 1n)}`],
      ['anyMoney', '62 491f0000', '0a000000 3c 00 ffffff7f ffffffff'],
    ]),
  );
  expect(await run(url, SELECT + AS_TEXT)).toEqual({
    longest: '9'.repeat(38),
    fine: '-1.000000000000000001',
    price: '20',
    none: null,
    mostMoney: '922337203685477.5807',
    leastMoney: '-922337203685477.5808',
    smallMoney: '-0.0001',
    big: '9223372036854775807',
    moment: expect.stringMatching(/^2024-01-01T05:30:00\.00000010*\+05:30$/),
    anyDecimal: `1${'0'.repeat(29)}.1`,
    anyMoney: '922337203685477.5807',
  });
});

test('any decimal keeps its digits', async () => {
  const most = 10n ** 38n - 1n;
  const samples = fc.sample(fc.tuple(fc.bigInt(-most, most), fc.integer({ min: 0, max: 38 })), {
    seed: 1,
    numRuns: 200,
  });
  const { url } = await sqlServerFake(
    rowOf(
      samples.map(([units, scale], index) => [
        `c${index}`,
        `6a 11 26 ${Buffer.of(scale).toString('hex')}`,
        `11 ${decimal(units)}`,
      ]),
    ),
  );
  expect(Object.values(await run(url, SELECT + AS_TEXT))).toEqual(
    samples.map(([units, scale]) => new Decimal(`${units}e-${scale}`).toFixed()),
  );
});

test("a program's own use of the driver is left as it is", async () => {
  const { url, port } = await sqlServerFake(rowOf([['price', '6a 05 09 02', '05 01 d1070000']]));
  await run(url, SELECT);
  const { Connection, Request } = createRequire(import.meta.url)('tedious');
  const client = new Connection({
    server: '127.0.0.1',
    options: { port, encrypt: false, rowCollectionOnRequestCompletion: true },
  });
  await promisify(client.connect.bind(client))();
  const rows = await new Promise((resolve) =>
    client.execSqlBatch(new Request('SELECT 1', (_, __, rows) => resolve(rows))),
  );
  client.close();
  expect(rows).toMatchObject([[{ value: 20.01 }]]);
});

test('a decimal is sent in all its digits', async () => {
  const { url, statements } = await sqlServerFake();
  await run(url, operation('insert', 'INSERT INTO t VALUES (:a, :b)', '{a: 1.000000000000000001, b: 1e-40}'));
  for (const text of [
    'VALUES (CAST(@p0 AS DECIMAL(38, 18)), @p1)',
    '1.000000000000000001',
    `0.${'0'.repeat(39)}1`,
  ]) {
    expect(statements[0].includes(Buffer.from(text, 'utf16le')), text).toBe(true);
  }
});

test("a procedure's times and floats keep their own types", async () => {
  const { url, statements } = await sqlServerFake(outputOf('@p0', '2a 07', '08 0100000000 45460b'));
  const outputs = `<db:output-parameters><db:output-parameter key="at" type="TIMESTAMP"/>
    <db:output-parameter key="rate" type="DOUBLE"/></db:output-parameters>`;
  const result = await run(url, operation('stored-procedure', '{call latest(:at, :rate)}', '', '', outputs));
  expect(result.at).toMatch(/^2024-01-01T00:00:00\.00000010*$/);
  expect(statements[0].includes(Buffer.from('@p0 datetime2(7) OUTPUT, @p1 float OUTPUT', 'utf16le'))).toBe(
    true,
  );
});

test('TLS that is required is never given up, and no password is sent', async () => {
  const { url, logins } = await sqlServerFake();
  await expect(run(`${url};encrypt=true`, SELECT)).rejects.toMatchObject({
    isConnectivity: true,
    message: expect.stringContaining('does not support TLS'),
  });
  expect(logins).toEqual([]);
});
