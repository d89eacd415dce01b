import { createCipheriv } from 'node:crypto';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { checkApp } from '../../src/app/index.ts';
import { checkTestApp, loadFolder, loadTestApp, muleXml, runProcessors } from '../support/app.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

const GREETING = `<configuration-properties file="app.properties"/>
  <flow name="main"><set-payload value="\${greeting}"/></flow>`;

async function answerOf(path, options = {}) {
  const { app } = await loadFolder(path, options);
  await app.start();
  return (await app.trigger('main')).text;
}

async function property(placeholder, options) {
  return (await runProcessors(`<set-payload value="${placeholder}"/>`, {}, options)).text;
}

describe('an app may be', () => {
  test('one file', async () => {
    const folder = scratchFolder({ 'one.xml': muleXml(GREETING), 'app.properties': 'greeting=hi' });
    expect(await answerOf(join(folder, 'one.xml'))).toBe('hi');
  });

  test('a packaged .jar', async () => {
    const jar = zipSync({
      'META-INF/mule-artifact/mule-artifact.json': strToU8('{"configs": ["flows/a.xml"]}'),
      'flows/a.xml': strToU8(muleXml(GREETING)),
      'app.properties': strToU8('greeting=packed'),
    });
    const folder = scratchFolder({ 'app.jar': jar, 'cut.jar': jar.subarray(0, 90) });
    expect(await answerOf(join(folder, 'app.jar'))).toBe('packed');
    await expect(checkApp(join(folder, 'cut.jar'))).rejects.toThrow('is not a whole .jar');
  });

  test('part of a domain', async () => {
    const folder = scratchFolder({
      'app/src/main/mule/a.xml': muleXml('<flow name="main"><set-payload value="${greeting}"/></flow>'),
      'shared/src/main/mule/d.xml': muleXml('<configuration-properties file="d.yaml"/>').replace(
        /(<\/?)mule/g,
        '$1mule-domain',
      ),
      'shared/src/main/resources/d.yaml': 'greeting: shared',
    });
    expect(await answerOf(join(folder, 'app'), { domain: join(folder, 'shared') })).toBe('shared');
  });

  test('part of a domain that it names, which is looked for beside it', async () => {
    const folder = scratchFolder({
      'app/pom.xml':
        '<dependency><artifactId>shared</artifactId><classifier>mule-domain</classifier></dependency>',
      'app/src/main/mule/a.xml': muleXml(
        '<flow name="main"><os:contains key="a" objectStore="store"/></flow>',
      ),
    });
    const app = join(folder, 'app');
    expect((await checkApp(app)).diagnostics).toMatchObject([
      { severity: 'warning', code: 'missing-domain' },
    ]);
    await expect(answerOf(app)).rejects.toThrow('left to the domain "shared"');
    writeFiles(folder, { 'shared/src/main/mule/d.xml': muleXml('<os:object-store name="store"/>') });
    expect(await answerOf(app)).toBe('false');
  });

  test.each([
    ['a byte-order mark and CRLF', (xml) => `\uFEFF${xml.replaceAll('\n', '\r\n')}`],
    ['blank lines above the declaration', (xml) => `\n\n<?xml version="1.0"?>${xml}`],
    ['UTF-16', (xml) => Buffer.from(`\uFEFF${xml}`, 'utf16le')],
    ['declared Latin-1', (xml) => Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${xml}`, 'latin1')],
  ])('saved with %s', async (_, save) => {
    const xml = muleXml('<flow name="main"><set-payload value="café"/></flow>');
    expect(await answerOf(scratchFolder({ 'src/main/mule/a.xml': save(xml) }))).toBe('café');
  });
});

describe('properties', () => {
  test('-D beats the environment, which beats files, which beat defaults', async () => {
    const names = ['a', 'b', 'c', 'd'];
    const text = await property('${a} ${b} ${c} ${d}', {
      globals: `${names.map((name) => `<global-property name="${name}" value="default"/>`).join('')}
        <configuration-properties file="p.properties"/>`,
      resources: { 'p.properties': 'a=file\nb=file\nc : file' },
      environment: { a: 'environment', b: 'environment' },
      properties: { a: 'given' },
    });
    expect(text).toBe('given environment file default');
  });

  test('nest, and choose files and imports', async () => {
    const text = await property('${db.${kind}.port} ${imported}', {
      globals: `<configuration-properties file="\${stage}.yaml"/><import file="\${kind}.xml"/>
        <global-property name="stage" value="dev"/>`,
      resources: {
        'dev.yaml': 'kind: pg\ndb:\n  pg:\n    port: 05432',
        'pg.xml': muleXml('<global-property name="imported" value="${stage}!"/>'),
      },
    });
    expect(text).toBe('05432 dev!');
  });

  test('that refer to themselves are refused', async () => {
    await expect(property('${a}', { properties: { a: '${b}', b: '${a}' } })).rejects.toThrow('a → b → a');
  });

  test('named like secrets are masked in the log', async () => {
    const { logs } = await runProcessors(
      `<logger message="#[p('db.password')]"/>`,
      {},
      { properties: { 'db.password': 's3cret-word' } },
    );
    expect(logs).toEqual(['****']);
  });
});

describe('secure properties', () => {
  const key = '0123456789abcdef';
  const secure = (cipher, value, properties = { key }) =>
    runProcessors(
      '<set-payload value="${secure::pin}"/><logger message="#[payload]"/>',
      {},
      {
        globals: `<secure-properties:config name="s" file="s.properties" key="\${key}">${cipher}</secure-properties:config>`,
        resources: { 's.properties': `pin=![${value}]` },
        properties,
      },
    );
  const aes = (text) => {
    const cipher = createCipheriv('aes-128-cbc', key, key);
    return Buffer.concat([cipher.update(text), cipher.final()]).toString('base64');
  };

  test('AES is decrypted, and stays out of the log', async () => {
    const { text, logs } = await secure('', aes('open sesame'));
    expect([text, ...logs]).toEqual(['open sesame', '****']);
  });

  test('Blowfish is decrypted', async () => {
    // Encrypted with OpenSSL: bf-cbc, with the key's first eight bytes as the vector.
    const { text } = await secure(
      '<secure-properties:encrypt algorithm="Blowfish"/>',
      '0R0An/UCIlbjq9Lzvy8Wwg==',
    );
    expect(text).toBe('open sesame');
  });

  test('a wrong key is named as the cause', async () => {
    await expect(secure('', aes('open sesame'), { key: 'fedcba9876543210' })).rejects.toThrow(
      'cannot be decrypted with AES/CBC',
    );
  });
});

test('--set that matches nothing is refused', async () => {
  const config = '<http:request-config name="api"><http:request-connection host="a"/></http:request-config>';
  await loadTestApp(config, { set: { 'api.host': 'b', 'api.port': '1' } });
  await expect(loadTestApp(config, { set: { 'api.hots': 'b' } })).rejects.toThrow('has no attribute "hots"');
  await expect(loadTestApp(config, { set: { 'other.host': 'b' } })).rejects.toThrow(
    'no top-level element "other"',
  );
});

test.each([
  [4, '<db:config name="db"><db:my-sql-connection LOGIN/></db:config>'],
  [3, '<db:mysql-config name="db" LOGIN/>'],
])('--set url spares the properties of what it replaces, in Mule %i', async (mule, element) => {
  const config = element.replace(
    'LOGIN',
    'host="${h}" port="${p}" database="${d}" user="${u}" password="${pw}" driverClassName="${c}"',
  );
  async function missingWith(url) {
    const { diagnostics } = await checkTestApp(config, { mule, set: url ? { 'db.url': url } : {} });
    return diagnostics.map(({ message }) => /"(\w+)" has no value/.exec(message)?.[1]);
  }
  expect(await missingWith('')).toEqual(['h', 'p', 'd', 'u', 'pw']);
  expect(await missingWith('jdbc:postgresql://localhost/a')).toEqual(['u', 'pw']);
  expect(await missingWith('jdbc:postgresql://localhost/a?user=b')).toEqual(['pw']);
  expect(await missingWith('jdbc:mysql://b:c@localhost/a')).toEqual([]);
  expect(await missingWith('jdbc:sqlite:a.db')).toEqual([]);
});

test('log4j2.xml sets the levels', async () => {
  const { logs } = await runProcessors(
    '<logger level="DEBUG" category="acme.sync" message="a"/><logger message="b"/>',
    {},
    {
      resources: {
        'log4j2.xml':
          '<Configuration><Loggers><AsyncLogger name="acme" level="debug"/><AsyncRoot level="WARN"/></Loggers></Configuration>',
      },
    },
  );
  expect(logs).toEqual(['a']);
});
