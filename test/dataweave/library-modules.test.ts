import { describe, expect, test } from 'vitest';
import { examples, resultOf } from './library-support.ts';

/** Too long to hold in memory, so a function that does not stream never returns. */
const ENDLESS = '(1 to 1000000000000)';

describe('Arrays', () => {
  examples('import * from dw::core::Arrays', [
    ['[1, 2, 3] divideBy 2', [[1, 2], [3]]],
    ['[1] divideBy 0', /at least 1/],
    [
      '[take([1, 2], -1), drop([1, 2], -1), slice([1, 2, 3], 1, 9), take(null, 1)]',
      [[], [1, 2], [2, 3], null],
    ],
    ['[[1, 3, 1] takeWhile $ < 2, [1, 3, 1] dropWhile $ < 2]', [[1], [3, 1]]],
    [
      '[[1, 2] every $ > 0, [1, 2] some $ > 2, [1, 2] countBy $ > 1, [0.1, 0.2] sumBy $]',
      [true, false, 1, 0.3],
    ],
    ['[1, 2, 3] partition isOdd($)', { success: [1, 3], failure: [2] }],
    ['join([{k: 1}], [{k: "1"}, {k: 2}], $.k, $.k)', [{ l: { k: 1 }, r: { k: '1' } }]],
    ['outerJoin([{k: 1}], [{k: 2}], $.k, $.k)', [{ l: { k: 1 } }, { r: { k: 2 } }]],
    [
      `(${ENDLESS} map $ * 2 filter $ > 2 divideBy 2) take 2`,
      [
        [4, 6],
        [8, 10],
      ],
    ],
    [`(${ENDLESS} flatMap [$, $] distinctBy $ drop 1 zip ["a"])`, [[2, 'a']]],
    [`(${ENDLESS} partition isOdd($)).failure takeWhile $ < 5`, [2, 4]],
    [`leftJoin(${ENDLESS}, [2], $, $) firstWith $.r?`, { l: 2, r: 2 }],
  ]);
});

describe('Binaries', () => {
  examples('import * from dw::core::Binaries\nimport repeat from dw::core::Strings', [
    [
      '[toBase64("hé"), toHex(fromBase64("aMOp")), fromHex("6869") concatWith "!"]',
      ['aMOp', '68C3A9', 'hi!'],
    ],
    ['fromBase64("not*base64")', /not Base64/],
    ['fromHex("6g")', /not hexadecimal/],
    ['"a\\r\\n\\rb" readLinesWith "UTF-8"', ['a', '', 'b']],
    ['(repeat("x", 65535) ++ "\\r\\né") readLinesWith "UTF-8" map sizeOf($)', [65535, 1]],
    ['["é", "b"] writeLinesWith "UTF-16" readLinesWith "UTF-16"', ['é', 'b']],
  ]);
});

describe('Dates and Periods', () => {
  examples('import * from dw::core::Dates\nimport * from dw::core::Periods', [
    ['[|2021-08-01|, |2021-08-07|] map atBeginningOfWeek($)', ['2021-08-01', '2021-08-01']],
    ['atBeginningOfMonth(|2021-03-30T12:00:00Z| >> "Europe/Paris")', '2021-03-01T00:00:00+01:00'],
    ['localTime({hour: 1, minutes: 2, seconds: 3.25})', '01:02:03.25'],
    ['date({year: 2021, month: 2, day: 30})', /Invalid date/],
    ['date({year: 2021})', /"month"/],
    ['daysBetween(yesterday(), tomorrow())', 2],
    [
      '[days(2), days(1.5), seconds(-0.5), duration({hours: 1, minutes: -1})]',
      ['P2D', 'PT36H', 'PT-0.5S', 'PT59M'],
    ],
    ['between(|2021-03-02|, |2020-01-01|)', 'P1Y2M1D'],
    ['months(1.5)', /whole/],
  ]);
});

describe('Numbers and Math', () => {
  examples('import * from dw::core::Numbers\nimport * from dw::util::Math', [
    ['toHex(fromRadixNumber("-zzzzzzzzzzzzzz", 36))', (1n - 36n ** 14n).toString(16)],
    ['fromBinary("12")', /radix 2/],
    ['toRadixNumber(1, 37)', /2 to 36/],
    ['[log10(1000), asin(2), toDegrees(PI)]', [3, null, 180]],
  ]);
});

