import { describe, expect, it } from 'vitest';
import { FAIL, log, problems, run, script, setPayload, start } from './support.ts';

describe('properties', () => {
  it('sets, copies and removes in any letter case', async () => {
    const { payload } = await run(
      `<set-property propertyName="X-One" value="1"/><set-property propertyName="x-one" value="2"/>
       <set-property propertyName="tmp.a" value="a"/><remove-property propertyName="TMP.*"/>
       <set-session-variable variableName="s" value="#[1 + 1]"/><set-variable variableName="gone" value="#[null]"/>
       <message-properties-transformer overwrite="false">
         <add-message-property key="X-ONE" value="3"/><add-message-property key="old" value="#[s]"/>
         <rename-message-property key="old" value="new"/>
       </message-properties-transformer>
       <set-attachment attachmentName="a" value="hi" contentType="text/plain"/>
       ${setPayload('[message.outboundProperties, sessionVars, flowVars, message.outboundAttachments.keySet()]')}`,
      { vars: { gone: 1 } },
    );
    expect(payload).toEqual([{ 'X-One': '2', new: 2 }, { s: 2 }, {}, ['a']]);
  });
});

describe('routers and scopes', () => {
  it('takes the first branch that holds, by expression, evaluator or filter', async () => {
    const { app } = await run(
      `<choice>
        <when expression="payload == 'a'">${setPayload('1')}</when>
        <when evaluator="regex" expression="^b">${setPayload('2')}</when>
        <when><wildcard-filter pattern="c*, d*"/>${setPayload('3')}</when>
        <otherwise>${setPayload('4')}</otherwise>
      </choice>`,
    );
    const results = await Promise.all(
      ['a', 'bb', 'dd', 'e'].map((payload) => app.trigger('main', { payload })),
    );
    expect(results.map(({ payload }) => payload)).toEqual([1, 2, 3, 4]);
  });

  it('loops over a map, in batches, and past filtered items', async () => {
    const { logs, payload } = await run(
      `<foreach><expression-filter expression="#[payload != 2]"/>${log('#[counter] #[key]=#[payload] of #[rootMessage.payload.size()]')}</foreach>
       <foreach collection="#[payload.values()]" batchSize="2">${log('#[payload]')}</foreach>`,
      { payload: { a: 1, b: 2, c: 3 } },
    );
    expect(logs).toEqual(['1 a=1 of 3', '3 c=3 of 3', '[1, 2]', '[3]']);
    expect(payload).toEqual({ a: 1, b: 2, c: 3 });
  });

  it.each(['scatter-gather', 'all'])('%s gathers payloads and variables', async (name) => {
    const { payload, vars } = await run(
      `<${name}>
        <processor-chain>${script('Thread.sleep(5); flowVars.a = 1')}${setPayload("'slow'")}</processor-chain>
        <expression-filter expression="false"/>
        ${script("flowVars.b = 2; payload = 'fast'")}
      </${name}>`,
    );
    expect([payload, vars]).toEqual([['slow', 'fast'], { a: 1, b: 2 }]);
  });

  it('gathers bytes that are not text as bytes', async () => {
    const input = { payload: Buffer.from('é', 'latin1'), mimeType: 'text/csv' };
    const { bytes } = await run(`<all>${log('a')}${log('b')}</all>${setPayload('payload[1]')}`, input);
    expect([...bytes]).toEqual([0xe9]);
  });

  it('goes on to the next route after a failure or a failure expression', async () => {
    const { payload } = await run(
      `<first-successful failureExpression="#[payload == 1]">${FAIL}${setPayload('1')}${setPayload('2')}${setPayload('3')}</first-successful>`,
    );
    expect(payload).toBe(2);
  });

  it('enriches variables, properties and the payload, and nothing else', async () => {
    const { payload, vars } = await run(
      `<enricher target="#[flowVars.all]">${script("flowVars.inner = 1; payload = ['x': 5]")}</enricher>
       <enricher>${setPayload("['y': 6]")}
         <enrich source="#[payload.y]" target="#[payload.y]"/><enrich source="#[payload.y + 1]" target="#[variable:old]"/>
       </enricher>`,
      { payload: { id: 1 } },
    );
    expect([payload, vars]).toEqual([
      { id: 1, y: 6 },
      { all: { x: 5 }, old: 7 },
    ]);
  });

  it('runs responses last and in reverse, and a wire tap on a copy', async () => {
    const append = (text) => `<append-string-transformer message="${text}"/>`;
    const { payload, logs } = await run(
      `<response>${append('d')}</response><response>${append('c')}</response>${append('b')}
       <wire-tap><processor-chain>${append('!')}${log('#[payload]')}</processor-chain><regex-filter pattern="ab"/></wire-tap>`,
      { payload: 'a' },
    );
    expect([payload, logs]).toEqual(['abcd', ['ab!']]);
  });

  it('names the flow that it is in, which a sub-flow is not', async () => {
    const name = log('#[flow.name]');
    const globals = `<flow name="other"><flow-ref name="sub"/></flow><sub-flow name="sub">${name}</sub-flow>`;
    expect((await run(`<flow-ref name="other"/>${name}`, {}, { globals })).logs).toEqual(['other', 'main']);
  });

  it('calls flows, named chains and global transformers', async () => {
    const globals = `<sub-flow name="sub"><append-string-transformer message="s"/></sub-flow>
      <processor-chain name="chain"><append-string-transformer message="c"/></processor-chain>
      <append-string-transformer name="global" message="g"/>`;
    const { payload } = await run(
      `<flow-ref name="#['s' + 'ub']"/><flow-ref name="chain"/><transformer ref="global"/>`,
      { payload: '' },
      { globals },
    );
    expect(payload).toBe('scg');
  });
});

