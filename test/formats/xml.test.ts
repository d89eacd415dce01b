import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/dataweave/index.ts';
import { concatObjects } from '../../src/dataweave/runtime/edit-object.ts';
import { spreadObject } from '../../src/dataweave/runtime/objects.ts';
import { fromJs, toJs, writerFor } from '../../src/formats/index.ts';
import { Key } from '../../src/values/key.ts';
import { MediaType } from '../../src/values/media-type.ts';
import { ObjectBuilder, objectOf } from '../../src/values/object.ts';
import { PagedObject } from '../../src/values/paged-object.ts';
import { sequenceOf } from '../../src/values/sequence.ts';
import { finish } from '../../src/values/steps.ts';
import { asLiteral, awkwardText, literal, RUNS, read, readJs, write, writeText } from './support.ts';

const XML = 'application/xml';
const bare = (value, options = {}) =>
  writeText(value, XML, { indent: false, writeDeclaration: false, ...options });
const text = awkwardText.filter((value) => value.trim() !== '' && !/[^\t\n\r -\ufffd]/.test(value));
const name = fc.stringMatching(/^[a-cé][a-c1.-]{0,3}$/);
const { element } = fc.letrec((tie) => ({
  element: fc.tuple(
    name,
    fc.option(text),
    fc.oneof({ maxDepth: 3 }, text, fc.constant(null), tie('children')),
  ),
  children: fc.array(tie('element'), { minLength: 1, maxLength: 4 }).map(objectOfElements),
}));

function objectOfElements(elements) {
  const fields = new ObjectBuilder();
  for (const [key, id, value] of elements)
    fields.add(new Key(key, undefined, id ? objectOf({ id }) : undefined), value);
  return fields.build();
}

test('reads back what it writes, in any encoding', () => {
  const encoding = fc.constantFrom('UTF-8', 'UTF-16', 'ISO-8859-1');
  const property = fc.property(element, fc.boolean(), encoding, (root, indent, encoding) => {
    const value = objectOfElements([root]);
    const { body } = write(value, XML, { indent, encoding, escapeCR: true });
    expect(asLiteral(read(body.bytes(), XML))).toBe(asLiteral(value));
  });
  fc.assert(property, RUNS);
});

test.each([
  '<a xmlns="urn:a"><b xmlns="">1</b><c>2</c></a>',
  '<p:a xmlns:p="urn:p"><p:b xmlns:q="urn:q" q:id="1"/></p:a>',
  '<a xml:lang="en"/>',
  '<a>one <b>two</b> three</a>',
  '<a><![CDATA[<b> & ]]></a>',
  '<!DOCTYPE a SYSTEM "a.dtd"><a/>',
])('keeps %s', (xml) => {
  expect(bare(read(xml, XML))).toBe(xml);
});

test('reads blank elements as the option says', () => {
  const xml = '\n<?xml version="1.0"?><r><a/><b> </b></r>';
  const nil = '<a xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:nil="true"/>';
  expect(readJs(nil, `${XML}; nullValueOn=none`)).toEqual({ a: null });
  expect(readJs(xml, XML)).toEqual({ r: { a: null, b: null } });
  expect(readJs(xml, `${XML}; nullValueOn=empty`)).toEqual({ r: { a: null, b: ' ' } });
  expect(readJs(xml, `${XML}; nullValueOn=none`)).toEqual({ r: { a: '', b: ' ' } });
});

test('honours writer options', () => {
  const value = literal('{r @(x: null): {a: [1, 2], b: null, c: "]]>\\u0001"}}');
  expect(bare(value, { skipNullOn: 'everywhere', onInvalidChar: 'ignore', defaultNamespace: 'urn:d' })).toBe(
    '<r xmlns="urn:d"><a>1</a><a>2</a><c>]]&gt;</c></r>',
  );
  expect(bare(literal('{a: null}'), { writeNilOnNull: true, inlineCloseOn: 'none' })).toBe(
    '<a xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"></a>',
  );
  expect(writeText(literal('{a: {b: 1}}'), XML)).toBe(
    "<?xml version='1.0' encoding='UTF-8'?>\n<a>\n  <b>1</b>\n</a>",
  );
  expect(() => bare(value)).toThrow('onInvalidChar');
  expect(() => bare(literal('{a: 1, b: 2}'))).toThrow('"b" would be a second');
  expect(() => bare(fromJs({ 'a><b': 1 }))).toThrow('not a valid name');
});

