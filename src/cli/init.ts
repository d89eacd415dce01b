import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DataError } from '../values/data-error.ts';
import { packageFile } from './package-file.ts';
import { UsageError } from './usage-error.ts';

export async function init(args: string[]): Promise<number> {
  const [folder, ...others] = parseArgs({ args, allowPositionals: true }).positionals;
  if (folder === undefined || others.length > 0) throw new UsageError('Name the folder for the new project');
  if (existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith('.'))) {
    throw new DataError(`${folder} is not empty. Name a new folder`);
  }
  cpSync(packageFile('template'), folder, { recursive: true });
  // npm leaves a .gitignore out of a package, so the template cannot hold one.
  writeFileSync(join(folder, '.gitignore'), '.hinny/\noutbox/\n', { flag: 'a' });
  process.stdout.write(`Created ${folder}: it turns each new CSV file in ${join(folder, 'inbox')} into JSON.

  hinny run ${folder} --once     one sync, then exit
  hinny run ${folder} --watch    keep running, and reload on each edit
  hinny test ${folder}           run its MUnit test
`);
  return 0;
}
