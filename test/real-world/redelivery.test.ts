import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestApp } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';

const policy = (out) =>
  `<idempotent-redelivery-policy maxRedeliveryCount="2"><dead-letter-queue>${out}</dead-letter-queue></idempotent-redelivery-policy>`;
const failing = `<logger message="try #[payload]"/><set-payload value="changed"/><set-payload value="#[Integer.parseInt('x')]"/>`;
const patiently = { timeout: 20_000 };

test('a file that keeps failing goes to the dead-letter endpoint as it came', async () => {
  const folder = scratchFolder({ 'in/a.txt': 'one' });
  const out = `<file:outbound-endpoint path="${folder}/dead" outputPattern="a.txt"/>`;
  const { logs } = await startTestApp(
    `<flow name="a"><file:inbound-endpoint path="${folder}/in" fileAge="1" pollingFrequency="50">${policy(out)}</file:inbound-endpoint>${failing}</flow>`,
    { mule: 3 },
  );
  await expect.poll(() => existsSync(join(folder, 'in/a.txt')), patiently).toBe(false);
  expect(readFileSync(join(folder, 'dead/a.txt'), 'utf8')).toBe('one');
  expect(logs.filter((line) => line === 'try one')).toHaveLength(3);
});

test('so does a message whose transaction keeps being rolled back', async () => {
  const { app, logs } = await startTestApp(
    `<flow name="send"><vm:outbound-endpoint path="in"/></flow>
     <flow name="a"><vm:inbound-endpoint path="in">${policy('<vm:outbound-endpoint path="dead"/>')}<vm:transaction action="ALWAYS_BEGIN"/></vm:inbound-endpoint>${failing}</flow>
     <flow name="dead"><vm:inbound-endpoint path="dead"/><logger message="dead #[payload]"/></flow>`,
    { mule: 3 },
  );
  await app.trigger('send', { payload: 'one' });
  await expect.poll(() => logs, patiently).toContain('dead one');
  expect(logs.filter((line) => line === 'try one')).toHaveLength(3);
});
