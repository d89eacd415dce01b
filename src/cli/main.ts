import { readFileSync } from 'node:fs';
import { didYouMean } from '../values/did-you-mean.ts';
import { COMMANDS, overview } from './commands.ts';
import { packageFile } from './package-file.ts';
import { UsageError } from './usage-error.ts';

/** Errors whose message is all that a user needs. */
const EXPECTED_ERRORS = [
  'InvalidApp',
  'DataError',
  'ScriptError',
  'MuleError',
  'StateUnavailable',
  'ConfigError',
];

export async function main(): Promise<void> {
  // A reader that has had enough, as `head` has, is no reason to crash.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  // Node's own report would begin with a whole line of the bundle.
  process.on('uncaughtException', (error) => {
    process.stderr.write(`${error?.stack ?? error}\n`);
    process.exit(1);
  });
  // If nothing is left to wait for and the command has not ended, that is no success.
  process.exitCode = 1;
  exitOnceWritten(await runCommand(process.argv.slice(2)).catch(reportFailure));
}

async function runCommand([name, ...args]: string[]): Promise<number> {
  if (name === '--version' || name === '-v') return print(version());
  if (name === undefined || ['help', '--help', '-h'].includes(name)) {
    return print(COMMANDS.get(args[0] ?? '')?.help ?? overview());
  }

  const command = COMMANDS.get(name);
  if (!command) throw new UsageError(`"${name}" is not a command.${didYouMean(name, COMMANDS.keys())}`);
  if (args.includes('--help') || args.includes('-h')) return print(command.help);
  return (await command.load())(args);
}

function print(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}

function version(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

function reportFailure(error: NodeJS.ErrnoException): number {
  if (error instanceof UsageError || error.code?.startsWith('ERR_PARSE_ARGS')) {
    const command = COMMANDS.has(process.argv[2]!) ? `${process.argv[2]} ` : '';
    process.stderr.write(`${error.message}\nSee: hinny ${command}--help\n`);
    return 2;
  }
  const isExpected = EXPECTED_ERRORS.includes(error.name) || error.syscall !== undefined;
  process.stderr.write(`${isExpected ? error.message : (error.stack ?? error)}\n`);
  return 1;
}

/** Work that outstayed its grace period must not keep the process alive. */
function exitOnceWritten(status: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(status)));
}
