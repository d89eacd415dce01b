import { closeSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { junitXml } from '../munit/junit.ts';
import { type Coverage, countOf, type TestResult } from '../munit/results.ts';
import { runTests, type TestReport } from '../munit/run-tests.ts';
import type { Diagnostic } from '../project/diagnostics.ts';
import { APP_OPTIONS, logLevelOf, onlyApp, projectOptionsOf } from './app-options.ts';
import { asPlainText } from './log-printer.ts';
import { table } from './table.ts';
import { UsageError } from './usage-error.ts';
import { counted } from './wording.ts';

const OPTIONS = {
  ...APP_OPTIONS,
  suite: { type: 'string' },
  test: { type: 'string' },
  tags: { type: 'string' },
  junit: { type: 'string' },
  coverage: { type: 'boolean' },
  'min-coverage': { type: 'string' },
  'log-level': { type: 'string' },
} as const;

const LABELS = { passed: 'ok', failed: 'FAILED', error: 'ERROR', ignored: 'ignored' } as const;
const MOST_LOG_LINES = 30;
const MOST_UNLOADED = 10;

export async function test(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.state !== undefined) {
    throw new UsageError('Tests always run on throwaway state: leave --state out');
  }
  const leastCoverage = Number(values['min-coverage'] ?? 0);
  if (!(leastCoverage >= 0 && leastCoverage <= 100)) {
    throw new UsageError('--min-coverage takes a number from 0 to 100');
  }

  let lastSuite: string | undefined;
  function printUnder(suite: string, lines: readonly string[]): void {
    print(suite === lastSuite ? lines : [asPlainText(suite), ...lines]);
    lastSuite = suite;
  }

  function conclude({ results, coverage, unloaded }: TestReport): number {
    if (values.junit !== undefined) {
      mkdirSync(dirname(values.junit), { recursive: true });
      writeFileSync(values.junit, junitXml(results));
    }
    if (unloaded.length > 0) print(unloadedLines(unloaded));
    if (values.coverage && coverage.missed.length > 0) print(['', missedTable(coverage)]);
    const isCovered = coverage.percent >= leastCoverage;
    print([
      '',
      coverageLine(coverage) + (isCovered ? '' : `, short of ${leastCoverage}%`),
      summaryOf(results),
    ]);
    return isCovered && results.every(({ problem }) => !problem) ? 0 : 1;
  }

  const report = await runTests(onlyApp(positionals), {
    ...(await projectOptionsOf(values)),
    suite: patternOf(values.suite, '--suite'),
    test: patternOf(values.test, '--test'),
    tags: values.tags?.split(',').map((tag) => tag.trim()),
    logLevel: logLevelOf(values['log-level']),
    onResult: (result) => printUnder(result.suite, resultLines(result)),
    onSlow: ({ suite, name }, note) => printUnder(suite, [asPlainText(`  slow    ${name}: ${note}`)]),
    onStuck(soFar) {
      try {
        print(['', 'A script does not end and cannot be stopped, so no later test was run.']);
        conclude(soFar);
      } finally {
        // Node would take the watchdog for a debugger, and say that it waits for it.
        closeSync(process.stderr.fd);
        process.exit(1);
      }
    },
  });
  return conclude(report);
}

function patternOf(written: string | undefined, option: string): RegExp | undefined {
  try {
    return written === undefined ? undefined : new RegExp(written);
  } catch {
    throw new UsageError(`${option} takes a regular expression, which "${written}" is not`);
  }
}

function print(lines: readonly string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

function resultLines({ name, status, problem, log }: TestResult): string[] {
  const heading = `  ${LABELS[status].padEnd(8)}${asPlainText(name)}`;
  if (!problem) return [heading];
  const { location, type, message } = problem;
  const logged = log.slice(-MOST_LOG_LINES).map((entry) => `| ${entry.level.padEnd(5)} ${entry.message}`);
  const details = [
    `${location.file}:${location.line}${status === 'error' && type ? `: ${type}` : ''}`,
    ...message.split('\n'),
    ...(log.length > MOST_LOG_LINES ? ['| …'] : []),
    ...logged,
  ];
  return [
    heading,
    ...details.flatMap((text) => asPlainText(text).split('\n')).map((line) => `          ${line}`),
  ];
}

function unloadedLines(unloaded: readonly Diagnostic[]): string[] {
  const lines = unloaded
    .slice(0, MOST_UNLOADED)
    .map(({ file, line, message }) => asPlainText(`  ${file}:${line}: ${message}`));
  const rest =
    unloaded.length > MOST_UNLOADED
      ? [`  … and ${unloaded.length - MOST_UNLOADED} more: see "hinny check"`]
      : [];
  return ['', 'Not loaded. A test fails on these only if it reaches them unmocked:', ...lines, ...rest];
}

function missedTable({ missed }: Coverage): string {
  const rows = missed.map(({ element, owner, location }) => [
    element,
    owner,
    `${location.file}:${location.line}`,
  ]);
  return table(['NOT REACHED', 'FLOW', 'PLACE'], rows);
}

function coverageLine({ total, missed, percent }: Coverage): string {
  return `Coverage: ${total - missed.length} of ${counted(total, 'processor')} (${Math.floor(percent)}%)`;
}

function summaryOf(results: readonly TestResult[]): string {
  const others = [
    [countOf(results, 'failed'), 'failed'],
    [countOf(results, 'error'), 'ended in an error'],
    [countOf(results, 'ignored'), 'ignored'],
  ].flatMap(([count, label]) => (count === 0 ? [] : [`, ${count} ${label}`]));
  return `${counted(results.length, 'test')}: ${countOf(results, 'passed')} passed${others.join('')}`;
}