describe('Objects', () => {
  examples('import * from dw::core::Objects', [
    [
      '({a: 1, b: 2} mergeWith {a: 3}) pluck [$$, $]',
      [
        ['b', 2],
        ['a', 3],
      ],
    ],
    ['[null mergeWith {a: 1}, {a: 1, b: 2} takeWhile $ < 2]', [{ a: 1 }, { a: 1 }]],
    ['[{a: 1} everyEntry $ > 1, {a: 1} someEntry $$ ~= "a"]', [false, true]],
    ['{a: 1, b: 2, c: 3} divideBy 2', [{ a: 1, b: 2 }, { c: 3 }]],
  ]);
});

describe('Strings', () => {
  examples('import * from dw::core::Strings', [
    [
      '[camelize("_a_bc"), capitalize("élan_vitalForce"), underscore("XMLFile v2")]',
      ['aBc', 'Élan Vital Force', 'xml_file_v2'],
    ],
    ['[pluralize("city"), pluralize("cities"), singularize("people")]', ['cities', 'cities', 'person']],
    ['[1, 12, 22, 113] map ordinalize($)', ['1st', '12th', '22nd', '113th']],
    ['[leftPad(7, 3, "0"), rightPad("a", 2), leftPad(null, 2)]', ['007', 'a ', null]],
    ['replaceAll("a.b", ".", "\\$&")', 'a$&b'],
    ['[first("abc", 1.9), last("abc", 1.1), last("abc", 0), substring("abc", -1, 2)]', ['a', 'bc', '', 'ab']],
    [
      '[substringAfterLast("a.b.c", "."), substringBeforeLast("a.b.c", "."), substringAfter("a", ".")]',
      ['c', 'a.b', ''],
    ],
    [
      '[collapse("aab"), words(" a\\tb "), lines("a\\r\\nb\\n")]',
      [
        ['aa', 'b'],
        ['a', 'b'],
        ['a', 'b'],
      ],
    ],
    ['[levenshteinDistance("flaw", "lawn"), hammingDistance("a", "ab"), reverse("a😀")]', [2, null, '😀a']],
    ['repeat("ab", 1e9)', /at most 100000000/],
    ['charCodeAt("a", 1)', /no index 1/],
  ]);
});

describe('Types', () => {
  examples('import * from dw::core::Types\ntype Id = String {format: "x"}\ntype Row = {ids?: Array<Id>}', [
    [
      '[isStringType(Id), isObjectType(Id), nameOf(Id), metadataOf(Id)]',
      [true, false, 'Id', { format: 'x' }],
    ],
    [
      'objectFields(Row) map [$.key.name.localName, $.required, nameOf(arrayItem($.value))]',
      [['ids', false, 'Id']],
    ],
    ['metadataOf(typeOf("a" as String {note: 1}))', { note: 1 }],
    ['unionItems(Id)', /kind Union/],
  ]);
});

describe('URL', () => {
  examples('import * from dw::core::URL', [
    ['compose(["/a/", "/c"], ["b/ b"])', '/a/b%2F%20b/c'],
    ['decodeURIComponent("100%")', /% escape/],
    [
      'parseURI("sftp://me@Example.com:22/a%20b?q=1") then [$.user, $.host, $.port, $.path, $.query]',
      ['me', 'Example.com', 22, '/a b', 'q=1'],
    ],
    [
      '[parseURI("a b").isValid, parseURI("mailto:a").isOpaque, parseURI("/a").isAbsolute]',
      [false, true, false],
    ],
  ]);
});

describe('Coercions', () => {
  examples('import * from dw::util::Coercions', [
    ['[toString(0.25, "0.0", null, "HALF_EVEN"), toString(|2020-05-01|, "MMMM", "fr")]', ['0.2', 'mai']],
    ['[toNumber(|PT2M|, "seconds"), toDate("1.2.2020", "d.M.yyyy").month]', [120, 2]],
    ['toString(toBinary("é", "UTF-16"), "UTF-16")', 'é'],
  ]);
});

describe('Diff', () => {
  examples('import diff from dw::util::Diff', [
    ['diff({a: [1, "x"]}, {a: [1, "y"]}).diffs', [{ expected: '"y"', actual: '"x"', path: '(root).a[1]' }]],
    ['[{}, {unordered: true}] map diff({a: 1, b: 2}, {b: 2, a: 1}, $).matches', [false, true]],
    [
      '[diff({a: 1}, {a: 1, b: 2}), diff(1, "1"), diff({a: 1}, {a @(b: 1): 1})].matches',
      [false, false, false],
    ],
  ]);
});

