import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluate } from '../../src/dataweave/index.ts';
import { fromJs, toJs } from '../../src/formats/index.ts';
import { Key } from '../../src/values/key.ts';
import { ObjectBuilder, objectOf } from '../../src/values/object.ts';
import { PagedObject } from '../../src/values/paged-object.ts';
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
