import { describe, expect, test } from 'vitest';
import { problemWith } from '../../src/console/access.ts';
import { hinny, projectFolder } from '../support/app.ts';
import { HOURLY, spawnConsole, startConsole } from './support.ts';

const APP = `<flow name="tick">${HOURLY}<logger message="tick"/></flow>`;
const TOKEN = 'a-token-for-this-test';
const PAUSE = { method: 'POST', body: '{"flow":"tick"}' };
const JSON_BODY = { 'content-type': 'application/json' };

test('the page is served under a strict policy, and nothing else of its folder is', async () => {
  const { send } = await startConsole(APP);
  const { status, headers, text } = await send('/');
  expect([status, text]).toEqual([200, expect.stringContaining('page.js')]);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toContain('unsafe');
  expect((await send('/preact.LICENSE')).status).toBe(404);
});

test('only expected host names are answered', async () => {
  const { send } = await startConsole(APP);
  const statusFor = async (host) => (await send('/api/overview', { headers: { host } })).status;
  for (const host of ['localhost:9000', 'LOCALHOST', '127.0.0.1', '[::1]:80'])
    expect(await statusFor(host)).toBe(200);
  for (const host of ['example.com', 'localhost.example.com', '127.0.0.1.example.com', '192.0.2.1', 'a b'])
    expect(await statusFor(host), host).toBe(403);
});

test('another origin can neither read nor act, but may link to the page', async () => {
  const { send, app, url } = await startConsole(APP);
  for (const headers of [
    { origin: 'https://example.com' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ]) {
    expect((await send('/api/overview', { headers })).status).toBe(403);
    expect(
      (await send('/api/sources/pause', { ...PAUSE, headers: { ...headers, ...JSON_BODY } })).status,
    ).toBe(403);
  }
  expect(
    (await send('/api/sources/pause', { ...PAUSE, headers: { 'content-type': 'text/plain' } })).status,
  ).toBe(415);
  expect((await send('/api/sources/pause?flow=tick')).status).toBe(405);
  expect(app.isSourceRunning('tick')).toBe(true);

  expect(
    (await send('/', { headers: { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' } })).status,
  ).toBe(200);
  await send('/api/sources/pause', { ...PAUSE, headers: { origin: url, ...JSON_BODY } });
  expect(app.isSourceRunning('tick')).toBe(false);
});

test('a token guards the data and the metrics, but not the health checks', async () => {
  const { send } = await startConsole(APP, { token: TOKEN, hostNames: ['sync.example.com'] });
  const statusOf = async (path, headers = {}) => (await send(path, { headers })).status;
  const authorization = `Bearer ${TOKEN}`;
  for (const path of ['/api/overview', '/metrics']) {
    expect(await statusOf(path)).toBe(401);
    expect(await statusOf(path, { authorization: `${authorization}x` })).toBe(401);
    expect(await statusOf(path, { authorization })).toBe(200);
  }
  expect((await send('/api/sources/pause', { ...PAUSE, headers: JSON_BODY })).status).toBe(401);
  for (const path of ['/', '/healthz', '/readyz']) expect(await statusOf(path)).toBe(200);
  expect(await statusOf('/metrics', { authorization, host: 'sync.example.com' })).toBe(200);
  expect(await statusOf('/metrics', { authorization, host: '192.0.2.1:8080' })).toBe(200);
  expect(await statusOf('/metrics', { authorization, host: 'example.com' })).toBe(403);
});

test('a bad body is refused with its cause', async () => {
  const { send, post } = await startConsole(APP);
  const statusOf = async (body, headers = {}) =>
    (await send('/api/failed/drop', { method: 'POST', headers: { ...JSON_BODY, ...headers }, body })).status;
  expect(await statusOf('{')).toBe(400);
  expect(await statusOf('null')).toBe(400);
  expect(await statusOf(undefined, { 'content-length': 2 << 20 })).toBe(413);
  expect(await post('failed/drop', {})).toEqual({ status: 400, error: '"id" is missing' });
  expect(await post('failed/drop', { id: [] })).toEqual({ status: 400, error: '"id" must be text' });
});

test('whatever is reached from other machines needs a sound token', () => {
  const problem = (host, token = undefined, hostNames = []) => problemWith({ host, token, hostNames });
  for (const host of ['127.0.0.1', '::1', 'localhost']) expect(problem(host)).toBeUndefined();
  for (const host of ['0.0.0.0', '::', '192.0.2.1', '127.example.com']) {
    expect(problem(host)).toContain('needs a token');
    expect(problem(host, TOKEN)).toBeUndefined();
  }
  expect(problem('127.0.0.1', undefined, ['sync.example.com'])).toContain('needs a token');
  expect(problem('0.0.0.0', 'short')).toContain('16 or more');
});

describe('--console', () => {
  test.each([
    [['--console', 'web'], 'PORT or HOST:PORT'],
    [['--console', '70000'], 'PORT or HOST:PORT'],
    [['--console', '0', '--console-host', 'sync.example.com'], 'HINNY_CONSOLE_TOKEN'],
    [['--console-host', 'localhost'], 'goes with --console'],
  ])('%j is wrong usage', async (args, message) => {
    const result = await hinny(['run', projectFolder(APP), '--once', ...args]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  test('binds to loopback, and a port in use stops a second app before it does any work', async () => {
    const { url } = await spawnConsole(projectFolder(APP));
    expect(new URL(url).hostname).toBe('127.0.0.1');
    const second = await hinny(['run', projectFolder(APP), '--once', '--console', new URL(url).port]);
    expect(second).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('cannot listen') });
  });
});
