import type { LogEntry } from '../engine/log.ts';
import { countOf, type TestResult } from './results.ts';

/** XML 1.0 has no way to write these. */
const UNWRITABLE = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

const reference = (character: string): string => `&#${character.charCodeAt(0)};`;

function escaped(text: string): string {
  return text.replace(UNWRITABLE, '\uFFFD').replace(/[&<>"\r]/g, reference);
}

function element(
  name: string,
  attributes: Record<string, string | number | undefined>,
  content = '',
): string {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${escaped(`${value}`).replace(/[\t\n]/g, reference)}"`);
  return `<${name}${written.join('')}${content === '' ? '/>' : `>${content}</${name}>`}`;
}

const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);
const onOwnLines = (parts: readonly string[]): string => (parts.length > 0 ? `\n${parts.join('\n')}\n` : '');

function totalsOf(results: readonly TestResult[]): Record<string, string | number> {
  return {
    tests: results.length,
    failures: countOf(results, 'failed'),
    errors: countOf(results, 'error'),
    skipped: countOf(results, 'ignored'),
    time: seconds(results.reduce((sum, { milliseconds }) => sum + milliseconds, 0)),
  };
}

function logText(log: readonly LogEntry[]): string {
  return log.map(({ level, message }) => `${level} ${message}`).join('\n');
}

function testCase({ suite, name, location, status, problem, milliseconds, log }: TestResult): string {
  const parts = status === 'ignored' ? [element('skipped', {})] : [];
  if (problem) {
    const { message, type, location: place } = problem;
    const text = escaped(`${message}\nat ${place.file}:${place.line}`);
    parts.push(
      element(status === 'failed' ? 'failure' : 'error', { message: message.split('\n')[0], type }, text),
    );
  }
  if (log.length > 0) parts.push(element('system-out', {}, escaped(logText(log))));
  const attributes = {
    name,
    classname: suite,
    file: location.file,
    line: location.line,
    time: seconds(milliseconds),
  };
  return element('testcase', attributes, onOwnLines(parts));
}

export function junitXml(results: readonly TestResult[]): string {
  const suites = [...new Set(results.map(({ suite }) => suite))].map((name) => {
    const own = results.filter(({ suite }) => suite === name);
    return element('testsuite', { name, ...totalsOf(own) }, onOwnLines(own.map(testCase)));
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totalsOf(results), onOwnLines(suites))}\n`;
}