describe('filters', () => {
  it.each([
    ['<payload-type-filter expectedType="java.lang.String"/>', true],
    ['<payload-type-filter expectedType="java.util.Map"/>', false],
    ['<message-property-filter pattern="kind=A*" scope="invocation" caseSensitive="false"/>', true],
    ['<expression-filter evaluator="header" expression="missing!=null"/>', false],
    ['<expression-filter expression="#[null]" nullReturnsTrue="true"/>', true],
    [
      '<and-filter><json:is-json-filter validateParsing="true"/><not-filter><mulexml:is-xml-filter/></not-filter></and-filter>',
      true,
    ],
    ['<or-filter><regex-filter pattern="^x"/><wildcard-filter pattern="x*"/></or-filter>', false],
  ])('%s', async (filter, passes) => {
    const { logs } = await run(filter + log('passed'), { payload: '[1]', vars: { kind: 'ab' } });
    expect(logs).toEqual(passes ? ['passed'] : []);
  });

  it('sends on, or fails, what is not accepted', async () => {
    const globals = `<expression-filter name="never" expression="false"/><sub-flow name="other">${log('other')}</sub-flow>`;
    const filter = (option) =>
      `<message-filter ${option}><filter ref="never"/></message-filter>${log('passed')}`;
    expect((await run(filter('onUnaccepted="other"'), {}, { globals })).logs).toEqual(['other']);
    await expect(run(filter('throwOnUnaccepted="true"'), {}, { globals })).rejects.toThrow(
      'rejected by filter',
    );
  });
});

describe('exception strategies', () => {
  const choice = `<choice-exception-strategy name="shared">
    <catch-exception-strategy when="#[exception.causedBy(java.lang.IllegalArgumentException)]">${setPayload('exception.causeException.message')}</catch-exception-strategy>
    <catch-exception-strategy when="exception.causeMatches('java.lang.Null*')">${setPayload("'null'")}</catch-exception-strategy>
    <rollback-exception-strategy>${log('rolled back')}</rollback-exception-strategy>
  </choice-exception-strategy>`;

  it.each([
    ['<exception-strategy ref="shared"/>', ''],
    ['', '<configuration defaultExceptionStrategy-ref="shared"/>'],
  ])('chooses by the Java class of the cause: %s%s', async (own, configuration) => {
    const { app, logs } = await start(
      `<flow name="f">${setPayload('1 / Integer.parseInt(payload.trim())')}${own}</flow>${choice}${configuration}`,
    );
    expect((await app.trigger('f', { payload: 'x' })).payload).toBe('For input string: "x"');
    expect((await app.trigger('f', { payload: null })).payload).toBe('null');
    await expect(app.trigger('f', { payload: '0' })).rejects.toThrow('/ by zero');
    expect(logs).toContain('rolled back');
  });

  it('goes on after a transactional scope that catches', async () => {
    const { payload } = await run(
      `<transactional>${FAIL}<catch-exception-strategy>${setPayload('1')}</catch-exception-strategy></transactional>${setPayload('payload + 1')}`,
    );
    expect(payload).toBe(2);
  });
});

