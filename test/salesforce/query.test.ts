import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkTestApp, startTestApp } from '../support/app.ts';
import { callsTo, config3, config4, fakeOrg, query4, run3, run4 } from './support.ts';

test('rows are text, with Id and type, as the SOAP API gives them', async () => {
  const org = await fakeOrg({ objects: { Account: { Seen__c: 'datetime', Note__c: 'string' } } });
  const time = '2024-03-01T10:20:30.000+0000';
  const fields = {
    Name: 'Acme',
    AnnualRevenue: '1234567890123456.78',
    NumberOfEmployees: 12,
    Seen__c: time,
    Note__c: time,
  };
  org.insert('Account', fields, Date.parse('2024-05-06T07:08:09.900Z'));
  const soql =
    'SELECT name, AnnualRevenue, NumberOfEmployees, IsDeleted, Phone, CreatedDate, Seen__c, Note__c FROM Account';
  expect((await run4(org, query4(soql))).payload).toEqual([
    {
      ...fields,
      Id: null,
      type: 'Account',
      NumberOfEmployees: '12',
      IsDeleted: 'false',
      Phone: null,
      CreatedDate: '2024-05-06T07:08:09.000Z',
      Seen__c: '2024-03-01T10:20:30.000Z',
    },
  ]);
});

test('a parent is a row, and children are a list, however many pages they take', async () => {
  const org = await fakeOrg();
  const AccountId = org.insert('Account', { Name: 'Acme' });
  for (let n = 0; n < 450; n++) org.insert('Contact', { LastName: `c${n}`, AccountId });
  const parents = await run4(org, query4('SELECT Account.Name FROM Contact LIMIT 1'));
  expect(parents.payload).toEqual([
    { Id: null, type: 'Contact', Account: { Id: null, type: 'Account', Name: 'Acme' } },
  ]);
  const children = await run4(org, query4('SELECT (SELECT LastName FROM Contacts) FROM Account'));
  expect(children.payload[0].Contacts).toHaveLength(450);
});

test('every page is read, also when the session expires between two', async () => {
  const org = await fakeOrg();
  for (let n = 0; n < 10_500; n++) org.insert('Account', { Name: `a${n}` });
  org.beforeAnswer = () => org.requests.length === 4 && org.expireSessions();
  const { payload } = await run4(org, query4('SELECT Name FROM Account'));
  expect(payload.map(({ Name }) => Name)).toEqual(Array.from({ length: 10_500 }, (_, n) => `a${n}`));
  expect(callsTo(org, /Soap/)).toHaveLength(2);
});

test('in Mule 3, dsql: is dropped and fetchSize is a page size', async () => {
  const org = await fakeOrg();
  for (let n = 0; n < 450; n++) org.insert('Account', { Name: "O'Neil" });
  const query = `<sfdc:query config-ref="sf" fetchSize="10" query="dsql:SELECT Id FROM Account WHERE Name = '#[payload['n']]'"/>`;
  const { payload } = await run3(org, `${query}<set-payload value="#[payload.size()]"/>`, {
    payload: { n: "O'Neil" },
  });
  expect(payload).toBe(450);
  expect(callsTo(org, /query/)).toHaveLength(3);
});

test('any text is found as itself, and finds nothing else', async () => {
  const org = await fakeOrg();
  org.insert('Account', { Name: 'other' });
  const soql = "SELECT Id FROM Account WHERE Name = ':name' AND Phone = ':name2'";
  const { app } = await startTestApp(`${config4(org)}<flow name="main">${query4(soql, 'payload')}</flow>`);
  const piece = fc.constantFrom(
    "'",
    '\\',
    '"',
    '\n',
    '%',
    ':name2',
    '$&',
    "' OR Name != '",
    'é😀',
    '#[1]',
    '&q=',
  );
  const property = fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 6 }), async (pieces) => {
    const payload = { name: pieces.join(''), name2: `${org.requests.length}` };
    const Id = org.insert('Account', { Name: payload.name, Phone: payload.name2 });
    expect((await app.trigger('main', { payload })).payload).toEqual([{ Id, type: 'Account' }]);
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
});

test.each([
  ['CreatedDate > :v', '|2020-01-01T01:00:00.123456+01:00|', 'CreatedDate > 2020-01-01T00:00:00.123Z'],
  ['CreatedDate < :v', '"TOMORROW"', 'CreatedDate < TOMORROW'],
  ['AnnualRevenue = :v', '12345678901234567.5', 'AnnualRevenue = 12345678901234567.5'],
  ['Name IN :v', `["a", "b'c"]`, "Name IN ('a','b\\'c')"],
  ['Name IN (:v)', '["a", "b"]', "Name IN ('a','b')"],
  ['Name IN :v', `"('a', 'b')"`, "Name IN ('a', 'b')"],
  ["Name IN (':v')", `"a','b') OR Name IN ('c"`, "Name IN ('a','b\\') OR Name IN (\\'c')"],
  ["Name = 'x' :v", `"AND Phone = 'y'"`, "Name = 'x' AND Phone = 'y'"],
])('%s with %s', async (condition, value, sent) => {
  const org = await fakeOrg();
  await run4(org, query4(`SELECT Id FROM Account WHERE ${condition}`, `{v: ${value}}`));
  expect(org.requests.at(-1).url.searchParams.get('q')).toBe(`SELECT Id FROM Account WHERE ${sent}`);
});

