import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { runProcessors, startTestApp } from '../support/app.ts';
import { callsTo, config4, fakeOrg, PATIENTLY, query4 } from './support.ts';

const QUERY = query4('SELECT Name FROM Account');
const FLOW = `<flow name="main">${QUERY}</flow>`;
const connection = (xml) => `<salesforce:sfdc-config name="sf">${xml}</salesforce:sfdc-config>`;
const keys = () => generateKeyPairSync('rsa', { modulusLength: 2048 });

async function namesThrough(org, xml, options = {}) {
  org.insert('Account', { Name: 'Acme' });
  const { payload } = await runProcessors(QUERY, {}, { ...options, globals: connection(xml) });
  return payload.map(({ Name }) => Name);
}

test('a password may hold any character, and --set can give what the element leaves out', async () => {
  const org = await fakeOrg({ user: { password: 'a<b>&c"d' } });
  const { username, password, securityToken } = org.user;
  const set = { 'sf.username': username, 'sf.password': password, 'sf.securityToken': securityToken };
  const xml = `<salesforce:basic-connection username="" password="" url="${org.origin}"/>`;
  expect(await namesThrough(org, xml, { set })).toEqual(['Acme']);
});

test('a JWT is signed with the key in the store', async () => {
  const { publicKey, privateKey } = keys();
  const org = await fakeOrg({ user: { publicKey } });
  const xml = `<salesforce:jwt-connection consumerKey="${org.user.clientId}" principal="${org.user.username}"
    keyStore="key.pem" storePassword="unused" tokenEndpoint="${org.tokenUrl}"/>`;
  const holding = (key) => ({ resources: { 'key.pem': key.export({ type: 'pkcs8', format: 'pem' }) } });
  expect(await namesThrough(org, xml, holding(privateKey))).toEqual(['Acme']);
  await expect(namesThrough(org, xml, holding(keys().privateKey))).rejects.toThrow('invalid assertion');
});

test('client credentials', async () => {
  const org = await fakeOrg();
  const xml = `<salesforce:oauth-client-credentials-connection>
    <salesforce:oauth-client-credentials clientId="${org.user.clientId}" clientSecret="#['${org.user.clientSecret}']"/>
  </salesforce:oauth-client-credentials-connection>`;
  expect(await namesThrough(org, xml, { set: { 'sf.tokenUrl': org.tokenUrl } })).toEqual(['Acme']);
});

test('a password through a connected app', async () => {
  const org = await fakeOrg();
  const { clientId, clientSecret, username, password, securityToken } = org.user;
  const xml = `<salesforce:oauth-user-pass-connection consumerKey="${clientId}" consumerSecret="${clientSecret}"
    username="${username}" password="${password}" securityToken="${securityToken}" tokenEndpoint="${org.tokenUrl}"/>`;
  expect(await namesThrough(org, xml)).toEqual(['Acme']);
});

test('calls that find the session expired share one new login', async () => {
  const org = await fakeOrg();
  const { app } = await startTestApp(config4(org) + FLOW);
  const burst = () => Promise.all(Array.from({ length: 30 }, () => app.trigger('main')));
  await burst();
  org.expireSessions();
  await burst();
  expect(callsTo(org, /Soap/)).toHaveLength(2);
});

test('a wrong password is not tried again at once, and is never shown', async () => {
  const org = await fakeOrg();
  const { app, logs } = await startTestApp(config4(org) + FLOW, {
    set: { 'sf.password': 'not-the-password' },
  });
  for (let n = 0; n < 20; n++) await expect(app.trigger('main')).rejects.toThrow('INVALID_LOGIN');
  expect(org.requests.length).toBeLessThan(5);
  expect(logs.join()).not.toContain('not-the-password');
});

test('at the API limit, calls fail as LIMIT_EXCEEDED without reaching Salesforce, and later resume', async () => {
  const org = await fakeOrg();
  const handler =
    '<error-handler><on-error-continue type="SALESFORCE:LIMIT_EXCEEDED"><set-payload value="limit"/></on-error-continue></error-handler>';
  const { app } = await startTestApp(`${config4(org)}<flow name="main">${QUERY}${handler}</flow>`);
  const outcome = async () => (await app.trigger('main')).payload;
  org.callsLeft = 0;
  for (let n = 0; n < 20; n++) expect(await outcome()).toBe('limit');
  expect(callsTo(org, /query/).length).toBeLessThan(5);
  org.callsLeft = 100;
  await expect.poll(outcome, PATIENTLY).toEqual([]);
});

test('silence past the read time-out is a TIMEOUT', async () => {
  const org = await fakeOrg();
  org.beforeAnswer = ({ method }) => method === 'GET' && new Promise(() => {});
  const slow = QUERY.replace('config-ref', 'readTimeout="50" readTimeoutUnit="MILLISECONDS" config-ref');
  await expect(runProcessors(slow, {}, { globals: config4(org) })).rejects.toThrow(
    'did not answer within 50 ms',
  );
});

test('every call goes through the proxy', async () => {
  const org = await fakeOrg();
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push([request.url, request.headers['proxy-authorization']]);
    const onward = connect(Number(new URL(org.origin).port), '127.0.0.1').on('error', () => {});
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const element = `<salesforce:proxy-configuration host="127.0.0.1" port="${proxy.address().port}" username="u" password="p"/>`;
  const globals = config4(org).replace('/>', `>${element}</salesforce:basic-connection>`);
  expect((await runProcessors(QUERY, {}, { globals })).payload).toEqual([]);
  expect(tunnels[0]).toEqual([new URL(org.origin).host, 'Basic dTpw']);
});
