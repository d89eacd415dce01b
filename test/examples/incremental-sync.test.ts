import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('the demo syncs everything, then only what is new, and keeps the bad order', () => {
  const output = execFileSync(process.execPath, ['examples/incremental-sync/demo.mjs'], { encoding: 'utf8' });
  expect(output).toMatch(
    /Invoiced 1000 of 1000.*Invoiced 2 of 3.*a dozen.*Orders: 1003\. Invoices: 1002\. Lines in invoices\.csv: 1002\./s,
  );
});