test('expands only plain internal entities, and only when asked', () => {
  const document = (entity) => `<!DOCTYPE a [<!ENTITY e ${entity}>]><a>&e;</a>`;
  const withDtd = `${XML}; supportDtd=true`;
  expect(readJs(document('"text"'), withDtd)).toEqual({ a: 'text' });
  expect(() => readJs(document('"text"'), XML)).toThrow('&e; is expanded only with the option supportDtd');
  for (const type of [XML, withDtd]) {
    expect(() => readJs(document('SYSTEM "other.txt"'), type)).toThrow('&e; is external');
    expect(() => readJs(document('"&f;&f;"'), type)).toThrow('&e; holds markup or references');
  }
  const redeclared =
    '<!DOCTYPE a [<!-- <!ENTITY e "0"> --><!ENTITY e "1"><!ENTITY e "2"><!ENTITY lt "&#60;">]>';
  expect(readJs(`${redeclared}<a>&e;&lt;</a>`, withDtd)).toEqual({ a: '1<' });
  expect(() => readJs('<a/>', `${XML}; externalEntities=true`)).toThrow('never fetched');
});

test.each([
  ['<a>\n<b></a>', 'line 2'],
  ['<a><p:b/></a>', 'prefix p is not declared'],
  ['<a>'.repeat(2000), 'nested more than 1000'],
  ['<a><b>1</b>', 'unclosed tag'],
  ['<a>\n<b>AT&T</b>\n\n</a>', 'line 2: an & starts no entity'],
  ['<a>R & D; more</a>', 'Write a plain & as &amp;'],
  ['<a>&nbsp;</a>', 'undefined entity'],
  ['<a><b xmlns:p="urn:p"/><p:b/></a>', 'prefix p is not declared'],
  ['<a p:id="1"/>', 'prefix p is not declared'],
  ['<a id="1" id="2"/>', 'duplicate attribute'],
])('names the cause of fault %#', (xml, message) => {
  expect(() => readJs(xml, XML)).toThrow(message);
});

test('carries nothing over from one document to the next', () => {
  readJs('<!DOCTYPE p:a [<!ENTITY e "x">]><p:a xmlns:p="urn:1" p:id="&e;"/>', `${XML}; supportDtd=true`);
  expect(bare(read('<p:a xmlns:p="urn:2" p:id="x"/>', XML))).toBe('<p:a xmlns:p="urn:2" p:id="x"/>');
  expect(() => readJs('<a>&e;</a>', `${XML}; supportDtd=true`)).toThrow('undefined entity');
  expect(() => readJs('<a xmlns:p="urn:1" id="1"><b>text', XML)).toThrow('unclosed tag');
  expect(bare(read('<a/>', XML))).toBe('<a/>');
  expect(() => readJs('<p:a/>', XML)).toThrow('line 1, column 6: the prefix p is not declared');
});

test('keeps namespaces right when every record has a prefix of its own', () => {
  const rows = Array.from({ length: 12_000 }, (_, id) => `<n${id}:v xmlns:n${id}="urn:${id}" p:id="${id}"/>`);
  const xml = `<p:r xmlns:p="urn:p">${rows.join('')}<p:end/></p:r>`;
  expect(bare(read(xml, XML)) === xml).toBe(true);
});

test('one selector finds its own in elements that differ', async () => {
  const content = `<r xmlns:p="urn:p" xmlns:q="urn:q">
    <e a="1" b="2"><p:v>1</p:v></e><e b="3"><q:v>2</q:v></e><e b="4" a="5"><q:v>3</q:v><p:v>4</p:v></e>
    <e><p:v xmlns:p="urn:other">5</p:v></e><e a="6"><v xmlns="urn:p">6</v></e><e/></r>`;
  const script = 'ns p urn:p\noutput json\n---\npayload.r.*e map [$.@a, $.p#v]';
  const result = await evaluate(script, { inputs: { payload: { content, mimeType: XML } } });
  expect(JSON.parse(Buffer.from(result.content))).toEqual([
    ['1', '1'],
    [null, null],
    ['5', '4'],
    [null, null],
    ['6', '6'],
    [null, null],
  ]);
});

