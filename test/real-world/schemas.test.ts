import { describe, expect, test } from 'vitest';
import { checkTestApp, runProcessors } from '../support/app.ts';

const xsd = (body, more = '') =>
  `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" ${more}>${body}</xs:schema>`;
const xml = (payload) => ({ payload, mimeType: 'application/xml' });
const json = (value) => ({ payload: JSON.stringify(value), mimeType: 'application/json' });
const reporting = (processor, what) =>
  `<try>${processor}<error-handler><on-error-continue logException="false">
    <set-payload value="#[output java --- [error.errorType.identifier, ${what}]]"/></on-error-continue></error-handler></try>`;

describe('XML', () => {
  const resources = {
    'my xsd/order.xsd': xsd(
      '<xs:include schemaLocation="../types.xsd"/><xs:element name="order" type="count"/>',
    ),
    'types.xsd': xsd('<xs:simpleType name="count"><xs:restriction base="xs:int"/></xs:simpleType>'),
    'a.xsd': xsd('<xs:element name="a" type="xs:int"/>', 'targetNamespace="urn:x"'),
    'b.xsd': xsd('<xs:element name="b" type="xs:int"/>', 'targetNamespace="urn:x"'),
    'any.xsd': xsd('<xs:element name="a"/>'),
    'bad.xsd': xsd('<xs:element name="b" type="none"/>'),
    'r.rng': '<element name="r" xmlns="http://relaxng.org/ns/structure/1.0"><empty/></element>',
  };
  async function validate(attributes, payload) {
    const steps = reporting(
      `<xml-module:validate-schema ${attributes}/>`,
      'error.errorMessage.payload[0].lineNumber',
    );
    const result = await runProcessors(steps, xml(payload), { resources });
    return result.mimeType.includes('xml') ? 'valid' : result.payload;
  }

  test.each([
    ['schemas="my xsd\\order.xsd"', '<order>1</order>', 'valid'],
    ['schemas="my xsd/order.xsd"', '<!-- é -->\n<order>x</order>', ['SCHEMA_NOT_HONOURED', 2]],
    ['schemas="my xsd/order.xsd"', '<order>', ['INVALID_INPUT_XML', null]],
    ['schemas="a.xsd, b.xsd, my xsd/order.xsd"', '<b xmlns="urn:x">1</b>', 'valid'],
    ['schemas="a.xsd, b.xsd, my xsd/order.xsd"', '<order>1</order>', 'valid'],
    ['schemas="a.xsd, b.xsd"', '<a xmlns="urn:x">x</a>', ['SCHEMA_NOT_HONOURED', 1]],
    ['schemas="r.rng" schemaLanguage="RELAXNG"', '<r/>', 'valid'],
    ['schemas="r.rng" schemaLanguage="RELAXNG"', '<s/>', ['SCHEMA_NOT_HONOURED', 1]],
    [`schemas="#['none.xsd']"`, '<r/>', ['SCHEMA_NOT_FOUND', null]],
    [
      'schemas="my xsd/order.xsd"',
      '<!DOCTYPE order [<!ENTITY n "1">]><order>&n;</order>',
      ['INVALID_INPUT_XML', null],
    ],
    [
      'schemas="my xsd/order.xsd" expandEntities="INTERNAL"',
      '<!DOCTYPE order [<!ENTITY n "1">]><order>&n;</order>',
      'valid',
    ],
  ])('%s on %j', async (attributes, payload, expected) => {
    expect(await validate(attributes, payload)).toEqual(expected);
  });

  test('takes a text of over 10 MB, and still limits what entities expand to', async () => {
    const attributes = 'schemas="any.xsd" expandEntities="INTERNAL"';
    expect(await validate(attributes, `<a>${'x'.repeat(11e6)}</a>`)).toBe('valid');
    const expanding = `<!DOCTYPE a [<!ENTITY e "${'x'.repeat(50_000)}">]><a>${'&e;'.repeat(50_000)}</a>`;
    expect(await validate(attributes, expanding)).toEqual(['INVALID_INPUT_XML', null]);
  });

  test('XPath refuses a document that is nested too deeply', async () => {
    const deep = xml('<a>'.repeat(1001) + '</a>'.repeat(1001));
    await expect(runProcessors('<xml-module:xpath-extract xpath="/a"/>', deep)).rejects.toThrow(
      'more than 1000 levels',
    );
  });

  test('a faulty schema is found by check', async () => {
    const { diagnostics } = await checkTestApp(
      '<flow name="a"><xml-module:validate-schema schemas="bad.xsd"/></flow>',
      { resources },
    );
    expect(diagnostics[0].message).toMatch(/bad.xsd is invalid.*none/s);
  });

  test("Mule 3's filter stops what does not follow the schema", async () => {
    const steps =
      '<mulexml:schema-validation-filter schemaLocations="my xsd/order.xsd"/><set-payload value="in"/>';
    const run = async (payload) => (await runProcessors(steps, { payload }, { mule: 3, resources })).text;
    expect(await run('<order>1</order>')).toBe('in');
    expect(await run('<order>x</order>')).not.toBe('in');
  });

  test('XPath takes prefixes and variables, and gives texts', async () => {
    const { vars, payload } = await runProcessors(
      `<xml-module:xpath-extract xpath="//p:n[. = $word], count(//p:n), //@id" target="found">
        <xml-module:context-properties>#[{word: 'b'}]</xml-module:context-properties>
        <xml-module:namespaces><xml-module:namespace prefix="p" uri="urn:x"/></xml-module:namespaces>
      </xml-module:xpath-extract>
      <set-payload value="#[output java --- XmlModule::xpath('//*:n[\\$i]/text()', payload.^raw, {i: 1})]"/>`,
      xml('<r xmlns="urn:x" id="7"><n>a</n><n>b</n></r>'),
    );
    expect(vars.found).toEqual(['<n xmlns="urn:x">b</n>', '2', '7']);
    expect(payload).toEqual(['a']);
  });
});

