// Lets `npm start` and `npm test` work on a fresh clone: installs if need be, then builds.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

function npm(...args) {
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

if (!existsSync('node_modules/rolldown')) npm('ci', '--ignore-scripts', '--include=dev');
execFileSync(process.execPath, ['node_modules/rolldown/bin/cli.mjs', '-c'], {
  stdio: ['ignore', 'ignore', 'inherit'],
});
