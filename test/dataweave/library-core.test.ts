import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { examples, resultOf } from './library-support.ts';

describe('as', () => {
  examples('', [
    ['("1.234,5" as Number {format: "#,##0.#", locale: "de"}) + 0', 1234.5],
    ['2.665 as String {format: "0.00", roundMode: "HALF_EVEN"}', '2.66'],
    ['2.665 as String {format: "0.00"}', '2.67'],
    ['1 as String {format: "0", roundMode: "NEAR"}', /roundMode.*HALF_UP/],
    ['12.50 as String', '12.5'],
    ['"abc" as Number', /Cannot coerce String \(abc\) to Number/],
    ['("abc" as Number) default 0', 0],
    ['"TRUE" as Boolean', true],
    ['"yes" as Boolean', /to Boolean/],
    ['"03/04/2021" as Date {format: "dd/MM/yyyy"} as String', '03/04/2021'],
    ['"03/04/2021" as Date {format: "dd/MM/yyyy"} as String {format: "yyyy-MM-dd"}', '2021-04-03'],
    ['("02/30/2021" as Date {format: "MM/dd/uuuu"}).day', 28],
    ['("02/30/2021" as Date {format: "MM/dd/uuuu", mode: "LENIENT"}).day', 2],
    ['"02/30/2021" as Date {format: "MM/dd/uuuu", mode: "STRICT"}', /Cannot coerce.*caused by/],
    ['"2021-06-01T10:00:00+02:00" as Date', '2021-06-01'],
    ['|2021-06-01T10:00:00| as DateTime', '2021-06-01T10:00:00Z'],
    ['|2021-06-01T10:00:00+02:00| as TimeZone', '+02:00'],
    ['|10:00| as Date', /Cannot coerce LocalTime/],
    ['-1500 as DateTime {unit: "milliseconds"}', '1969-12-31T23:59:58.5Z'],
    ['|1969-12-31T23:59:58.5Z| as Number {unit: "milliseconds"}', -1500],
    ['1e30 as DateTime', /Cannot coerce Number/],
    ['|P2DT12H| as Number {unit: "hours"}', 60],
    ['|P1M| as Number {unit: "days"}', /no fixed number/],
    ['"é" as Binary {encoding: "ISO-8859-1"} as String {base: "16"}', 'E9'],
    ['"aGk=" as Binary {base: "64"} as String', 'hi'],
    ['[127, 128, -128, -129] map ($ as Binary as String {base: "16"})', ['7F', '0080', '80', 'FF7F']],
    ['(1 to 3) as String', '1,2,3'],
    [
      '[|2005-045|, |2005-W01-1|, |2020-W53-7T10:00:00Z|]',
      ['2005-02-14', '2005-01-03', '2021-01-03T10:00:00Z'],
    ],
    ['"2021-W53-1" as Date', /Cannot coerce/],
    ['"2021-366" as Date', /Cannot coerce/],
  ]);
});

describe('comparison', () => {
  examples('', [
    ['9007199254740993 > 9007199254740992', true],
    ['[1.10, 1.1, 1e2, 100] distinctBy $', [1.1, 100]],
    ['|2021-01-01T01:00:00+02:00| < |2021-01-01T00:00:00Z|', true],
    ['[10 > "9", "10" > 9, |2021-02-01| > "2021-01-31"]', [true, false, true]],
    ['[3, 1.50, null, 2] orderBy $', [null, 1.5, 2, 3]],
    ['{} < {}', /Cannot compare Object/],
  ]);
});