describe('JSON', () => {
  const resources = Object.fromEntries(
    Object.entries({
      's/order.json': {
        type: 'object',
        required: ['id'],
        properties: {
          id: { $ref: 'parts.json#/definitions/id' },
          to: { $ref: 'http://example.org/to.json#' },
        },
      },
      's/parts.json': {
        id: 'http://example.org/parts',
        definitions: { id: { type: 'integer', minimum: 0, exclusiveMinimum: true } },
      },
      'to.json': { type: 'string' },
      'old.json': {
        $schema: 'http://json-schema.org/draft-03/schema',
        type: 'object',
        required: true,
        properties: { a: { type: 'any', required: true }, b: { type: ['string', 'null'] } },
      },
      'new.json': { $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ const: 1 }] },
    }).map(([name, schema]) => [name, JSON.stringify(schema)]),
  );
  const redirects =
    '<json:schema-redirects><json:schema-redirect from="http://example.org/to.json" to="resource:/to.json"/></json:schema-redirects>';
  async function validate(attributes, input) {
    const steps = reporting(
      `<json:validate-schema ${attributes}>${redirects}</json:validate-schema><set-payload value="valid"/>`,
      "(error.errorMessage.payload default []) map ($.instance.pointer ++ ' ' ++ $.keyword)",
    );
    return (await runProcessors(steps, input, { resources })).payload;
  }

  test.each([
    ['/s/order.json', { id: 1, to: 'x' }, 'valid'],
    ['s/order.json', { id: 0, to: 1 }, ['SCHEMA_NOT_HONOURED', ['/id minimum', '/to type']]],
    ['s/order.json', {}, ['SCHEMA_NOT_HONOURED', [' required']]],
    ['old.json', { a: 1, b: null }, 'valid'],
    ['old.json', {}, ['SCHEMA_NOT_HONOURED', [' required']]],
    ['new.json', [2], ['SCHEMA_NOT_HONOURED', ['/0 const']]],
  ])('%s on %j', async (schema, value, expected) => {
    expect(await validate(`schema="${schema}"`, json(value))).toEqual(expected);
  });

  test('the input may be a Java value, and has to be JSON otherwise', async () => {
    const invalid = ['INVALID_INPUT_JSON', []];
    expect(await validate('schema="s/order.json"', { payload: { id: 1 } })).toBe('valid');
    expect(await validate('schema="s/order.json"', { payload: '{id' })).toEqual(invalid);
    expect(
      await validate('schema="s/order.json" allowDuplicateKeys="false"', { payload: '{"id":1,"id":2}' }),
    ).toEqual(invalid);
  });

  test('a remote schema is refused by check, with the way forward', async () => {
    const { diagnostics } = await checkTestApp(
      '<flow name="a"><json:validate-schema schema="s/order.json"/></flow>',
      { resources },
    );
    expect(diagnostics[0].message).toMatch(/example.org\/to.json is not fetched.*schema-redirect/);
  });

  test("Mule 3's failure can be caught by its class", async () => {
    const { text } = await runProcessors(
      `<json:validate-schema schemaLocation="resource://old.json"/><choice-exception-strategy>
        <catch-exception-strategy when="exception.causedBy(org.mule.module.json.validation.JsonSchemaValidationException)">
        <set-payload value="caught"/></catch-exception-strategy></choice-exception-strategy>`,
      { payload: '{}' },
      { mule: 3, resources },
    );
    expect(text).toBe('caught');
  });
});
