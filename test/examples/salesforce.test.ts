import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

async function demo(name: string) {
  return (await promisify(execFile)(process.execPath, [`examples/${name}/demo.mjs`])).stdout;
}

test('the database example sends every customer, then only new ones, and keeps the rejected one', async () => {
  expect(await demo('mule3-database-to-salesforce')).toMatch(
    /Sent 450 of 450.*Sent 2 of 3.*REQUIRED_FIELD_MISSING.*Customers: 453\. Accounts: 452\./s,
  );
}, 90_000);

test('the polling example logs each account once', async () => {
  const names = (await demo('mule3-salesforce-poll')).match(/(?<=New account: )[^(]+(?= \()/g);
  expect(names).toEqual(['Acme', 'Globex', "O'Neil & Sons", 'Initech', 'Umbrella']);
}, 90_000);
