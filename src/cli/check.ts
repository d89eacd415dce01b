import { parseArgs } from 'node:util';
import { type CheckResult, checkApp } from '../app/load.ts';
import { appsIn, type Survey, survey } from '../app/survey.ts';
import { APP_OPTIONS, onlyApp, projectOptionsOf } from './app-options.ts';
import { table } from './table.ts';
import { counted } from './wording.ts';

const OPTIONS = { ...APP_OPTIONS, json: { type: 'boolean' } } as const;

export async function check(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const path = onlyApp(positionals);
  const options = await projectOptionsOf(values);
  const apps = appsIn(path);
  if (apps.length > 0) {
    const found = await survey(path, apps, options);
    const ok = found.apps.every((app) => app.ok);
    return finish(ok, values.json ? JSON.stringify({ ok, ...found }, null, 2) : surveyReport(found));
  }
  const result = await checkApp(path, options);
  const { ok, diagnostics } = result;
  return finish(ok, values.json ? JSON.stringify({ ok, diagnostics }, null, 2) : appReport(path, result));
}

function finish(ok: boolean, output: string): number {
  process.stdout.write(`${output}\n`);
  return ok ? 0 : 1;
}

function appReport(path: string, { ok, diagnostics, flows, report }: CheckResult): string {
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const ifNotLoaded = ok ? 'needs what the warnings name' : 'blocked';
  const rows = flows.map(({ name, source, loads }) => [name, source, loads ? 'loads' : ifNotLoaded]);
  const counts = `${counted(errors, 'error')}, ${counted(diagnostics.length - errors, 'warning')}`;
  const verdict = `${path} ${ok ? 'can' : 'cannot'} run on Hinny: ${counts}`;
  return [report, rows.length > 0 && table(['FLOW', 'SOURCE', 'RESULT'], rows), verdict]
    .filter(Boolean)
    .join('\n\n');
}

function surveyReport({ apps, blockers }: Survey): string {
  const appRows = apps.map(({ app, ok, blockers }) => [app, ok ? 'runs' : 'blocked', blockers.join(', ')]);
  const blockerRows = blockers.map(({ blocker, apps, alone }) => [blocker, apps, alone]);
  const running = apps.filter(({ ok }) => ok).length;
  return [
    table(['APP', 'RESULT', 'BLOCKERS'], appRows),
    blockerRows.length > 0 && table(['BLOCKER', 'APPS STOPPED', 'BY THIS ALONE'], blockerRows),
    `${running} of ${counted(apps.length, 'app')} can run on Hinny. Check one by itself for its places and remedies.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
