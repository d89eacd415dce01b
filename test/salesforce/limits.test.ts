import { expect, test } from 'vitest';
import { callsTo, fakeOrg, query4, run4 } from './support.ts';

const accounts = (count) => Array.from({ length: count }, (_, n) => ({ Name: `a${n}` }));

test.each([
  ['a parameter', query4("SELECT Id FROM Account WHERE Name = ':name' LIMIT 1", '{name: payload}')],
  ['an expression', query4(`#["SELECT Id FROM Account WHERE Name = '$(payload)' LIMIT 1"]`)],
])('a query that is made by %s holds 100,000 characters', async (_, query) => {
  const org = await fakeOrg();
  const longest = 'x'.repeat(100_000 - "SELECT Id FROM Account WHERE Name = '' LIMIT 1".length);
  expect((await run4(org, query, { payload: longest })).payload).toEqual([]);
  await expect(run4(org, query, { payload: `${longest}x` })).rejects.toThrow('100000 characters');
  expect(callsTo(org, /composite$/)).toHaveLength(1);
});

test('AllOrNoneHeader saves 200 records', async () => {
  const org = await fakeOrg();
  const create = `<salesforce:create config-ref="sf" type="Account" headers="#[{AllOrNoneHeader: {allOrNone: true}}]"/>`;
  await expect(run4(org, create, { payload: accounts(201) })).rejects.toThrow('200 records at most');
  await run4(org, create, { payload: accounts(200) });
  expect(org.records('Account')).toHaveLength(200);
});

test('a Bulk API batch holds 10,000 records', async () => {
  const org = await fakeOrg();
  const create = '<salesforce:create-bulk config-ref="sf" type="Account"/>';
  await expect(run4(org, create, { payload: accounts(10_001) })).rejects.toThrow('10000 records at most');
  expect(callsTo(org, /batch$/)).toHaveLength(0);
  await run4(org, create, { payload: accounts(10_000) });
  expect(callsTo(org, /batch$/)).toHaveLength(1);
});

test('the first row of a query fetches no file but its own', async () => {
  const org = await fakeOrg();
  const files = ['a', 'b', 'c'].map((Title) => ({ Title, VersionData: btoa(Title) }));
  await run4(org, '<salesforce:create config-ref="sf" type="ContentVersion"/>', { payload: files });
  const soql = 'SELECT Title, VersionData FROM ContentVersion ORDER BY Title';
  expect((await run4(org, query4(soql, undefined, 'query-single'))).payload).toMatchObject(files[0]);
  expect(callsTo(org, /VersionData$/)).toHaveLength(1);
  expect((await run4(org, query4(soql))).payload).toMatchObject(files);
});
