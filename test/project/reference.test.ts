import { expect, test } from 'vitest';
import { referencePage } from '../../src/project/reference.ts';

test('the reference page matches the specs (npm run reference rewrites it)', async () => {
  await expect(await referencePage()).toMatchFileSnapshot('../../docs/reference.md');
});
