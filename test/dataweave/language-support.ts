import { evaluate } from '../../src/dataweave/index.ts';

const text = ({ content }) => Buffer.from(content).toString();

/** The compact JSON that a 2.x script gives. */
export async function json(script, options = {}) {
  const [header, body] = script.includes('\n---\n') ? script.split('\n---\n') : ['', script];
  return text(await evaluate(`output json indent=false\n${header}\n---\n${body}`, options));
}

/** The same for a 1.0 script. */
export async function legacyJson(script, options = {}) {
  const [header, body] = script.includes('\n---\n') ? script.split('\n---\n') : ['', script];
  const source = `%dw 1.0\n%output application/json indent=false\n${header}\n---\n${body}`;
  return text(await evaluate(source, options));
}

export function payload(content, mimeType = 'application/json') {
  return { inputs: { payload: { content, mimeType } } };
}

/** Each is a 2.x script and the JSON that it gives. */
export const EXAMPLES = [
  ['1 + 2 * 3 - 4 / 8', '6.5'],
  ['[0.1 + 0.2, "9.99" * 2, 9007199254740993 + 2, -(3)]', '[0.3,19.98,9007199254740995,-3]'],
  [
    '[not true or true, !true or true, 1 == "1", 1 ~= "1", "10" < "9", 10 < "9"]',
    '[false,true,false,true,true,false]',
  ],
  ['var größe = {𠮷é: 1}\nvar trueÄ = "ü$(größe.𠮷é)"\n---\n{名前:\u00a0trueÄ}', '{"名前":"ü1"}'],
  ['null default "a" ++ "b"', '"ab"'],
  ['["a" ++ null default "b", [] reduce ($ + $$) default 0, [null] map $ default 1]', '["b",0,[null]]'],
  ['["", "a"] filter not isEmpty($) map upper($)', '["A"]'],
  ['var n = 5\n---\n[-n + 1, -5 + 1, (-n) + 1, -n < 0, 2 * -n]', '[-6,-4,-4,true,-10]'],
  ['("a" ++ "b" <~ {unit: "kg"}).^unit', '"kg"'],
  ['["2024-03-09".day, ("2024-03-09" as DateTime) default "only a date"]', '[9,"only a date"]'],
  ['[|PT1H2M3S|.seconds, |PT1H2M3S|.secs]', '[3723,3]'],
  ['[("x" as Number) default 0, ("a" ++ null) default 1, false default 2]', '[0,1,false]'],
  ['[3, 1, 2] filter $ > 1 map $ * $$ orderBy -$', '[2,0]'],
  ['[[1, 2], [3]] map (row) -> row map $ + 1', '[[2,3],[4]]'],
  ['["a", "b"] map upper', '["A","B"]'],
  ['[1, 2] reduce (item, all = []) -> item >> all', '[2,1]'],
  ['if (1 > 2) "a" else unless (false) "b" else "c"', '"b"'],
  ['using (a = 1, b = a + 1) do { var a = b * 10 --- a }', '20'],
  ['var a = 1\n---\ndo { var a = a + 1 --- a }', '2'],
  ['var unused = 1 / 0\n---\n1', '1'],
  ['var who = {name: "Al"}\n---\n`$(who.name) owes \\$$(1 + 1), $("a" ++ "$(2)")`', '"Al owes $2, a2"'],
  ['{a: 1, (b: 2) if false, ("c" ++ "d"): 3, ([{e: 4}, {e: 5}]), (null)}', '{"a":1,"cd":3,"e":4,"e":5}'],
  ['[(1) if false, (a: 2) if true, b: 3]', '[{"a":2},{"b":3}]'],
  ['{__proto__: 1, constructor: 2} then [$.__proto__, $.constructor, $.toString]', '[1,2,null]'],
  [
    '{a: 1, a: 2, b: {a: 3}} then [$.a, $.*a, $..a, $..*a, $.&a, $[2], $.c?]',
    '[1,[1,2],[1,3],[1,2,3],{"a":1,"a":2},{"a":3},false]',
  ],
  ['[{a: 1}, {b: 2}, 3, {a: null}] then [$.a, $.z]', '[[1,null],null]'],
  ['[{a: 1, b: 2}, {b: 3, a: 4}, {c: 5}] map $.a', '[1,4,null]'],
  ['"hello" then [$[-1], $[1 to 2], $[-1 to 0], $[2 to 9], $[7]]', '["o","el","olleh",null,null]'],
  ['[1, 2, 3] then [$[?($ > 1)], $[?($ > 3)]]', '[[2,3],null]'],
  ['ns n urn:x\n---\n{a: 0, n#a @(id: 7): 1} then [$.a, $.n#a, $.n#a.@id, $.n#a.#.uri]', '[0,1,7,"urn:x"]'],
  [
    '|2024-02-29T10:15:00+02:00| then [$.year, $.dayOfWeek, ($ >> "UTC").hour, $ + |P1Y|]',
    '[2024,4,8,"2025-02-28T10:15:00+02:00"]',
  ],
  [
    'var f = "dd/MM/yyyy"\ntype Day = Date {format: f}\n---\n"03/04/2020" as Day as String {format: "MMM"}',
    '"Apr"',
  ],
  ['(1 <~ {unit: "kg"}).^unit', '"kg"'],
  [
    'type Tree = {kids: Array<Tree>}\n---\n[{kids: [{kids: []}]} is Tree, {kids: [1]} is Tree]',
    '[true,false]',
  ],
  [
    'fun f(x: String) = "s"\nfun f(x: {id: Number}) = "id"\nfun f(x: Object) = "o"\n---\n[f("a"), f({id: 1}), f({}), f(1)]',
    '["s","id","o","s"]',
  ],
  [
    'fun f(a = 1, b = 2, c) = [a, b, c]\nfun g(a, b = a + 1) = b\n---\n[f(9), f(8, 9), g(1)]',
    '[[1,2,9],[1,8,9],2]',
  ],
  ['fun twice(x, f: (Any) -> Any) = f(f(x))\n---\n[1, 2] map ($ twice $ * 3)', '[9,18]'],
  ['fun count(n, sum = 0) = if (n == 0) sum else count(n - 1, sum + 1)\n---\ncount(200000)', '200000'],
  ['fun depth(n) = if (n == 0) 0 else 1 + depth(n - 1)\n---\ndepth(1000)', '1000'],
  ['fun from(n) = [n ~ from(n + 1)]\n---\nfrom(5)[0 to 2]', '[5,6,7]'],
  [
    'fun total(xs, sum = 0) = xs match { case [] -> sum case [x ~ rest] -> total(rest, sum + x) }\n---\ntotal(1 to 50000)',
    '1250025000',
  ],
  [
    '[1, "ab", 7, {}] map ($ match { case 1 -> "one" case m matches /a(.)/ -> m[1] case n if (n is Number) -> n else -> typeOf($) })',
    '["one","b",7,"Object"]',
  ],
  [
    '{a: {b: 1}, c: [1, 2]} update { case .a.b -> $ + 1 case x at .c[-1] if (x > 1) -> 0 case .d.e! -> true }',
    '{"a":{"b":2},"c":[1,0],"d":{"e":true}}',
  ],
  ['{a: 1} update { case .a if ($ == 1) -> 2 case .a if ($ == 2) -> 3 }', '{"a":2}'],
  ['var ids = (1 to 20000) map uuid()\n---\nids[0] == ids[0]', 'true'],
];