describe('dw::Core', () => {
  examples('', [
    ['read("a;b\\n1;2", "csv", {separator: ";"})', [{ a: '1', b: '2' }]],
    ['read("[1]" as Binary, "application/json")', [1]],
    ['read("1", "application/json", {nope: 1})', /no option "nope"/],
    ['write({a: [1]}, "application/json", {indent: false})', '{"a": [1]}'],
    ['typeOf(write("a", "application/octet-stream"))', 'Binary'],
    ['read(write({a: |2020-01-01|})).a.year', 2020],
    ['[1, 2] map (null onNull $)', [1, 2]],
    ['["a"] map ($ then $$)', [0]],
    ['{k: [1]} mapObject {($$): $ map $$$}', { k: [0] }],
    [
      'do { var ids = (0 to 99) map ($ mod 50) --- (0 to 59) map (ids indexOf $ + 0.0) }',
      Array.from({ length: 60 }, (_, n) => (n < 50 ? n : -1)),
    ],
  ]);

  test('xsiType declares the prefix of its type', async () => {
    const body = 'write({a @((xsiType("T", acme))): 1}, "application/xml")';
    const xml = await resultOf(body, { header: 'ns acme http://acme.example' });
    expect(xml).toContain('xsi:type="acme:T" xmlns:acme="http://acme.example"');
  });

  test('log writes the value and passes it on', async () => {
    const lines = [];
    expect(await resultOf('log("id", 7) + log(1)', { log: (line) => lines.push(line) })).toBe(8);
    expect(lines).toEqual(['id - 7', '1']);
  });

  test('readUrl reads a resource of the app', async () => {
    const modules = { 'data/a.json': '{"a": 1}' };
    expect(await resultOf('readUrl("classpath://data/a.json", "json").a', { modules })).toBe(1);
    await expect(resultOf('readUrl("classpath://b.json", "json")', { modules })).rejects.toThrow(
      /no resource "b.json"/,
    );
  });

  test('readUrl reads over HTTP, and keeps the query out of its errors', async () => {
    const server = createServer(({ url }, response) =>
      response.writeHead(url === '/a' ? 200 : 404).end('[1]'),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const header = `var base = "http://127.0.0.1:${server.address().port}"`;
    expect(await resultOf('readUrl(base ++ "/a", "json")', { header })).toEqual([1]);
    const error = await resultOf('readUrl(base ++ "/b?key=hush", "json")', { header }).catch(
      (thrown) => thrown,
    );
    expect(error.reason).toMatch(/\/b: the server answered 404$/);
  });

  test('readUrl refuses a download that is too large or too slow', async () => {
    const server = createServer(({ url }, response) =>
      response.writeHead(200, url === '/large' ? { 'content-length': 2 ** 30 + 1 } : {}).write('['),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const download = (path) =>
      resultOf(`readUrl("http://127.0.0.1:${server.address().port}${path}", "json")`);
    await expect(download('/large')).rejects.toThrow('at most 1 GiB');

    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const refused = expect(download('/slow')).rejects.toThrow('at most 5 minutes');
    await once(server, 'request');
    vi.advanceTimersByTime(300_000);
    await refused;
  });

  test('an accumulator grows at either end without changing its earlier values', async () => {
    const header = `var all = (1 to 300) reduce ((n, all = []) -> if (isOdd(n)) all + n else [n] ++ all)
      var ids = (1 to 300) reduce ((n, ids = []) -> if (ids contains (n mod 200)) ids else ids + (n mod 200))
      var fields = (1 to 300) reduce ((n, fields = {}) -> {(n): n} ++ fields)`;
    const body = `[([0] ++ all)[0], (all + 0)[-1], all, (ids + -1) contains -1, ids contains -1, sizeOf(ids),
      ({a: 0} ++ fields).a, valuesOf(fields), fields["7"]]`;
    const falling = Array.from({ length: 300 }, (_, index) => 300 - index);
    const all = [...falling.filter((n) => n % 2 === 0), ...falling.filter((n) => n % 2 === 1).reverse()];
    expect(await resultOf(body, { header })).toEqual([0, 0, all, true, false, 200, 0, falling, 7]);
  });

  test('grouping, ordering and removal agree with plain JavaScript', async () => {
    const numbers = fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 80 });
    const body =
      '[a distinctBy $, a orderBy $, a -- b, a filter (b contains $), a reduce ((n, all = []) -> all ++ [n])]';
    await fc.assert(
      fc.asyncProperty(numbers, numbers, async (a, b) => {
        expect(await resultOf(body, { inputs: { a: { value: a }, b: { value: b } } })).toEqual([
          [...new Set(a)],
          a.toSorted((x, y) => x - y),
          a.filter((n) => !b.includes(n)),
          a.filter((n) => b.includes(n)),
          a,
        ]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});
