import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { parseJdbcUrl } from '../../src/components/db/connection/jdbc-url.ts';
import { tlsSettings } from '../../src/components/db/connection/tls-settings.ts';
import { checkTestApp, runProcessors } from '../support/app.ts';
import { config, operation } from './support.ts';

async function diagnose(body: string, options = {}) {
  const { diagnostics } = await checkTestApp(body, options);
  return diagnostics.map(({ severity, code, message }) => `${severity} ${code}: ${message}`);
}

describe('JDBC URLs', () => {
  test.each([
    [
      'jdbc:mysql://db.example:3307/shop?user=a&password=p%26q%',
      {
        host: 'db.example',
        port: 3307,
        database: 'shop',
        parameters: [
          ['user', 'a'],
          ['password', 'p&q%'],
        ],
      },
    ],
    [
      ' jdbc:mariadb://[::1]/shop?a=1&amp;b=2',
      {
        host: '::1',
        port: undefined,
        parameters: [
          ['a', '1'],
          ['b', '2'],
        ],
      },
    ],
    ['jdbc:postgresql:shop', { host: 'localhost', database: 'shop' }],
    ['jdbc:sqlite:file:///data/a.db?foreign_keys=on', { database: '/data/a.db' }],
    [
      'jdbc:sqlserver://db\\one:1434;databaseName=shop;password={a;}}b}',
      {
        host: 'db',
        port: 1434,
        parameters: [
          ['instanceName', 'one'],
          ['databaseName', 'shop'],
          ['password', 'a;}b'],
        ],
      },
    ],
    [
      'jdbc:oracle:thin:a/b@//db:1521/shop',
      {
        host: '//db:1521/shop',
        parameters: [
          ['user', 'a'],
          ['password', 'b'],
        ],
      },
    ],
    [
      'jdbc:oracle:thin:@db:1521:xe',
      { host: expect.stringContaining('(HOST=db)(PORT=1521))(CONNECT_DATA=(SID=xe)') },
    ],
  ])('%s', (url, expected) => expect(parseJdbcUrl(url)).toMatchObject(expected));

  test.each([
    ['mysql://h/d', 'preferred'],
    ['mysql://h/d?useSSL=false', 'disabled'],
    ['mysql://h/d?useSSL=true&requireSSL=true', 'required'],
    ['mysql://h/d?useSSL=true&verifyServerCertificate=true', 'verify-ca'],
    ['mysql://h/d?useSSL=false&sslMode=VERIFY_IDENTITY', 'verify-full'],
    ['postgresql://h/d?ssl', 'verify-full'],
    ['postgresql://h/d?ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory', 'required'],
    ['postgresql://h/d?sslmode=require&sslrootcert=ca.pem', 'verify-ca'],
    ['sqlserver://h;encrypt=true', 'verify-full'],
    ['sqlserver://h;encrypt=true;trustServerCertificate=true', 'required'],
  ])('%s asks for TLS that is %s', (url, mode) => {
    const { dialect, parameters } = parseJdbcUrl(`jdbc:${url}`);
    const options = new Map(parameters.map(([name, value]) => [name.toLowerCase(), value]));
    expect(tlsSettings(dialect, (name) => options.get(name), String).mode).toBe(mode);
  });

  test.each([
    ['mysql://h/d?password=hunter22', /must start with "jdbc:"/],
    ['jdbc:mysql://h:port/d?password=hunter22', /port/],
    ['jdbc:postgresql://a,b/d', /several servers/],
    ['jdbc:postgresql://h/d?sslmode=maybe', /not a TLS mode/],
    ['jdbc:mysql://h/d?trustCertificateKeyStoreUrl=file:a.jks', /error unsupported.*PEM/],
    ['jdbc:sqlserver://h;integratedSecurity=true', /error unsupported.*integratedSecurity/],
    ['jdbc:mysql://h/d?autoReconnect=true&logSlowQueries=true', /^warning.*"logSlowQueries" has no effect/],
  ])('%s is reported, without its password', async (url, expected) => {
    const messages = await diagnose(config(url));
    expect(messages).toEqual([expect.stringMatching(expected)]);
    expect(messages.join()).not.toContain('hunter22');
  });
});

