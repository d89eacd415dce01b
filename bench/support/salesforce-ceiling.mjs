// The Salesforce benchmark's two jobs, written by hand. Numbers are rounded to doubles.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { request } from 'undici';

const { origin, clientId, clientSecret, soql, file } = JSON.parse(process.argv[3]);

async function call(path, options) {
  const { body } = await request(origin + path, {
    ...options,
    headers: { ...options.headers, 'accept-encoding': 'gzip' },
  });
  return JSON.parse(gunzipSync(await body.bytes()));
}

const form = new URLSearchParams({
  grant_type: 'client_credentials',
  client_id: clientId,
  client_secret: clientSecret,
});
const grant = await call('/services/oauth2/token', { method: 'POST', body: `${form}` });
const headers = { authorization: `Bearer ${grant.access_token}`, 'content-type': 'application/json' };

if (process.argv[2] === 'query') {
  writeFileSync(file, '[');
  for (let path = `/services/data/v60.0/query?q=${encodeURIComponent(soql)}`; path; ) {
    const { records, nextRecordsUrl } = await call(path, { headers });
    for (const record of records) record.attributes = undefined;
    path = nextRecordsUrl;
    appendFileSync(file, JSON.stringify(records).slice(1, -1) + (path ? ',' : ']'));
  }
} else {
  const accounts = JSON.parse(readFileSync(file, 'utf8'));
  for (let start = 0; start < accounts.length; start += 200) {
    const records = accounts.slice(start, start + 200).map(({ Name, BillingCity }) => ({
      attributes: { type: 'Lead' },
      LastName: Name,
      Company: BillingCity,
    }));
    await call('/services/data/v60.0/composite/sobjects', {
      method: 'POST',
      headers,
      body: JSON.stringify({ records }),
    });
  }
}
