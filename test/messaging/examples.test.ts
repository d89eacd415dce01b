import { expect, test } from 'vitest';
import { hinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { checkBroadcast } from './examples.ts';

test('the JMS queue example needs nothing installed', async () => {
  const { status, stdout } = await hinny(['run', 'examples/jms-queue', '--once', '--state', scratchFolder()]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Account 1 in 94108, from example.*Account 2 in 10001, from example/s);
});

test('the broadcast example ships the good orders, and keeps the bad one', () => checkBroadcast([]));
