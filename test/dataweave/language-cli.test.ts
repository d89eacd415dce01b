import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

function dw(args, { cwd, input = '' } = {}) {
  return spawnSync(process.execPath, [CLI, 'dw', ...args], { cwd, input, encoding: 'utf8' });
}

test('standard input is the payload, as JSON unless a type is given', () => {
  expect(dw(['payload.a + 1'], { input: '{"a": 1}' })).toMatchObject({ status: 0, stdout: '2' });
  expect(dw(['payload[0].b', '-t', 'csv;separator=|'], { input: 'a|b\n1|2\n' }).stdout).toBe('"2"');
  expect(dw(['input payload xml\n---\npayload.a'], { input: '<a>x</a>' }).stdout).toBe('"x"');
});

test("files are typed by extension, and modules are found beside the script's file", () => {
  const cwd = scratchFolder({
    'dw/main.dwl': 'import twice from Maths\n---\nrows map {n: twice($.n)}',
    'dw/Maths.dwl': 'fun twice(n) = n * 2',
    'rows.json': '[{"n": 1}, {"n": 2}]',
  });
  expect(dw(['-f', 'dw/main.dwl', '-i', 'rows=rows.json', '-o', 'out.csv'], { cwd }).status).toBe(0);
  expect(readFileSync(join(cwd, 'out.csv'), 'utf8')).toBe('n\n2\n4\n');
});

test('a failed script exits with 1 and leaves the output file as it was', () => {
  const cwd = scratchFolder({ 'out.json': 'kept' });
  const { status, stderr } = dw(['[1, 0] map 1 / $', '-o', 'out.json'], { cwd });
  expect([status, readFileSync(join(cwd, 'out.json'), 'utf8')]).toEqual([1, 'kept']);
  expect(stderr).toMatch(/line 1, column 14/);
  expect(stderr).not.toMatch(/\.js:\d/);
});

test('wrong usage exits with 2', () => {
  expect([[], ['1', '2'], ['1', '--nope'], ['1', '-t', 'other=csv']].map((args) => dw(args).status)).toEqual([
    2, 2, 2, 2,
  ]);
});
