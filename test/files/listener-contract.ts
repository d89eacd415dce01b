import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadFolder } from '../support/app.ts';
import { errorsIn, failedLabels, type Site } from './site.ts';

const QUICK = 'timeBetweenSizeCheck="0"';
const FAIL_ON_BAD = `<choice><when expression="#[payload == 'bad']"><raise-error type="APP:BAD"/></when></choice>`;

/** The flow `watch`, which logs each file as `name=content`, and polls only when it is fired. */
export function watching(attributes: string, steps = '', children = '') {
  return `<flow name="watch">
    <x:listener directory="in" outputMimeType="text/plain" ${attributes}>
      <scheduling-strategy><fixed-frequency frequency="1" startDelay="1" timeUnit="DAYS"/></scheduling-strategy>${children}
    </x:listener>
    <logger message="#['got ' ++ attributes.fileName ++ '=' ++ payload]"/>${steps}
  </flow>`;
}

/** Polls once, and returns what that poll delivered. */
export async function poll({ app, logs }) {
  const before = logs.length;
  await app.fire('watch');
  await app.idle();
  return logs
    .slice(before)
    .flatMap((line) => (line.startsWith('got ') ? [line.slice(4)] : []))
    .sort();
}

export async function restart({ app, folder }) {
  await app.stop();
  const again = await loadFolder(folder);
  await again.app.start();
  return again;
}

