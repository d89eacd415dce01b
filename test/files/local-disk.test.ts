// What only the local disk has: mapped paths, links, locks, limits, and a process that can be killed.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs, {
  appendFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkTestApp, hinny, projectFolder, runProcessors, spawnHinny } from '../support/app.ts';
import { poll, watching } from './listener-contract.ts';
import { errorsIn, localSite } from './site.ts';

const MIB = 1 << 20;
const CLI = join(import.meta.dirname, '../../dist/cli.js');
const SCHEDULER = '<scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>';

test('a Windows path needs --map-path', async () => {
  const site = localSite();
  site.put({ 'in/a.txt': 'a' });
  const folder = projectFolder(
    `<file:config name="c"><file:connection workingDir="C:\\data"/></file:config>
    <flow name="main">${SCHEDULER}<file:read config-ref="c" path="in\\a.txt"/><file:write path="C:\\data\\out\\b.txt"/></flow>`,
  );
  const unmapped = await hinny(['run', folder, '--once']);
  expect(unmapped.stdout + unmapped.stderr).toContain('C:\\data is a Windows path');
  expect((await hinny(['run', folder, '--once', '--map-path', `C:\\data=${site.folder}`])).status).toBe(0);
  expect(site.text('out/b.txt')).toBe('a');
});

test("without a configuration, paths start at the project's folder", async () => {
  const { text } = await runProcessors(
    '<file:read path="data/a.txt"/>',
    {},
    { files: { 'data/a.txt': 'here' } },
  );
  expect(text).toBe('here');
});

test('a write goes through a link, and a listing does not go round in circles', async () => {
  const site = localSite();
  site.put({ 'in/real.txt': 'old' });
  symlinkSync('real.txt', site.path('in/link.txt'));
  symlinkSync('.', site.path('in/loop'));
  const { payload } = await site.run(
    `<x:write path="in/link.txt"/><x:list directoryPath="in" recursive="true"><x:matcher symLinks="REQUIRE"/></x:list>
     <set-payload value="#[payload.attributes.fileName]"/>`,
    { payload: 'new' },
  );
  expect(payload).toEqual(['link.txt', 'loop']);
  expect([site.text('in/real.txt'), lstatSync(site.path('in/link.txt')).isSymbolicLink()]).toEqual([
    'new',
    true,
  ]);
});

test('a listing keeps more content than fits in memory readable after the files have gone', async () => {
  const site = localSite();
  const contents = [1, 2, 3, 4].map((n) => randomBytes(n * 400_000));
  site.put(Object.fromEntries(contents.map((bytes, n) => [`in/${n}`, bytes])));
  await site.run(
    `<x:list directoryPath="in"/><foreach><x:write path="scratch"/></foreach><x:delete path="in"/>
     <foreach><x:write path="all" mode="APPEND"/></foreach>`,
  );
  expect(readFileSync(site.path('all')).equals(Buffer.concat(contents))).toBe(true);
});

test('a size check refuses a file that keeps growing', async () => {
  const site = localSite();
  site.put({ a: 'x' });
  const writer = setInterval(() => appendFileSync(site.path('a'), 'x'), 2);
  const read = '<x:read path="a" timeBetweenSizeCheck="50"/>';
  expect(await site.failure(read).finally(() => clearInterval(writer))).toBe('FILE_LOCK');
  expect(await site.failure(read)).toBeUndefined();
});

test.runIf(process.platform === 'linux')("lock heeds another program's lock", async () => {
  const site = localSite();
  site.put({ a: 'x' });
  const holder = spawn('flock', [site.path('a'), '-c', 'echo held; cat']);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');
  expect(await site.failure('<x:read path="a" lock="true"/>')).toBe('FILE_LOCK');
  expect(await site.failure('<x:write path="a" lock="true"/>', { payload: 'y' })).toBe('FILE_LOCK');
  expect(await site.failure('<x:read path="a"/>')).toBeUndefined();
});

test('CREATED_TIMESTAMP delivers new files, and not changes to old ones', async () => {
  const site = localSite();
  site.put({ 'in/a': '1' });
  const running = await site.start(watching('timeBetweenSizeCheck="0" watermarkMode="CREATED_TIMESTAMP"'));
  expect(await poll(running)).toEqual(['a=1']);
  site.put({ 'in/a': '22', 'in/b': '3' });
  expect(await poll(running)).toEqual(['b=3']);
});