describe('transformers', () => {
  it.each([
    ['<object-to-string-transformer/>', { a: [1] }, '{a=[1]}'],
    ['<base64-encoder-transformer/>', 'hé', 'aMOp'],
    ['<base64-decoder-transformer/><byte-array-to-string-transformer encoding="ISO-8859-1"/>', '6Q==', 'é'],
    ['<gzip-compress-transformer/><gzip-uncompress-transformer/>', 'hé', 'hé'],
    ['<byte-array-to-hex-string-transformer/>', 'hé', '68c3a9'],
    ['<xml-entity-encoder-transformer/>', '<é>', '&lt;&#233;&gt;'],
    ['<xml-entity-decoder-transformer/>', '&lt;&#233;&#xe9;', '<éé'],
    ['<combine-collections-transformer/>', [[1], 2], '[1, 2]'],
    ['<expression-transformer evaluator="json" expression="a"/>', '{"a": 1}', '1'],
    [
      '<expression-transformer><return-argument expression="1"/><return-argument expression="payload"/></expression-transformer>',
      2,
      '[1, 2]',
    ],
    [
      '<json:json-to-object-transformer returnClass="java.util.Map"/><json:object-to-json-transformer/>',
      '{ "n": 12345678901234567890.10 }',
      '{"n":12345678901234567890.10}',
    ],
    [`${setPayload('[new Date(1500)]')}<json:object-to-json-transformer/>`, null, '[1500]'],
    [
      '<json:xml-to-json-transformer/>',
      '<a id="1"><b>x</b><b k="v">y</b><c/></a>',
      '{"a":{"@id":"1","b":["x",{"@k":"v","$":"y"}],"c":null}}',
    ],
    [
      '<json:json-to-xml-transformer/><json:xml-to-json-transformer/>',
      '{"a":{"@id":"1","b":["x",{"@k":"v","$":"y"}]}}',
      '{"a":{"@id":"1","b":["x",{"@k":"v","$":"y"}]}}',
    ],
    [
      '<mulexml:xml-prettyprinter-transformer suppressDeclaration="true"/>',
      '<a><b> x </b><c>y<d/></c></a>',
      '<a>\n  <b> x </b>\n  <c>y<d/></c>\n</a>',
    ],
    [
      '<mulexml:xml-to-dom-transformer/><mulexml:xpath-extractor-transformer expression="/a/@id"/>',
      '<a id="1"/>',
      '1',
    ],
    ['<parse-template location="page.html"/>', 'Ann', '<p>Ann</p>'],
  ])('%s', async (processors, payload, expected) => {
    expect(
      (await run(processors, { payload }, { resources: { 'page.html': '<p>#[payload]</p>' } })).text,
    ).toBe(expected);
  });

  it('names what is wrong with its input', async () => {
    await expect(
      run('<json:json-to-object-transformer returnClass="java.util.List"/>', { payload: '{}' }),
    ).rejects.toThrow('holds a Map');
    await expect(run('<gzip-uncompress-transformer/>', { payload: 'plain' })).rejects.toThrow(
      'cannot be uncompressed',
    );
    await expect(run('<object-to-byte-array-transformer/>', { payload: {} })).rejects.toThrow(
      'LinkedHashMap',
    );
  });

  it('runs every script of Transform Message on the incoming event', async () => {
    const { text, vars, event } = await run(
      `<dw:transform-message>
        <dw:input-payload mimeType="application/csv"><dw:reader-property name="separator" value=";"/></dw:input-payload>
        <dw:set-payload resource="classpath:out.dwl"/>
        <dw:set-variable variableName="n">%dw 1.0\n%output application/java\n---\n(sizeOf payload) + flowVars.n</dw:set-variable>
        <dw:set-property propertyName="first">payload[0].a</dw:set-property>
      </dw:transform-message>`,
      { payload: 'a;b\n1;2\n', vars: { n: 10 } },
      {
        resources: {
          'out.dwl':
            '%dw 1.0\n%output application/json indent=false\n---\npayload map ($.b as :number) + flowVars.n',
        },
      },
    );
    expect([text, vars, event.properties.outbound.get('first')]).toEqual(['[12]', { n: 11 }, '1']);
  });
});

it.each([
  ['<component class="com.acme.Job"/>', 'unsupported: <component>'],
  ['<json:json-to-object-transformer returnClass="com.acme.Order"/>', 'java-call'],
  ['<mulexml:xslt-transformer xsl-file="a.xsl"/>', 'DataWeave'],
  [`<not-filter>${log('x')}</not-filter>`, 'needs a filter'],
  [`<enricher target="#[1 + 1]">${log('x')}</enricher>`, 'A target is a place'],
  ['<flow-ref name="nowhere"/>', 'missing-reference'],
])('refuses %s', async (processor, problem) => {
  expect(await problems(`<flow name="f">${processor}</flow>`)).toEqual([expect.stringContaining(problem)]);
});
