import { expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';

const JSON_PAYLOAD = `<set-payload value='{"name": "other", "why": "a \\"bad\\" order"}' mimeType="application/json"/>`;

test('a name that comes from JSON loses its quotes', async () => {
  const { logs } = await runProcessors(
    `${JSON_PAYLOAD}<set-variable variableName="#[payload.name]" value="found"/><flow-ref name="#[payload.name]"/>`,
    {},
    { globals: '<sub-flow name="other"><logger message="#[vars.other]"/></sub-flow>' },
  );
  expect(logs).toEqual(['found']);
});

test('so does a description, also by way of a variable', async () => {
  const raising = runProcessors(
    `${JSON_PAYLOAD}<set-variable variableName="why" value="#[payload.why]"/><raise-error type="APP:BAD" description="#[vars.why]"/>`,
  );
  await expect(raising).rejects.toMatchObject({ message: 'a "bad" order' });
});
