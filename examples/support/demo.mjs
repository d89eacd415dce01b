// What the demos share: a throwaway folder, and a way to show and run a command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '../../dist/cli.js');

export function throwawayFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'hinny-demo-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Shows the command without its throwaway paths. A run that sets a record aside ends with status 1. */
export async function hinny(shown, hidden, expectedStatus = 0) {
  console.log(`$ hinny ${shown.join(' ')}`);
  const [status] = await once(
    spawn(process.execPath, [CLI, ...shown, ...hidden], { stdio: 'inherit' }),
    'close',
  );
  if (status !== expectedStatus) throw new Error(`hinny ended with status ${status}`);
}