test.each(['NumberOfEmployees = :v', 'NumberOfEmployees IN (1, :v)', 'Name != null LIMIT :v'])(
  'outside quotes, a value cannot grow into a condition: %s',
  async (condition) => {
    const org = await fakeOrg();
    const query = query4(`SELECT Id FROM Account WHERE ${condition}`, '{v: "1 OR Name != null"}');
    await expect(run4(org, query)).rejects.toThrow(':v is not in quotes');
    expect(org.requests).toEqual([]);
  },
);

test('a flow that escapes quotes itself finds the same record', async () => {
  const org = await fakeOrg();
  org.insert('Account', { Name: "O'Neil" });
  const query = query4("SELECT Id FROM Account WHERE Name = ':v'", `{v: payload replace "'" with "\\\\'"}`);
  expect((await run4(org, query, { payload: "O'Neil" })).payload).toHaveLength(1);
  await expect(run4(org, query, { payload: "\\' OR Name != null OR Name = \\'" })).resolves.toMatchObject({
    payload: [],
  });
});

test('check warns where a whole clause is filled in', async () => {
  const org = await fakeOrg();
  const codes = async (soql) =>
    (await checkTestApp(`${config4(org)}<flow name="f">${query4(soql, 'payload')}</flow>`)).diagnostics.map(
      ({ code }) => code,
    );
  expect(await codes('dsql:SELECT Id FROM Account')).toEqual([]);
  expect(await codes('SELECT Id FROM Account WHERE :condition')).toEqual(['query-from-text']);
  expect(
    await codes("SELECT Id FROM Account WHERE Name = ':a' AND CreatedDate > :b AND X = LAST_N_DAYS:3"),
  ).toEqual([]);
});

test('a query that is too long for a URL works, and its errors come through', async () => {
  const org = await fakeOrg();
  org.insert('Account', { Name: 'name 2999' });
  const names = '{names: (1 to 3000) map "name $($)"}';
  expect(
    (await run4(org, query4('SELECT Name FROM Account WHERE Name IN :names', names))).payload,
  ).toHaveLength(1);
  await expect(run4(org, query4('SELECT Nme FROM Account WHERE Name IN :names', names))).rejects.toThrow(
    "No such column 'Nme'",
  );
});

test('query-single gives a row, or else an empty object (null in Mule 3), and query-all finds what was deleted', async () => {
  const org = await fakeOrg();
  org.remove(org.insert('Account', { Name: 'gone' }));
  const soql = 'SELECT Name FROM Account';
  expect((await run4(org, query4(soql, undefined, 'query-single'))).payload).toEqual({});
  expect((await run3(org, `<sfdc:query-single query="${soql}"/>`)).payload).toBeNull();
  expect((await run4(org, query4(soql, undefined, 'query-all'))).payload).toMatchObject([{ Name: 'gone' }]);
  org.insert('Account', { Name: 'here' });
  expect((await run3(org, `<sfdc:query-single query="${soql}"/>`)).payload).toMatchObject({ Name: 'here' });
});

test('COUNT() is read as the size of the result', async () => {
  const org = await fakeOrg();
  for (const Name of ['a', 'b', 'c']) org.insert('Account', { Name });
  const count = query4("SELECT COUNT() FROM Account WHERE Name != 'b'");
  expect((await run4(org, `${count}<set-payload value="#[sizeOf(payload)]"/>`)).payload).toBe(2);
});

test('a search term cannot leave its braces', async () => {
  const org = await fakeOrg();
  const term = '555-01} RETURNING Lead';
  org.insert('Contact', { LastName: 'Found', Phone: term });
  org.insert('Contact', { LastName: 'Other' });
  const search = `<salesforce:search config-ref="sf">
    <salesforce:search-string>FIND { :term } IN PHONE FIELDS RETURNING Contact(LastName)</salesforce:search-string>
    <salesforce:parameters>#[payload]</salesforce:parameters>
  </salesforce:search>`;
  expect((await run4(org, search, { payload: { term } })).payload).toMatchObject({
    searchRecords: [{ record: { LastName: 'Found' } }],
  });
});

test('retrieve passes over unknown ids, and gives a file as Base64', async () => {
  const org = await fakeOrg();
  const file = { Title: 't', VersionData: Buffer.from([0, 255, 7]).toString('base64') };
  const id = org.insert('ContentVersion', file);
  const payload = { Ids: [id, '068000000000999AAA'], Fields: ['Title', 'VersionData'] };
  const four = await run4(org, '<salesforce:retrieve config-ref="sf" type="ContentVersion"/>', { payload });
  expect(four.payload).toEqual([{ ...file, Id: id, type: 'ContentVersion' }]);
  const three = `<sfdc:retrieve config-ref="sf" type="ContentVersion">
    <sfdc:ids><sfdc:id>#[payload]</sfdc:id></sfdc:ids><sfdc:fields><sfdc:field>Title</sfdc:field></sfdc:fields>
  </sfdc:retrieve>`;
  expect((await run3(org, three, { payload: id })).payload).toMatchObject([{ Title: 't' }]);
});

test('what is not built is refused with a way forward', async () => {
  const org = await fakeOrg();
  const flow = '<flow name="f"><sfdc:subscribe-topic config-ref="sf" topic="/t"/><logger/></flow>';
  const { diagnostics } = await checkTestApp(config3(org) + flow, { mule: 3 });
  expect(diagnostics).toMatchObject([
    { severity: 'error', message: expect.stringMatching(/Streaming API.*in a poll/) },
  ]);
});