/** On New or Updated File, on every file system. */
export function listenerContract(newSite: () => Site) {
  function siteWith(files, modified?: number) {
    const site = newSite();
    site.put({ 'in/': '', ...files }, modified);
    return site;
  }

  describe('listener', () => {
    test('with only defaults, delivers every file on every poll, subfolders included', async () => {
      const running = await siteWith({ 'in/a': '1', 'in/sub/b': '2' }).start(watching(QUICK));
      expect(await poll(running)).toEqual(['a=1', 'b=2']);
      expect(await poll(running)).toEqual(['a=1', 'b=2']);
    });

    test('deletes only the files that it matched and processed', async () => {
      const site = siteWith({ 'in/a.csv': '1', 'in/b.txt': '2', 'in/sub/c.csv': '3' });
      const running = await site.start(
        watching(`${QUICK} autoDelete="true" recursive="false"`, '', '<x:matcher filenamePattern="*.csv"/>'),
      );
      expect(await poll(running)).toEqual(['a.csv=1']);
      expect(site.files()).toEqual({ 'in/b.txt': '2', 'in/sub/c.csv': '3' });
    });

    test('moves and renames, and does not watch its own archive', async () => {
      const site = siteWith({ 'in/a': '1' });
      const action = `moveToDirectory="in/done" renameTo="#[attributes.fileName ++ '.bak']"`;
      const running = await site.start(watching(`${QUICK} ${action}`, '<x:list directoryPath="in"/>'));
      expect(await poll(running)).toEqual(['a=1']);
      expect(await poll(running)).toEqual([]);
      expect(site.files()).toEqual({ 'in/done/a.bak': '1' });
    });

    test('does not take a file that it renamed in place for a new one', async () => {
      const site = siteWith({ 'in/a': '1' });
      const running = await site.start(watching(`${QUICK} renameTo="#[attributes.fileName ++ '.done']"`));
      expect(await poll(running)).toEqual(['a=1']);
      expect(await poll(running)).toEqual([]);
      expect(await poll(await restart(running))).toEqual([]);
      expect(site.files()).toEqual({ 'in/a.done': '1' });
    });

    test('the watermark delivers each version once, across a restart', async () => {
      const site = siteWith({ 'in/a': '1', 'in/b': '2' }, 1_700_000_000);
      const running = await site.start(watching(`${QUICK} ${site.watermark}`));
      expect(await poll(running)).toEqual(['a=1', 'b=2']);
      expect(await poll(running)).toEqual([]);
      site.put({ 'in/a': '3' });
      const again = await restart(running);
      expect(await poll(again)).toEqual(['a=3']);
      expect(await poll(again)).toEqual([]);
    });

    test('a tie, an old time and a clock that stepped back hide no file', async () => {
      const site = siteWith({ 'in/first': '1' }, 1_700_000_000);
      const running = await site.start(watching(`${QUICK} ${site.watermark}`));
      await poll(running);
      site.put({ 'in/tie': '2' }, 1_700_000_000);
      site.put({ 'in/yesterday': '3' }, 1_699_900_000);
      site.put({ 'in/first': '4' }, 1_699_998_000);
      expect(await poll(running)).toEqual(['first=4', 'tie=2', 'yesterday=3']);
    });

    test('a name that is used again is delivered again, even with the same size and time', async () => {
      const site = siteWith({ 'in/a': '1' }, 1_700_000_000);
      const running = await site.start(watching(`${QUICK} ${site.watermark} autoDelete="true"`));
      expect(await poll(running)).toEqual(['a=1']);
      site.put({ 'in/a': '2' }, 1_700_000_000);
      expect(await poll(running)).toEqual(['a=2']);
      expect(site.files()).toEqual({});
    });

    test('the ledger forgets files that have gone, but not while the folder is empty', async () => {
      const site = siteWith({ 'in/a': '1', 'in/b': '2' });
      const running = await site.start(watching(`${QUICK} ${site.watermark}`));
      const ledgerSize = () => running.app.runtime.state.count('ledger/watch');
      await poll(running);
      renameSync(site.path('in'), site.path('away'));
      site.put({ 'in/': '' });
      await poll(running);
      expect(await ledgerSize()).toBe(2);
      renameSync(site.path('away/a'), site.path('in/a'));
      expect(await poll(running)).toEqual([]);
      expect(await ledgerSize()).toBe(1);
    });

    test('a half-written file is read once, whole, with no option set', async () => {
      const site = siteWith({ 'in/a': 'x', 'in/b': 'still' }, 1_000_000_000);
      const running = await site.start(watching('autoDelete="true"'));
      const writer = setInterval(() => site.put({ 'in/a': `${site.text('in/a')}x` }, 1_000_000_000), 100);
      expect(await poll(running).finally(() => clearInterval(writer))).toEqual(['b=still']);
      const whole = site.text('in/a');
      expect(await poll(running)).toEqual([`a=${whole}`]);
    });

    test('a file that changes while its flow runs is not deleted, and is delivered again', async () => {
      const site = siteWith({ 'in/a': '1' });
      const running = await site.start(watching(`${QUICK} autoDelete="true"`));
      running.app.events.once('flow-end', () => appendFileSync(site.path('in/a'), '2'));
      expect(await poll(running)).toEqual(['a=1']);
      expect(await poll(running)).toEqual(['a=12']);
      expect(site.files()).toEqual({});
    });

    test('a failed file is kept in the failed list, and holds up no other', async () => {
      const site = siteWith({ 'in/a': 'bad', 'in/b': 'good' });
      const running = await site.start(watching(`${QUICK} autoDelete="true"`, FAIL_ON_BAD));
      expect(await poll(running)).toEqual(['a=bad', 'b=good']);
      expect(site.files()).toEqual({});
      expect(await failedLabels(running.app)).toEqual(['a']);
      const [kept] = await running.app.runtime.state.scan('failed-content');
      expect(Buffer.from(kept.value).toString()).toContain('bad');
    });

    test('applyPostActionWhenFailed="false" leaves a failed file, and lists it once', async () => {
      const site = siteWith({ 'in/a': 'bad' });
      const running = await site.start(
        watching(`${QUICK} autoDelete="true" applyPostActionWhenFailed="false"`, FAIL_ON_BAD),
      );
      await poll(running);
      expect(await poll(running)).toEqual(['a=bad']);
      expect(site.files()).toEqual({ 'in/a': 'bad' });
      expect(await failedLabels(running.app)).toEqual(['a']);
    });

    test('the records of a deleted file survive a batch job that fails them', async () => {
      const site = siteWith({ 'in/a': 'x,y' });
      const job = `<set-payload value="#[payload splitBy ',']"/>
        <batch:job jobName="load" maxFailedRecords="-1"><batch:process-records>
          <batch:step name="only"><raise-error type="APP:BAD"/></batch:step>
        </batch:process-records></batch:job>`;
      const running = await site.start(watching(`${QUICK} autoDelete="true"`, job));
      await poll(running);
      expect(site.files()).toEqual({});
      expect(await running.app.runtime.state.count('failed')).toBe(2);
    });

    test('when the move fails, the file is neither deleted nor processed again, and is moved later', async () => {
      const site = siteWith({ 'in/a': 'new', 'done/a': 'old' });
      const running = await site.start(watching(`${QUICK} moveToDirectory="done" autoDelete="true"`));
      expect(await poll(running)).toEqual(['a=new']);
      expect(await poll(running)).toEqual([]);
      expect(errorsIn(running.entries)).toEqual([expect.stringContaining('already exists')]);
      const again = await restart(running);
      expect(await poll(again)).toEqual([]);
      rmSync(site.path('done/a'));
      expect(await poll(again)).toEqual([]);
      expect(site.files()).toEqual({ 'done/a': 'new' });
    });

    test('a stop in the middle of a poll loses and repeats nothing', async () => {
      const files = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`in/${n}`, 'x']));
      const site = siteWith(files);
      const running = await site.start(watching(`${QUICK} ${site.watermark}`));
      running.app.events.once('flow-end', () => void running.app.stop());
      const first = await poll(running);
      const rest = await poll(await restart(running));
      expect(rest.length).toBeGreaterThan(0);
      expect([...first, ...rest].sort()).toEqual(
        Object.keys(files)
          .map((path) => `${path.slice(3)}=x`)
          .sort(),
      );
    });

    test('a missing folder gives one error, and heals', async () => {
      const site = newSite();
      const running = await site.start(watching(QUICK));
      await poll(running);
      await poll(running);
      expect(errorsIn(running.entries)).toEqual([expect.stringMatching(/\/in doesn't exist/)]);
      site.put({ 'in/a': '1' });
      expect(await poll(running)).toEqual(['a=1']);
    });

    test('an unreadable file or folder gives one error, holds up no other, and heals', async () => {
      const site = siteWith({ 'in/a': '1', 'in/b': '2', 'in/sub/c': '3' });
      const running = await site.start(watching(`${QUICK} ${site.watermark}`));
      const restores = [site.restrict('in/a', 0o200), site.restrict('in/sub', 0o200)];
      expect(await site.unprivileged(() => poll(running))).toEqual(['b=2']);
      expect(await site.unprivileged(() => poll(running))).toEqual([]);
      expect(errorsIn(running.entries)).toEqual([
        expect.stringContaining('/in/sub'),
        expect.stringContaining('/in/a'),
      ]);
      for (const restore of restores) restore();
      expect(await poll(running)).toEqual(['a=1', 'c=3']);
    });
  });
}
