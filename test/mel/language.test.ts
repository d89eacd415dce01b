import { describe, expect, it } from 'vitest';
import { escaped, problems, run, script, setPayload } from '../mule3/support.ts';

const ORDER = {
  id: 7,
  name: 'Ann',
  note: null,
  lines: [
    { sku: 'a', qty: 2 },
    { sku: 'b', qty: 5 },
  ],
};
const shown = async (mel, payload: unknown = ORDER) =>
  (
    await run(`<set-payload value="=#[${escaped(mel)}]"/>`, {
      payload,
      vars: { count: 3, word: 'Hello World' },
    })
  ).text.slice(1);

function table(rows) {
  it.each(rows)('%s', async (mel, expected, payload) =>
    expect(await shown(mel, typeof payload === 'string' ? payload : ORDER)).toBe(expected),
  );
}

describe('operators', () => {
  table([
    ['2 + 4 * 3', '14'],
    ['2 / 4', '0.5'],
    ['4 / 2', '2.0'],
    ['9 % 4', '1'],
    ['9007199254740991 * 3 + (-4 % 2)', '27021597764222973'],
    ['0.1 + 0.2', '0.3'],
    ['9007199254740993 + 2', '9007199254740995'],
    ["'1' + 1 + null", '11null'],
    ["'5' * 2", '10'],
    ["'1' == 1 && 'true' == true && null != 0", 'true'],
    ["'10' > 9 && 'a' < 'b' && !(null > 1)", 'true'],
    ["payload.note == empty && '  ' == empty && [] == empty && payload.name != empty", 'true'],
    ["payload.note or missing or 'none'", 'none'],
    ["'fubar' contains 'bar' && [1, 2] contains 2 && 'abc' ~= 'a.*'", 'true'],
    ['payload is Map && payload.name instanceof java.lang.String && !(payload.id is String)', 'true'],
    ["'foobar' strsim 'foo'", '0.5'],
    ["'Robert' soundslike 'Rupert'", 'true'],
    ['(6 & 3) + (1 << 4) + ~0', '17'],
    ["count > 2 ? 'many' : 'few'", 'many'],
    ['(int) 7.9', '7'],
    ['isdef count && !isdef other', 'true'],
  ]);
});

describe('reading', () => {
  table([
    ["payload.lines[1].sku + payload['name'] + message.payload.'id'", 'bAnn7'],
    ['payload.missing', 'null'],
    ['payload.?note.length().x', 'null'],
    ["flowVars.COUNT + flowVars['co' + 'unt'] + flowVars.get('count') + count", '12'],
    ["flowVars.containsKey('word') && flowVars.size() == 2", 'true'],
    ['payload.getName() + payload.lines.size() + payload.lines.empty', 'Ann2false'],
    ['(sku in payload.lines if qty > 2)', '[b]'],
    ['($ * 2 in [1, 2])', '[2, 4]'],
    ["['a': 1, 'b': [true, null], word: 2, bare: 3]", '{a=1, b=[true, null], Hello World=2, bare=3}'],
    ['flow.name + mule.version + app.encoding', 'main3.9.0UTF-8'],
    ['payload.class.simpleName + word.getClass().getName()', 'LinkedHashMapjava.lang.String'],
    ['payload.constructor + "" + payload.__proto__ + payload.shape + payload.values', 'nullnullnullnull'],
  ]);
});

describe('statements', () => {
  table([
    ['total = 0; for (line : payload.lines) { total += line.qty }; total', '7'],
    ["s = ''; for (int i = 0; i < 3; i++) s += i; s", '012'],
    ['n = 1; while (n < 100) n *= 3; n', '243'],
    ["if (count == 1) { 'a' } else if (count == 3) { 'b' } else { 'c' }", 'b'],
    ['def fact(n) { n <= 1 ? 1 : n * fact(n - 1) }; fact(20)', '2432902008176640000'],
    ["for (e : ['k': 1].entrySet()) { return e.key + e.getValue() }", 'k1'],
    ["import java.text.DecimalFormat; new DecimalFormat('#,##0.00').format(1234.5)", '1,234.50'],
    ['Thread.sleep(1); (Thread.sleep(1) or $ in [1, 2])', '[1, 2]'],
  ]);
});

