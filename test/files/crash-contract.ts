import { readdirSync, statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { hinny, projectFolder, spawnHinny } from '../support/app.ts';
import type { Site } from './site.ts';

const MIB = 1 << 20;
const LISTENER = `<x:listener directory="in" autoDelete="true" timeBetweenSizeCheck="0">
  <scheduling-strategy><fixed-frequency/></scheduling-strategy></x:listener>`;

async function killWhen(args: string[], check: (stdout: string) => void) {
  const { child, output, exited } = spawnHinny(['run', ...args]);
  await vi.waitFor(() => check(output.stdout), { timeout: 30_000, interval: 2 });
  child.kill('SIGKILL');
  await exited;
}

/** A listener and its outputs under `kill -9`, on every file system. */
export function crashContract(newSite: () => Site) {
  test('after a kill, every output is whole and no input is lost', async () => {
    const site = newSite();
    const names = Array.from({ length: 30 }, (_, n) => `${n}.bin`).sort();
    site.put({ 'out/': '', ...Object.fromEntries(names.map((name) => [`in/${name}`, Buffer.alloc(MIB)])) });
    const folder = projectFolder(
      site.config +
        site.xml(
          `<flow name="copy" maxConcurrency="4">${LISTENER}<x:write path="#['out/' ++ attributes.fileName]"/></flow>`,
        ),
    );
    const outputs = () => readdirSync(site.path('out')).filter((name) => names.includes(name));
    await killWhen([folder], () => expect(outputs().length).toBeGreaterThan(2));
    for (const name of outputs()) expect(statSync(site.path(`out/${name}`)).size).toBe(MIB);

    expect((await hinny(['run', folder, '--once'])).status).toBe(0);
    expect([outputs().sort(), readdirSync(site.path('in'))]).toEqual([names, []]);
  }, 60_000);

  test('the records of a deleted file survive a kill in the middle of their job', async () => {
    const site = newSite();
    site.put({ 'in/a.csv': 'n\n1\n2\n3\n' });
    const folder = projectFolder(
      site.config +
        site.xml(`<flow name="load">${LISTENER}<batch:job jobName="job"><batch:process-records><batch:step name="step">
          <until-successful><validation:is-false expression="#[p('stall') == 'yes']"/></until-successful>
        </batch:step></batch:process-records></batch:job></flow>`),
    );
    await killWhen([folder, '-D', 'stall=yes'], () => expect(site.has('in/a.csv')).toBe(false));
    const { stdout } = await hinny(['run', folder, '--once', '-D', 'stall=no']);
    expect(stdout.match(/batch job: .*/g)).toEqual(['batch job: 3 records, 3 succeeded, 0 failed']);
  }, 60_000);
}
