// Real Chromium drives the built command's console.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { hinny, projectFolder } from '../support/app.ts';
import { failingJob, HOURLY, spawnConsole } from './support.ts';

let browser: Browser;

beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: process.env.HINNY_CHROMIUM ?? '/usr/bin/chromium',
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'],
  });
});

afterAll(() => browser?.close());

/** `problems` gathers script errors and breaches of the content security policy. */
async function open(url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  onTestFinished(() => page.close());
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().includes('Failed to load'))
      problems.push(message.text());
  });
  await page.goto(url);
  const see = (text) => page.getByText(text).first().waitFor();
  const press = (name, scope = page) => scope.getByRole('button', { name, exact: true }).click();
  return { page, problems, see, press };
}

/** A system that answers its first ten requests, and the others once it is released. */
async function startSlowSystem() {
  let release = () => {};
  let requests = 0;
  const released = new Promise((resolve) => (release = resolve));
  const server = createServer(async (_, response) => {
    if (++requests > 10) await released;
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { release, url: `http://127.0.0.1:${server.address().port}/` };
}

test('an operator watches a job run, opens a failed record, retries it and sees it succeed', async () => {
  const system = await startSlowSystem();
  const folder = projectFolder(
    failingJob(40, {
      record: '{id: $, note: "&lt;img src=x>", password: "not-for-show"}',
      extraStep: `<batch:step name="send"><http:request url="${system.url}" responseTimeout="100000"/></batch:step>`,
    }),
  );
  const { url } = await spawnConsole(folder);
  const { page, problems, see, press } = await open(url);

  await see('Healthy');
  await press('Run now: sync');
  await page.getByRole('heading', { name: 'orders Running' }).waitFor();
  await see('20 of 40 records');
  system.release();
  await see('40 of 40 records');

  await page.getByRole('link', { name: '20 failed' }).click();
  await page.getByRole('link', { name: '#7', exact: true }).click();
  const drawer = page.getByRole('dialog');
  await drawer.getByText('Order 7 is odd').waitFor();
  expect(await drawer.locator('.marked').innerText()).toContain('<validation:is-true');
  expect(JSON.parse(await drawer.locator('pre').first().innerText())).toEqual({
    id: 7,
    note: '<img src=x>',
    password: '****',
  });
  expect(await drawer.locator('img').count()).toBe(0);

  expect((await hinny(['store', 'set', folder, 'mended', 'yes'])).status).toBe(0);
  await press('Retry #7', drawer);
  await drawer.getByRole('link', { name: 'See the retry' }).click();
  await page.getByRole('row').filter({ hasText: 'Retry of' }).getByText('Successful').waitFor();
  await page.getByRole('link', { name: 'Failed items 19' }).waitFor();

  await page.getByRole('link', { name: 'Flows' }).click();
  await page.getByRole('button', { name: /validation:is-true.*41 calls.*20 failed/ }).waitFor();
  expect(problems).toEqual([]);
});

test('10,000 failed records are searched, opened and dropped by keyboard', async () => {
  const folder = projectFolder(failingJob(20_000));
  await hinny(['run', folder, '--once']);
  const { url } = await spawnConsole(folder);
  const { page, problems, see, press } = await open(url);
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  await see('Healthy');

  await page.keyboard.press('4');
  await see('1–50 of 10,000');
  expect(await page.locator('tbody tr').count()).toBe(50);
  await press('Older');
  await see('51–100 of 10,000');

  await page.keyboard.press('/');
  await page.keyboard.type('order 1999');
  await see('1–6 of 6');
  for (const key of ['Tab', 'j', 'j', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('dialog').getByText('Order 19997 is odd').waitFor();
  await page.keyboard.press('Escape');
  await expect.poll(focused).toBe('#19997');

  await page.getByRole('button', { name: 'Drop all 6' }).press('Enter');
  await see('Drop 6 items?');
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await see('Dropped 6 items');

  await page.getByRole('link', { name: 'All items' }).click();
  await press('Drop all 9,994');
  await press('Drop', page.getByRole('dialog'));
  await see('No failed items');
  expect(problems).toEqual([]);
});

test('on a phone, it asks for the token, fits the screen, changes theme, and says when the app has gone', async () => {
  const token = 'a-token-for-this-test';
  const folder = projectFolder(`<flow name="${'long-name-'.repeat(8)}">${HOURLY}<logger/></flow>`);
  const { url, child } = await spawnConsole(folder, [], { env: { HINNY_CONSOLE_TOKEN: token } });
  const { page, problems, see, press } = await open(url, {
    viewport: { width: 375, height: 700 },
    colorScheme: 'dark',
  });
  const signIn = async (text) => {
    await page.getByLabel('Enter the token').fill(text);
    await page.keyboard.press('Enter');
  };
  await signIn('wrong');
  await see('That token was refused');
  await signIn(token);

  for (const [view, text] of Object.entries({
    Overview: 'Last run|Run now',
    Flows: '0 calls',
    State: 'This node',
  })) {
    await page.getByRole('link', { name: view, exact: true }).click();
    await page.getByText(new RegExp(text)).last().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(375);
  }

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await press('Switch between light and dark');
  expect(await background()).not.toBe(dark);

  child.kill('SIGTERM');
  await see('The app does not answer');
  expect(problems).toEqual([]);
});