test('pages a large document, which still works as an object', () => {
  const rows = Array.from(
    { length: 18_000 },
    (_, id) => `<row id="${id}"><v>${'é'.repeat(500)}${id}</v></row>`,
  );
  const xml = `<r><head>h</head><rows>${rows.join('')}<last>z</last></rows><tail>t</tail></r>`;
  const document = read(xml, XML);
  const paged = document.get('r').get('rows');
  expect(paged).toBeInstanceOf(PagedObject);
  expect([paged.size, paged.get('last'), document.get('r').get('tail')]).toEqual([18_001, 'z', 't']);
  expect(toJs(paged.keyAt(12_345).attributes)).toEqual({ id: '12345' });
  expect(bare(document) === xml).toBe(true);
});

test.each([
  [
    '%dw 2.0\nns p urn:p\nns q urn:q\noutput application/xml writeDeclaredNamespaces="ids:q"',
    '<a xmlns:q="urn:q"/>',
  ],
  ['%dw 1.0\n%output application/xml', '<a></a>'],
])('takes what it needs from the header %j', async (header, expected) => {
  const { content } = await evaluate(`${header}\n---\n{a: ""}`);
  expect(Buffer.from(content).toString().split('\n')[1]).toBe(expected);
});

describe('an object that is spread from a stream', () => {
  const rows = '(1 to 10001) map { row @(id: $): $ }';
  const run = async (header, body) =>
    Buffer.from((await evaluate(`${header}\n---\n${body}`)).content).toString();
  const xmlOf = (body) => run('output application/xml indent=false, writeDeclaration=false', body);
  const elements = Array.from(
    { length: 10_001 },
    (_, index) => `<row id="${index + 1}">${index + 1}</row>`,
  ).join('');

  test('is written as XML as it is read', () => {
    let made = 0;
    const stream = sequenceOf(() => ({
      next: () => (made < 50_000 ? objectOf({ row: made++ }) : undefined),
    }));
    const madeAtFirstBytes = [];
    const sink = { append: () => madeAtFirstBytes.push(made) };
    const root = concatObjects(objectOf({ head: 1 }), spreadObject(stream));
    finish(writerFor(MediaType.parse(XML)).write(objectOf({ root }), sink));
    expect(madeAtFirstBytes[0]).toBeLessThan(10_000);
    expect(made).toBe(50_000);
  });

  test.each([
    [`r: { a: 1, (${rows}), b: 2, ([null, [{ c: 3 }]]) }`, `<r><a>1</a>${elements}<b>2</b><c>3</c></r>`],
    [`r: { a: 1 } ++ { (${rows}) } ++ { (${rows}) }`, `<r><a>1</a>${elements}${elements}</r>`],
    [`r: { ([1, 2] map g: { (${rows}) }) }`, `<r><g>${elements}</g><g>${elements}</g></r>`],
    [`r: { (${rows} filter false) }`, '<r/>'],
  ])('keeps its place among other fields: %s', async (body, expected) => {
    expect((await xmlOf(body)) === expected).toBe(true);
  });

  test('works as any object does', async () => {
    const body = `do { var all = { (${rows}), last: 0 } --- [sizeOf(all), all.row.@id, all.last, all[5]] }`;
    expect(await run('output json indent=false', body)).toBe('[10002,1,0,6]');
  });

  test('is the same each time that it is written', async () => {
    const xml = await xmlOf('do { var ids = { ((1 to 10001) map id: uuid()) } --- r: { a: ids, b: ids } }');
    const [, first, second] = /<a>(.*)<\/a><b>(.*)<\/b>/.exec(xml);
    expect(first === second).toBe(true);
  });

  test('names the place of an item that is no object', async () => {
    await expect(xmlOf('r: {\n((1 to 10001) map $) }')).rejects.toThrow(/array of objects.*line 4/s);
  });
});