describe('the Java library', () => {
  table([
    ["word.substring(0, 5).toUpperCase() + word.indexOf('W') + word.charAt(1)", 'HELLO6e'],
    [
      "'a,b,,'.split(',') + '' + 'a,b,,'.split(',', -1) + 'a.b.c'.split('\\\\.', 2)",
      '[a, b][a, b, , ][a, b.c]',
    ],
    [
      "word.replaceAll('(\\\\w+) (\\\\w+)', '$2 \\\\$ $1') + word.replace('o', '$&')",
      'World $ HelloHell$& W$&rld',
    ],
    ["String.format('%05d|%-4s|%,.2f|%2$S', 42, 'ab', 1234.567)", '00042|ab  |1,234.57|AB'],
    ["Integer.parseInt('12') + Long.valueOf('ff', 16) + Math.max(1, 2) + Math.round(2.5)", '272'],
    ["Double.parseDouble('3')", '3.0'],
    ["new BigDecimal('10').divide(new BigDecimal('3'), 2, java.math.RoundingMode.HALF_UP)", '3.33'],
    ["new StringBuilder('a').append(1).insert(0, '>').toString()", '>a1'],
    ['s = new HashSet(); s.add(1); s.add(1); s.add(2); s.remove(1); s', '[2]'],
    ['l = [3, 1, 2]; Collections.sort(l); l.remove(0); l.addAll(l); l.removeAll([3]); l', '[2, 2]'],
    ["m = Pattern.compile('(\\\\d+)').matcher('a1b22'); s = ''; while (m.find()) s += m.group(1); s", '122'],
    ["URLEncoder.encode('a b&é', 'UTF-8')", 'a+b%26%C3%A9'],
    ["new String(java.util.Base64.getDecoder().decode('aMOp'))", 'hé'],
    ["org.mule.util.StringUtils.leftPad('7', 3, '0')", '007'],
    ['UUID.randomUUID().toString().length()', '36'],
    ["regex('(aa)(.*)(cc)')", '[aa, abc, cc]', 'aaabccc'],
    ["regex('a(.)B', 'a\\nb', Pattern.DOTALL | Pattern.CASE_INSENSITIVE) == '\\n'", 'true'],
    ["wildcard('*llo*d', word) && !wildcard('h*', word) && wildcard('h*', word, false)", 'true'],
  ]);
});