describe('Tree and Values', () => {
  examples('import * from dw::util::Tree\nimport * from dw::util::Values', [
    ['{a: [{b: 1}]} mapLeafValues asExpressionString($$)', { a: [{ b: '.a[0].b' }] }],
    ['{a: [[], [null, 1]], b: null} filterTree $ != null', { a: [[], [1]] }],
    ['[{a @(id: 1): 2}] nodeExists (isAttributeType($$) and $ == 1)', true],
    ['{pin: 1, a: [{pin: 2, b: 3}]} mask "pin" with "*"', { pin: '*', a: [{ pin: '*', b: 3 }] }],
    ['({a @(pin: 1): 2} mask attr("pin") with "*").a.@pin', '*'],
    ['{a: [1, 2], b: 3} update ["a", 1] with $ * 10', { a: [1, 20], b: 3 }],
    ['({a @(id: 1): 2} update ["a", attr("id")] with $ + 1).a.@id', 2],
    ['[{a: 1} update "b" with 2, null update "b" with 2]', [{ a: 1 }, null]],
  ]);
});

describe('Runtime, Timer and System', () => {
  examples('import * from dw::Runtime', [
    ['try(() -> fail("no")).error then [$.kind, $.message]', ['UserException', 'no']],
    ['try(() -> (1 to 20000) map 1 / ($ - 20000)).success', false],
    ['["1", "x"] map ((text) -> try(() -> text as Number) orElseTry fail() orElse 0)', [1, 0]],
    ['["x"] map (try(() -> $ as Number) orElse $)', ['x']],
    ['1 failIf $ > 0', /Failed/],
    ['dw::util::Timer::duration(() -> 1 wait 20) then [$.result, $.time >= 15]', [1, true]],
    ['[prop("file.encoding"), prop("none"), dw::System::envVar("toString")]', ['UTF-8', null, null]],
    ['dw::System::envVars().PATH', process.env.PATH],
    [
      'eval("m.dwl", {"m.dwl": "U::f(log(a))", "/U.dwl": "fun f(x) = x + 1"}, {}, {a: 1}) then [$.value, $.logs.message]',
      [2, ['1']],
    ],
    [
      'run("m.dwl", {"m.dwl": "a"}, {a: {value: "[{\\"b\\": 1}]", mimeType: "json"}}, {}, {outputMimeType: "application/csv"}).value',
      'b\n1\n',
    ],
    ['eval("m.dwl", {"m.dwl": "(1 +"}).success', false],
    ['eval("m.dwl", {"m.dwl": "1"}, {}, {}, {securityManager: (grant, args) -> false})', /not supported/],
  ]);

  test('a script that evaluates itself is stopped', async () => {
    const body = 'dw::Runtime::evalUrl("classpath://a.dwl", {}, {}, {onException: "FAIL"})';
    await expect(resultOf(body, { modules: { 'a.dwl': body } })).rejects.toThrow(/at most 32 deep/);
  });
});

describe('Crypto', () => {
  // The digests are those of RFC 1319, RFC 1321, FIPS 180 and RFC 2202.
  examples('import * from dw::Crypto\nfun hex(bytes) = lower(dw::core::Binaries::toHex(bytes))', [
    ['hex(hashWith("", "MD2"))', '8350e5a3e24c153df2275c9f80692773'],
    ['hex(hashWith("abcdefghijklmnopqrstuvwxyz", "MD2"))', '4e8ddff3650292ab5a4108c3aa47940b'],
    ['MD5("abc")', '900150983cd24fb0d6963f7d28e17f72'],
    ['hex(hashWith("abc", "SHA-256"))[0 to 15]', 'ba7816bf8f01cfea'],
    ['HMACWith("Jefe", "what do ya want for nothing?")', 'effcdf6ae5eb2fa2d27416d5f184df9c259a7c79'],
    ['hashWith("a", "CRC32")', /not a supported algorithm/],
  ]);
});

describe('Dtd and Multipart', () => {
  examples('import * from dw::xml::Dtd', [
    ['docTypeAsString({rootName: "a", systemId: "a.dtd"})', 'a SYSTEM a.dtd'],
  ]);

  test('a form is written and read back', async () => {
    const header = `import * from dw::module::Multipart
      var parts = form([field("a", {b: 1}, "application/json"), file({name: "f", path: "./f.txt", mime: "text/plain"})])
      var settings = {boundary: generateBoundary()}`;
    const body =
      'read(write(parts, "multipart", settings), "multipart", settings).parts mapObject {($$): $.content}';
    expect(await resultOf(body, { header, modules: { 'f.txt': 'hi' } })).toEqual({ a: { b: 1 }, f: 'hi' });
  });
});