describe.each([
  [
    4,
    '<db:config name="db"><db:derby-connection database="x" create="true" subsubProtocol="memory"/></db:config>',
  ],
  [4, '<db:config name="db"><db:data-source-connection dataSourceRef="bean"/></db:config>'],
  [
    4,
    '<db:config name="db"><db:generic-connection url="jdbc:h2:mem:x" driverClassName="org.h2.Driver"/></db:config>',
  ],
  [3, '<db:derby-config name="db" url="jdbc:derby:memory:x;create=true"/>'],
  [3, '<db:mysql-config name="db" dataSource-ref="bean"/>'],
])('a database that needs Java, in Mule %i: %s', (mule, globals) => {
  test('is refused with a way forward, which works', async () => {
    expect(await diagnose(globals, { mule })).toEqual([expect.stringMatching(/^error unsupported.*--set/)]);
    const select =
      mule === 4
        ? operation('select', 'SELECT 1 AS n')
        : '<db:select><db:dynamic-query>SELECT 1 AS n</db:dynamic-query></db:select>';
    const result = await runProcessors(
      select,
      {},
      { mule, globals, set: { 'db.url': 'jdbc:sqlite::memory:' } },
    );
    expect(result.payload).toEqual([{ n: 1 }]);
  });
});

describe('check warns', () => {
  const warnings = (processors: string) =>
    diagnose(`${config('jdbc:sqlite:a.db')}<flow name="main">${processors}</flow>`);

  test.each([
    [`#["SELECT * FROM t WHERE name = '$(payload.name)'"]`, '', /sql-from-text.*:name/],
    ["SELECT * FROM t WHERE updated_at > NOW() - INTERVAL '1' MINUTE", '', /mark-from-clock.*db:listener/],
    ['SELECT * FROM t WHERE modified >= DATE_SUB(NOW(), INTERVAL 5 MINUTE)', '', /mark-from-clock/],
    ['SELECT * FROM t WHERE stamp > :since', '{since: now() - |PT1M|}', /mark-from-clock/],
  ])('of %s', async (sql, parameters, expected) => {
    expect(await warnings(operation('select', sql, parameters))).toEqual([expect.stringMatching(expected)]);
  });

  test.each([`#["SELECT * FROM " ++ p('table')]`, 'SELECT * FROM offers WHERE expires > NOW()'])(
    'of nothing in %s',
    async (sql) => {
      expect(await warnings(operation('select', sql))).toEqual([]);
    },
  );

  test('of a dynamic query, and of an expression in quotes, in Mule 3', async () => {
    const select = (kind: string) =>
      `<db:select><db:${kind}-query>SELECT '#[payload]'</db:${kind}-query></db:select>`;
    const app = `<db:generic-config name="db" url="jdbc:sqlite:a.db"/><flow name="main">${select('dynamic')}\n${select('parameterized')}</flow>`;
    expect(await diagnose(app, { mule: 3 })).toEqual([
      expect.stringContaining('sql-from-text'),
      expect.stringContaining('in quotes'),
    ]);
  });
});

test('an address from an empty property is a warning, and a connectivity error at use', async () => {
  const options = { globals: config('${db.url}'), properties: { 'db.url': '' } };
  expect(await diagnose(options.globals, options)).toEqual([
    expect.stringMatching(/^warning.*"url" is empty/),
  ]);
  await expect(runProcessors(operation('select', 'SELECT 1'), {}, options)).rejects.toMatchObject({
    isConnectivity: true,
  });
});

test('a database with an optional driver loads, and says which to install', async () => {
  const globals =
    '<db:config name="db"><db:oracle-connection host="127.0.0.1" port="1" instance="xe"/></db:config>';
  await expect(runProcessors(operation('select', 'SELECT 1'), {}, { globals })).rejects.toThrow(
    'npm install oracledb',
  );
});

test.each([
  ['mysql://127.0.0.1:PORT/shop?connectTimeout=100', ''],
  ['mysql://127.0.0.1:PORT/shop?connectTimeout=100', 'half a greeting'],
  ['postgresql://127.0.0.1:PORT/shop?connectTimeout=0.1', ''],
])('%s gives up on a server that says only "%s", and hangs up', async (url, greeting) => {
  const server = createServer((socket) => socket.resume().write(greeting));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const globals = config(`jdbc:${url.replace('PORT', server.address().port)}`);
  await expect(runProcessors(operation('select', 'SELECT 1'), {}, { globals })).rejects.toMatchObject({
    isConnectivity: true,
    message: expect.stringContaining('timeout of 100 ms'),
  });
  await once(server.close(), 'close');
});