it.each([
  ['a declared encoding', Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFF<?xml version="1.0" encoding="UTF-16"?><a>é</a>', 'utf16le')],
  ['a byte-order mark and a blank line', Buffer.from('\uFEFF\r\n<?xml version="1.0"?>\r\n<a>é</a>')],
])('applies XPath to XML with %s', async (_, payload) => {
  expect((await run(setPayload("xpath3('/a')"), { payload })).text).toBe('é');
});

it('gives reader and writer options to dw, and splits', async () => {
  const input = { payload: 'a;b\n1;2\n', mimeType: 'application/csv' };
  const options = "['payload': ['separator': ';']], ['output': ['indent': 'false']]";
  const result = (name) => run(setPayload(`${name}('payload', 'application/json', ${options})`), input);
  expect((await result('dw')).text).toBe('[{"a": "1","b": "2"}]');
  expect((await result('split')).payload).toEqual(['{"a": "1","b": "2"}']);
});

it("reads the app's resources", async () => {
  const mel =
    "getResource('a.txt').asString() + Thread.currentThread().getContextClassLoader().getResourceAsStream('a.txt')";
  expect((await run(setPayload(mel), {}, { resources: { 'a.txt': 'hi' } })).text).toBe('hihi');
});

describe('dates', () => {
  const time = "new org.mule.el.datetime.DateTime('2024-02-28T23:15:30.045-05:00')";
  table([
    [`${time}.plusDays(2)`, '2024-03-01T23:15:30.045-05:00'],
    [`${time}.changeTimeZone('UTC').format("EEE d MMM yy 'at' HH:mm S")`, 'Thu 29 Feb 24 at 04:15 45'],
    [`t = ${time}; [t.year, t.month, t.dayOfWeek, t.dayOfYear, t.milliSeconds]`, '[2024, 2, 4, 59, 45]'],
    [`${time}.isBefore(server.dateTime) && ${time} < new Date()`, 'true'],
    [
      `c = ${time}.toCalendar(); c.add(Calendar.MONTH, 1); c.set(Calendar.DAY_OF_MONTH, 0); c.get(Calendar.DATE)`,
      '29',
    ],
    [
      "f = new java.text.SimpleDateFormat('dd/MM/yyyy'); f.setTimeZone(TimeZone.getTimeZone('UTC')); f.parse('2/1/1970').getTime()",
      '86400000',
    ],
    ["new java.text.SimpleDateFormat('yyyyMMddHHmmssZ').parse('19700101010000+0100').time", '0'],
    ["new Date().toString() ~= '\\\\w{3} \\\\w{3} \\\\d\\\\d [\\\\d:]{8} \\\\S+ \\\\d{4}'", 'true'],
    [
      "new org.joda.time.DateTime('2024-01-02T03:04:05.000Z', org.joda.time.DateTimeZone.UTC).minusDays(2).toString('yyyy-MM-dd')",
      '2023-12-31',
    ],
    ["f = new SimpleDateFormat('yyyy-MM-dd'); f.format(f.parse('2023-02-29T10:00:00Z'))", '2023-03-01'],
    [`${time}.format("h 'o''clock' a")`, "11 o'clock PM"],
    ["java.sql.Timestamp.valueOf('2024-01-02 03:04:05')", '2024-01-02 03:04:05.0'],
  ]);
});

describe('XPath and the older evaluators', () => {
  const xml = '<o:order xmlns:o="urn:o" id="9"><line>a</line><line>b</line></o:order>';
  const json = '{"a": {"b": [10, {"c": true}]}, "x y": 1.50}';
  table([
    ["xpath3('/o:order/@id') + xpath3('count(//line)', payload, 'NUMBER')", '92.0', xml],
    ["(textContent in xpath3('//line', payload, 'NODESET'))", '[a, b]', xml],
    ["xpath3('//none', payload, 'BOOLEAN') + xpath('//line[2]').text", 'falseb', xml],
    ['xpath://line[1]', 'a', xml],
    ['json:a/b[0]', '10', json],
    ['json:a/b[1]', '{"c":true}', json],
    ["json:'x y'", '1.50', json],
    ['json:none/deeper', 'null', json],
    ['header:INVOCATION:count', '3'],
    ['header:absent?', 'null'],
    ['headers:INVOCATION:c*', '{count=3}'],
    ['variable:word', 'Hello World'],
    ['map-payload:name', 'Ann'],
    ['string:#[count] of #[payload.id]', '3 of 7'],
    ["function:datestamp:'x'", 'x'],
    ["dw('payload.lines map $.qty')", '[2, 5]'],
  ]);
});

describe('edits', () => {
  it('are seen by every holder of the map', async () => {
    const { payload, vars } = await run(
      `<set-variable variableName="same" value="#[payload]"/>
       <foreach collection="#[payload.lines]">${script('payload.put("n", counter); payload.remove("qty")')}</foreach>
       ${script('payload.id++; count = count + 1; local = 1; sessionVars.s = 2; flowVars.copy = s')}`,
      { payload: ORDER, vars: { count: 3 } },
    );
    expect(payload).toEqual({
      ...ORDER,
      id: 8,
      lines: [
        { sku: 'a', n: 1 },
        { sku: 'b', n: 2 },
      ],
    });
    expect(vars).toEqual({ count: 4, same: payload, copy: 2 });
  });

  it('never reach another event through a constant', async () => {
    const { app, payload } = await run(
      `<dw:transform-message><dw:set-payload>{list: [], map: {}}</dw:set-payload></dw:transform-message>
       ${script('payload.list.add(1); payload.map.put("k" + payload.map.size(), []); payload.map.k0.add(2)')}`,
    );
    expect(payload).toEqual({ list: [1], map: { k0: [2] } });
    expect((await app.trigger('main')).payload).toEqual(payload);
  });

  it('stay in the items of a list that was too large to hold', async () => {
    const { payload } = await run(
      `<dw:transform-message><dw:set-payload>(1 to 30000) map {id: $}</dw:set-payload></dw:transform-message>
       <foreach>${script('payload.seen = true')}</foreach>${setPayload('($ in payload if seen == true).size()')}`,
    );
    expect(payload).toBe(30000);
  });

  it('build a large map in linear time', async () => {
    const { payload } = await run(
      setPayload(
        "m = [:]; for (i : 100000) m.put('k' + i, m.size()); m.remove('k2'); m.z = 1; [m.size(), m.k100000, m.k2, m.keySet()[1]]",
      ),
    );
    expect(payload).toEqual([100000, 99999, null, 'k3']);
  });
});

describe('faults', () => {
  it.each([
    ['payload.note.length()', 'length() cannot be called on null'],
    ['nobody', 'no variable named "nobody"'],
    ['payload.lines[2]', 'Index: 2, Size: 2'],
    ['1 / 0', '/ by zero'],
    ['1 % 0', '/ by zero'],
    ['payload.name.size()', 'no method size()'],
    ['payload.name.constructor', 'has no property "constructor"'],
    ['process', 'no variable named "process"'],
    ['def f() { f() }; f()', 'call stack'],
  ])('%s fails with its cause', async (mel, message) => {
    await expect(shown(mel)).rejects.toThrow(message);
  });

  it.each([
    ['com.acme.Util.clean(payload)', 'java-call: com.acme.Util.clean()'],
    ['new java.io.File("x")', 'java-call: new java.io.File()'],
    ['Runtime.getRuntime()', 'java-call'],
    ['System.exit(1)', 'java-call: java.lang.System.exit()'],
    ['Math.constructor', 'java-call'],
    ['payload.hasOwnProperty("a")', 'java-call: hasOwnProperty()'],
    ['eval("1")', 'unknown-name'],
    ['app.registry.bean', 'java-call: app.registry'],
    ['payload is com.acme.Order', 'java-call'],
    ['groovy:1', 'unsupported'],
    ['message.inboundProperties.a = 1', 'read-only'],
    ["xpath3('/a[')", 'XPath'],
    ["dw('1 +')", 'DataWeave'],
    ['1 +', 'syntax'],
  ])('%s is refused at load', async (mel, problem) => {
    expect(await problems(`<flow name="f">${setPayload(mel)}</flow>`)).toEqual([
      expect.stringContaining(problem),
    ]);
  });
});

it('has global functions, aliases and imports, wherever they are declared', async () => {
  const globals = `<configuration><expression-language>
    <import name="Num" class="java.lang.Integer"/><alias name="who" expression="payload.name"/>
    <global-functions>def greet(name) { return flow.name + ': ' + twice(name) } def twice(x) { x + x }</global-functions>
  </expression-language></configuration>`;
  const { payload } = await run(
    `${setPayload("greet(who) + Num.parseInt('1')")}
     <dw:transform-message><dw:set-payload>twice(payload)</dw:set-payload></dw:transform-message>`,
    { payload: ORDER },
    { globals },
  );
  expect(payload).toBe('main: AnnAnn1main: AnnAnn1');
});
