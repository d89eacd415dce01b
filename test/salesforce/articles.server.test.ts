// The listings of two published articles, as they were printed.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { hinny, muleXml } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startMariadb } from '../support/servers/mariadb.mjs';
import { freePort } from '../support/servers/process.mjs';
import { fakeOrg } from './support.ts';

function listing(article: string, pattern: RegExp) {
  return pattern.exec(
    readFileSync(join(import.meta.dirname, '../../../shared/background', article), 'utf8'),
  )![0];
}

function settings(config: string, values: Record<string, unknown>) {
  return Object.entries(values).flatMap(([name, value]) => ['--set', `${config}.${name}=${value}`]);
}

function loginTo({ loginUrl: url, user: { username, password, securityToken } }) {
  return settings('Salesforce__Basic_Authentication', { url, username, password, securityToken });
}

describe('the batch job that polls MySQL', () => {
  const printed = listing('batch-poll-mysql-salesforce.txt', /<\?xml.*<\/mule>/s);
  let database: Awaited<ReturnType<typeof startMariadb>>;
  beforeAll(async () => {
    database = await startMariadb();
  });
  afterAll(() => database?.stop());
  beforeEach(() =>
    database.query(`DROP TABLE IF EXISTS accounts;
      CREATE TABLE accounts (accountID INT PRIMARY KEY AUTO_INCREMENT, city TEXT, state TEXT, postal TEXT, country TEXT);
      INSERT INTO accounts (city, state, postal, country) VALUES
        ('Pune', 'MH', '411001', 'India'), ('Köln', 'NW', '50667', 'Germany'), ('Coeur d''Alene', 'ID', '83814', 'USA')`),
  );

  async function appFrom(xml: string) {
    // The listing maps no Name, which a standard org would insist on.
    const org = await fakeOrg({ objects: { Account: { Name: 'string' } } });
    const folder = scratchFolder({ 'src/main/app/batch.xml': xml });
    const { host, port, user, password } = database;
    const connections = [
      ...loginTo(org),
      ...settings('MySQL_Configuration', { host, port, user, password, database: 'test' }),
      ...settings('HTTP_Listener_Configuration', { host: '127.0.0.1', port: await freePort() }),
    ];
    return { org, folder, poll: () => hinny(['run', folder, '--once', ...connections], { cwd: folder }) };
  }

  test('as printed, it sends an Id on create, so its records fail visibly and are kept', async () => {
    const { org, folder, poll } = await appFrom(printed);
    expect(await poll()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('cannot specify Id in an insert call'),
    });
    expect(org.records('Account')).toEqual([]);
    expect(JSON.parse((await hinny(['failed', 'list', folder, '--json'])).stdout)).toHaveLength(3);
  });

  test('without that line every account arrives, with a file for its result, and then only new ones', async () => {
    const { org, folder, poll } = await appFrom(printed.replace(/^Id: .*\n/m, ''));
    const cities = () => org.records('Account').map(({ BillingCity }) => BillingCity);
    expect(await poll()).toMatchObject({ status: 0, stdout: expect.stringContaining('Batch Job Completed') });
    expect(cities().sort()).toEqual(["Coeur d'Alene", 'Köln', 'Pune']);

    await database.query("INSERT INTO accounts (city) VALUES ('Oslo')");
    expect((await poll()).status).toBe(0);
    expect(cities().slice(3)).toEqual(['Oslo']);

    const output = join(folder, 'src/test/resources/output');
    const written = readdirSync(output).map(
      (name) => /001\w{15}/.exec(readFileSync(join(output, name), 'utf8'))?.[0],
    );
    expect(written.sort()).toEqual(org.records('Account').map(({ Id }) => Id));
  });
});

test('the flow that polls Salesforce logs old accounts, then newer ones, then none, across restarts', async () => {
  const org = await fakeOrg();
  const config = `<context:property-placeholder location="app.properties"/>
    <sfdc:config name="Salesforce__Basic_Authentication" username="" password="" url="${org.loginUrl}"/>`;
  const folder = scratchFolder({
    'src/main/app/poll.xml': muleXml(config + listing('salesforce-poll-watermark.txt', /<flow .*<\/flow>/s)),
    'src/main/resources/app.properties': listing(
      'salesforce-poll-watermark.txt',
      /^default\.last\.creation.*/m,
    ),
  });
  const add = (prefix, count, day) => {
    for (let n = 0; n < count; n++)
      org.insert('Account', { Name: `${prefix} ${n}` }, Date.parse(day) + n * 1000);
  };
  async function poll() {
    const { status, stdout } = await hinny(['run', folder, '--once', ...loginTo(org)]);
    expect(status, stdout).toBe(0);
    return stdout;
  }

  add('old', 19, '2016-10-01');
  expect(await poll()).toMatch(/Payload size is 19 and watermark is 2005-10-08T01:02:03Z.*"Name":"old 18"/s);
  add('new', 6, '2016-10-02');
  const second = await poll();
  expect(second).toMatch(/Payload size is 6 and watermark is 2016-10-01T00:00:18.000Z.*"Name":"new 5"/s);
  expect(second).not.toContain('"old');
  for (const _ of [1, 2])
    expect(await poll()).toContain('Payload size is 0 and watermark is 2016-10-02T00:00:05.000Z');
});
