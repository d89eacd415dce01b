// The fake is only worth testing against if it turns down what Salesforce is documented to.
import { expect, test } from 'vitest';
import { fakeOrg } from './support.ts';

async function session() {
  const org = await fakeOrg();
  const form = {
    grant_type: 'client_credentials',
    client_id: org.user.clientId,
    client_secret: org.user.clientSecret,
  };
  const grant = await (await fetch(org.tokenUrl, { method: 'POST', body: new URLSearchParams(form) })).json();
  return async (path: string, body?: unknown) => {
    const response = await fetch(`${org.origin}/services/data/v60.0/${path}`, {
      headers: { authorization: `Bearer ${grant.access_token}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return response.json();
  };
}

const account = (fields) => ({ attributes: { type: 'Account' }, Name: 'a', ...fields });

test.each([
  ['more than 200 records', Array(201).fill(account({})), { errorCode: 'EXCEEDED_ID_LIMIT' }],
  ['text in a number', [account({ NumberOfEmployees: 'x' })], { errorCode: 'JSON_PARSER_ERROR' }],
  ['an Id', [account({ Id: '1' })], { errors: [{ statusCode: 'INVALID_FIELD_FOR_INSERT_UPDATE' }] }],
  [
    'text that is too long',
    [account({ Name: 'x'.repeat(256) })],
    { errors: [{ statusCode: 'STRING_TOO_LONG' }] },
  ],
])('a create with %s', async (_, records, refusal) => {
  expect(await (await session())('composite/sobjects', { records })).toMatchObject([refusal]);
});

test.each([
  ["CreatedDate > '2020-01-01T00:00:00Z'", 'INVALID_FIELD'],
  ['CreatedDate > 2020-01-01', 'INVALID_FIELD'],
  ["Name = 'O'Neil'", 'MALFORMED_QUERY'],
  ["Name = 'C:\\dir'", 'MALFORMED_QUERY'],
  ["Name = 'a' AND Phone = 'b' OR Phone = 'c'", 'MALFORMED_QUERY'],
])('a query for %s', async (condition, errorCode) => {
  const path = `query?q=${encodeURIComponent(`SELECT Id FROM Account WHERE ${condition}`)}`;
  expect(await (await session())(path)).toMatchObject([{ errorCode }]);
});
