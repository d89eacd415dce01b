import { parseArgs } from 'node:util';
import { checkApp } from '../app/load.ts';
import { APP_OPTIONS, onlyApp, projectOptionsOf } from './app-options.ts';
import { counted } from './wording.ts';

const OPTIONS = { ...APP_OPTIONS, json: { type: 'boolean' } } as const;

export async function check(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const path = onlyApp(positionals);
  const { ok, diagnostics, report } = await checkApp(path, projectOptionsOf(values));
  if (values.json) {
    process.stdout.write(`${JSON.stringify({ ok, diagnostics }, null, 2)}\n`);
    return ok ? 0 : 1;
  }
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const counts = `${counted(errors, 'error')}, ${counted(diagnostics.length - errors, 'warning')}`;
  process.stdout.write(
    `${report ? `${report}\n\n` : ''}${path} ${ok ? 'can' : 'cannot'} run on Hinny: ${counts}\n`,
  );
  return ok ? 0 : 1;
}