test('an append is synced before its file is recorded as processed', async () => {
  const site = localSite();
  site.put({ 'in/a': '1' });
  const append = '<x:write path="all" mode="APPEND"/>';
  const running = await site.start(watching(`timeBetweenSizeCheck="0" ${site.watermark}`, append));
  const recordedAtSync = [];
  const syncing = vi.spyOn(fs, 'fsyncSync').mockImplementation(() => {
    recordedAtSync.push(running.app.runtime.state.count('ledger/watch'));
  });
  await poll(running).finally(() => syncing.mockRestore());
  expect(await Promise.all(recordedAtSync)).toEqual([0]);
  expect(await running.app.runtime.state.count('ledger/watch')).toBe(1);
});

test('watermark set passes over older files', async () => {
  const site = localSite();
  site.put({ 'in/old': '1' }, Date.parse('2020-01-01Z') / 1000);
  site.put({ 'in/new': '2' }, Date.parse('2022-01-01Z') / 1000);
  const running = await site.start(watching(`timeBetweenSizeCheck="0" ${site.watermark}`));
  expect(await poll(running)).toEqual(['new=2', 'old=1']);
  expect((await hinny(['watermark', 'set', running.folder, 'watch', '2021-01-01'])).status).toBe(0);
  expect(await poll(running)).toEqual(['new=2']);
  expect((await hinny(['watermark', 'reset', running.folder, 'watch'])).status).toBe(0);
  expect(await poll(running)).toEqual(['new=2', 'old=1']);
});

test.runIf(process.platform === 'linux')(
  'a pipe is passed over, and a name that is not UTF-8 is reported',
  async () => {
    const site = localSite();
    site.put({ 'in/a': '1' });
    execFileSync('mkfifo', [site.path('in/pipe')]);
    writeFileSync(Buffer.from(site.path('in/caf\xe9'), 'latin1'), '2');
    const running = await site.start(watching('timeBetweenSizeCheck="0"'));
    expect(await poll(running)).toEqual(['a=1']);
    expect(errorsIn(running.entries)).toEqual([expect.stringContaining('is not UTF-8')]);
  },
);

test.each(['OVERWRITE', 'APPEND'])('a full disk during %s leaves the file as it was', (mode) => {
  const site = localSite();
  site.put({ big: Buffer.alloc(8 * MIB), 'out/a': 'old' });
  const flow = `<flow name="main">${SCHEDULER}<x:read path="big"/><x:write path="out/a" mode="${mode}"/></flow>`;
  const command = [process.execPath, CLI, 'run', projectFolder(site.config + site.xml(flow)), '--once'];
  const { status, output } = spawnSync('sh', ['-c', 'ulimit -f 4096; exec "$0" "$@"', ...command]);
  expect([status, output.join('')]).toEqual([
    1,
    expect.stringMatching(/FILE:CONNECTIVITY.*out\/a: file too large/),
  ]);
  expect([readdirSync(site.path('out')), site.text('out/a')]).toEqual([['a'], 'old']);
});

test('after a kill, every output is whole, no input is lost, and no part is left', async () => {
  const site = localSite();
  const names = Array.from({ length: 60 }, (_, n) => `${n}.bin`).sort();
  site.put({ 'out/': '', ...Object.fromEntries(names.map((name) => [`in/${name}`, Buffer.alloc(2 * MIB)])) });
  const folder = projectFolder(
    site.config +
      site.xml(`<flow name="copy" maxConcurrency="4">
        <x:listener directory="in" autoDelete="true"><scheduling-strategy><fixed-frequency/></scheduling-strategy></x:listener>
        <x:write path="#['out/' ++ attributes.fileName]"/>
      </flow>`),
  );
  const outputs = () => readdirSync(site.path('out')).sort();
  const { child, exited } = spawnHinny(['run', folder]);
  await vi.waitFor(() => expect(outputs().length).toBeGreaterThan(6), { timeout: 20_000, interval: 1 });
  child.kill('SIGKILL');
  await exited;
  for (const name of outputs().filter((output) => names.includes(output)))
    expect(statSync(site.path(`out/${name}`)).size).toBe(2 * MIB);

  expect((await hinny(['run', folder, '--once'])).status).toBe(0);
  expect([outputs(), readdirSync(site.path('in'))]).toEqual([names, []]);
});

test.each([
  ['<file:list directoryPath="."><file:matcher filenamePattern="*.{csv"/></file:list>', 'a { with no }'],
  [
    '<file:list directoryPath="."><file:matcher updatedSince="yesterday"/></file:list>',
    'is not a date and time',
  ],
  ['<sftp:read path="a"/>', 'needs "config-ref"'],
  ['<file:read path="a" lock="true"/>', 'Other programs cannot see this lock'],
])('check reports %s', async (processor, message) => {
  const { diagnostics } = await checkTestApp(`<flow name="main">${processor}</flow>`);
  expect(diagnostics.map((diagnostic) => diagnostic.message)).toEqual([expect.stringContaining(message)]);
});