/** Each is a 1.0 script and the JSON that it gives. */
export const LEGACY_EXAMPLES = [
  ['["a", "b"] map upper $ ++ "x"', '["AX","BX"]'],
  ['[(sizeOf [1, 2]) + 1, sizeOf [1] > 0, typeOf 1]', '[3,true,":number"]'],
  ['"a" when 1 > 2 otherwise "b" unless false otherwise "c"', '"b"'],
  ['{(a: 1) when false, (b: 2) when true, c: [(1) when false, 2]}', '{"b":2,"c":[2]}'],
  ['[[1..3], "abcd"[1..-2]]', '[[1,2,3],"bc"]'],
  ['{order-id: 5}.order-id', '5'],
  [
    '%var max = 3\n%function twice(x) x * 2\n%type money = :string {format: "0.00"}\n---\ntwice(max) as :money',
    '"6.00"',
  ],
  ['[1, "a", 5] map ($ match { 1 -> "one", s is :string -> s, default -> "other" })', '["one","a","other"]'],
  ['{a: 1, b: 2} filter $ > 1 map $ * 2', '[4]'],
  ['[1, 2] zip ["a", "b"] zip true', '[[1,"a",true],[2,"b",true]]'],
  ['{a: 1, a: 2}.*a as :object', '{"a":1,"a":2}'],
  ['[|2020-03-01| - |2020-01-01|, |2020-01-01T10:00:00Z|]', '["P-2M","2020-01-01T10:00Z"]'],
];
