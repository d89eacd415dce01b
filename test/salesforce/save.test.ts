import { expect, test } from 'vitest';
import { callsTo, fakeOrg, namesIn, query4, run3, run4 } from './support.ts';

const CREATE = '<salesforce:create config-ref="sf" type="Account"/>';
const MISSING = { statusCode: 'REQUIRED_FIELD_MISSING', message: 'Required fields are missing: [Name]' };
const id = expect.stringMatching(/^001\w{15}$/);
const setPayload = (script) => `<set-payload value="#[${script}]"/>`;

function builtWith(version: string) {
  const dependency = `<dependency><artifactId>mule-salesforce-connector</artifactId>${version}</dependency>`;
  return {
    files: { 'pom.xml': `<project>${dependency}<dependency><version>1.0.0</version></dependency></project>` },
  };
}

test('version 10 gives a bulk result, in which a rejection is no error', async () => {
  const org = await fakeOrg();
  const { payload, logs } = await run4(
    org,
    CREATE,
    { payload: [{ Name: 'a' }, { Phone: '1' }] },
    builtWith(''),
  );
  expect(payload).toMatchObject({
    successful: false,
    items: [
      { id, successful: true, message: null, payload: { id, success: true, errors: [] } },
      {
        id: null,
        successful: false,
        ...MISSING,
        payload: { success: false, errors: [{ ...MISSING, fields: ['Name'] }] },
      },
    ],
  });
  expect(logs.join()).toContain('rejected 1 of 2 records');
});

test('version 9 gives a list, and is known by the POM or by its own elements', async () => {
  const org = await fakeOrg();
  const input = { payload: { Name: 'a' } };
  const list = [{ id, success: true, errors: [] }];
  expect((await run4(org, CREATE, input, builtWith('<version>9.7.10</version>'))).payload).toEqual(list);
  const older = query4('SELECT Id FROM Account', undefined, 'query-single').replace(
    'config-ref',
    'target="x" config-ref',
  );
  expect((await run4(org, CREATE + older, input)).payload).toEqual(list);
});

test('more than 200 records are split, and the results keep their order', async () => {
  const org = await fakeOrg();
  const payload = Array.from({ length: 2450 }, (_, n) => (n === 333 ? { Phone: '1' } : { Name: `a${n}` }));
  const { items } = (await run4(org, CREATE, { payload })).payload;
  expect(items.findIndex(({ successful }) => !successful)).toBe(333);
  expect(items.flatMap((item) => item.id ?? [])).toEqual(org.records('Account').map(({ Id }) => Id));
  expect(callsTo(org, /composite/)).toHaveLength(13);
});

test('the API limit, reached part-way, is waited out so that nothing is sent twice', async () => {
  const org = await fakeOrg();
  org.callsLeft = 1;
  org.beforeAnswer = () => {
    if (callsTo(org, /composite/).length > 2) org.callsLeft = 10;
  };
  await run4(org, CREATE, { payload: Array.from({ length: 300 }, (_, n) => ({ Name: `a${n}` })) });
  expect(namesIn(org)).toHaveLength(300);
});

test('values arrive exactly, in the form that their field takes', async () => {
  const org = await fakeOrg({ objects: { Contact: { Worth__c: 'currency', Met__c: 'datetime' } } });
  const AccountId = org.insert('Account', { Name: 'Acme', External_Id__c: 'x1' });
  const record = `{LastName: 'true', DoNotCall: 'true', Worth__c: 1234567890123456.78, Birthdate: |1990-02-03T23:30:00-05:00|,
    Met__c: |2024-01-01T01:00:00.123456+01:00|, Account: {'type': 'Account', External_Id__c: 'x1'}}`;
  await run4(org, `${setPayload(record)}<salesforce:create config-ref="sf" type="Contact"/>`);
  expect(org.records('Contact')).toMatchObject([
    {
      LastName: 'true',
      DoNotCall: true,
      Worth__c: '1234567890123456.78',
      Birthdate: '1990-02-03',
      Met__c: '2024-01-01T00:00:00.000+0000',
      AccountId,
    },
  ]);
});

