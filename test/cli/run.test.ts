import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hinny, muleXml, projectFolder, spawnHinny } from '../support/app.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

const ticking = (body) =>
  `<flow name="tick"><scheduler><scheduling-strategy><fixed-frequency frequency="100"/></scheduling-strategy></scheduler>${body}</flow>`;
const printed = (running, text) =>
  expect.poll(() => running.output.stdout, { timeout: 20_000 }).toContain(text);

describe('the exit status', () => {
  test('is 0 after a clean run, and the log can be JSON', async () => {
    const { status, stdout } = await hinny([
      'run',
      projectFolder(ticking('<logger message="${word}"/>')),
      '--once',
      '-Dword=hi',
      '--log-format',
      'json',
    ]);
    const [entry, last] = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(status).toBe(0);
    expect(entry).toMatchObject({
      level: 'INFO',
      flow: 'tick',
      message: 'hi',
      correlationId: expect.any(String),
    });
    expect(last.summary.flows).toEqual({ tick: { succeeded: 1, failed: 0 } });
  });

  test('is 1 if a flow fails or the app is invalid, with no stack', async () => {
    for (const body of ['<raise-error type="A:B"/>', '<loger/>']) {
      const { status, stdout, stderr } = await hinny(['run', projectFolder(ticking(body)), '--once']);
      expect(status).toBe(1);
      expect(stdout + stderr).toMatch(/app\.xml:2/);
      expect(stdout + stderr).not.toMatch(/\n\s+at .*\.js/);
    }
  });

  test.each([[['rnu']], [['run']], [['run', '.', '--onse']], [['check', '.', '-D', 'key']]])(
    'is 2 for %j',
    async (args) => {
      expect(await hinny(args)).toMatchObject({ status: 2, stderr: expect.stringContaining('--help') });
    },
  );
});

test('every command has help with an example', async () => {
  const commands = [...(await hinny(['--help'])).stdout.matchAll(/^ {2}([a-z]+) /gm)].map(
    (match) => match[1],
  );
  expect(commands).toEqual(expect.arrayContaining(['run', 'check', 'dw', 'failed', 'init']));
  for (const command of commands)
    expect((await hinny([command, '--help'])).stdout).toMatch(/Examples?:\n.*hinny /);
});

test('data cannot pose as a line of the log', async () => {
  const { stdout } = await hinny([
    'run',
    projectFolder(ticking(`<logger message="#['a\\n2030 ERROR b\\u001b[2J']"/>`)),
    '--once',
  ]);
  expect(stdout).toContain('a\n  2030 ERROR b\\x1b[2J');
});

test('a second process is refused, but a restart after kill -9 is not', async () => {
  const folder = projectFolder(ticking('<logger message="tick"/>'));
  const first = spawnHinny(['run', folder]);
  await printed(first, 'Started');
  expect(await hinny(['run', folder, '--once'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/another/i),
  });
  first.child.kill('SIGKILL');
  await first.exited;

  const second = spawnHinny(['run', folder]);
  await printed(second, 'Started');
  second.child.kill('SIGTERM');
  expect(await second.exited).toBe(0);
});

test('--watch keeps the state across a change, and survives a broken one', async () => {
  const counting = (word) =>
    ticking(`<os:retrieve key="n"><os:default-value>#[0]</os:default-value></os:retrieve>
      <os:store key="n"><os:value>#[payload + 1]</os:value></os:store><logger message="${word} #[payload > 0]"/>`);
  const folder = projectFolder(counting('old'));
  const save = (body) => writeFiles(folder, { 'src/main/mule/app.xml': muleXml(body) });
  const running = spawnHinny(['run', folder, '--watch']);
  await printed(running, 'old true');

  save(ticking('<loger/>'));
  await printed(running, 'the running version stays');
  running.output.stdout = '';
  await printed(running, 'old true');

  save(counting('new'));
  await printed(running, 'new true');
  expect(running.output.stdout).not.toContain('new false');
});

test('a new project runs, and a second run finds nothing new', async () => {
  const cwd = scratchFolder();
  expect((await hinny(['init', 'demo'], { cwd })).status).toBe(0);
  expect(await hinny(['run', 'demo', '--once'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Wrote 3 invoices'),
  });
  expect(JSON.parse(readFileSync(join(cwd, 'demo/outbox/orders.json'), 'utf8'))[0]).toEqual({
    orderId: 1,
    customer: 'Acme',
    total: 59.97,
  });
  expect((await hinny(['run', 'demo', '--once'], { cwd })).stdout).not.toContain('Wrote');
  expect((await hinny(['init', 'demo'], { cwd })).stderr).toContain('is not empty');
});

test('check ranks the blockers of a folder of apps', async () => {
  const apps = { good: '', a: '<apikit:router/>', 'team/b': '<apikit:router/><scripting:execute/>' };
  const folder = scratchFolder(
    Object.fromEntries(
      Object.entries(apps).map(([name, body]) => [`${name}/src/main/mule/a.xml`, muleXml(ticking(body))]),
    ),
  );
  const { status, stdout } = await hinny(['check', folder]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/apikit:\* +2 +1\nscripting:\* +1 +0\n\n1 of 3 apps/);
  expect(JSON.parse((await hinny(['check', join(folder, 'a'), '--json'])).stdout)).toEqual({
    ok: false,
    diagnostics: [
      {
        severity: 'error',
        code: 'unsupported',
        file: 'src/main/mule/a.xml',
        line: 2,
        column: expect.any(Number),
        message: expect.stringContaining('APIkit'),
      },
    ],
  });
});

test('a plug-in stands in for a Java class', async () => {
  const folder = projectFolder(
    ticking(
      `<java:invoke-static class="acme.Tax" method="rate(String)"><java:args>#[{country: 'DE'}]</java:args></java:invoke-static><logger message="rate #[payload]"/>`,
    ),
    {
      files: {
        'tax.mjs': `export default { prefix: 'java', operations: { 'invoke-static': { settings: ['class', 'method', 'args'], run: ({ settings }) => ({ payload: { DE: 19 }[settings.args.country] }) } } };`,
      },
    },
  );
  expect((await hinny(['check', folder])).status).toBe(1);
  expect((await hinny(['run', folder, '--once', '--plugin', join(folder, 'tax.mjs')])).stdout).toContain(
    'rate 19',
  );
});