test('a queried row can be sent back; null leaves a field alone, and fieldsToNull clears it', async () => {
  const org = await fakeOrg();
  org.insert('Account', { Name: 'a', Phone: '1', Industry: 'Tea', Type: 'Partner' });
  const change = setPayload("payload map ($ ++ {Phone: null, fieldsToNull: ['Industry']})");
  const update = '<salesforce:update config-ref="sf" type="Account"/>';
  const { payload } = await run4(org, query4('SELECT Id, Name, Industry FROM Account') + change + update);
  expect(payload.successful).toBe(true);
  expect(org.records('Account')).toMatchObject([{ Phone: '1', Industry: null, Type: 'Partner' }]);
});

test.each(['External_Id__c', 'Id'])('upsert on %s', async (field) => {
  const org = await fakeOrg();
  const Id = org.insert('Account', { Name: 'old', External_Id__c: 'x1' });
  const payload = [
    { Name: 'new', External_Id__c: 'x2', Id: null },
    { Name: 'changed', ...(field === 'Id' ? { Id } : { External_Id__c: 'x1' }) },
  ];
  const upsert = `<salesforce:upsert config-ref="sf" objectType="Account" externalIdFieldName="${field}"/>`;
  const { items } = (await run4(org, upsert, { payload })).payload;
  expect(items.map((item) => item.payload)).toMatchObject([{ created: true }, { id: Id, created: false }]);
  expect(namesIn(org)).toEqual(['changed', 'new']);
});

test('delete takes ids, and an empty list makes no call', async () => {
  const org = await fakeOrg();
  const element = '<salesforce:delete config-ref="sf"/>';
  expect((await run4(org, element, { payload: [] })).payload).toMatchObject({ successful: true, items: [] });
  expect(org.requests).toEqual([]);
  const { items } = (await run4(org, element, { payload: [org.insert('Account', { Name: 'a' }), 'x&y'] }))
    .payload;
  expect(items).toMatchObject([{ successful: true }, { statusCode: 'MALFORMED_ID' }]);
  expect(namesIn(org)).toEqual([]);
});

test('AllOrNoneHeader is honoured, and assignment rules run only when asked for', async () => {
  const org = await fakeOrg();
  const create = `<salesforce:create config-ref="sf" type="Account"><salesforce:headers>
    <salesforce:header key="AllOrNoneHeader" value="#[{allOrNone: true}]"/>
  </salesforce:headers></salesforce:create>`;
  await run4(org, create, { payload: [{ Name: 'a' }, { Phone: '1' }] });
  expect(namesIn(org)).toEqual([]);
  expect(org.requests.at(-1).headers['sforce-auto-assign']).toBe('FALSE');
});

test('an unknown field is INVALID_INPUT', async () => {
  const org = await fakeOrg();
  await expect(run4(org, CREATE, { payload: { Nme: 'a' } })).rejects.toThrow(
    "INVALID_FIELD: No such column 'Nme'",
  );
});

test('Mule 3 results are read as beans, and records may be written out in XML', async () => {
  const org = await fakeOrg();
  const flow = `<sfdc:create config-ref="sf" type="Account">
      <sfdc:objects><sfdc:object><sfdc:inner-object key="Name">#[payload]</sfdc:inner-object></sfdc:object></sfdc:objects>
    </sfdc:create>
    <sfdc:update-single config-ref="sf" type="Account"><sfdc:object ref="#[['Id': payload[0].getId(), 'Phone': '5']]"/></sfdc:update-single>
    <set-payload value="#[payload.isSuccess()]"/>`;
  expect((await run3(org, flow, { payload: 'Acme' })).payload).toBe(true);
  expect(org.records('Account')).toMatchObject([{ Name: 'Acme', Phone: '5' }]);
});
