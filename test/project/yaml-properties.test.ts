import { expect, test } from 'vitest';
import { readYamlProperties } from '../../src/engine/settings/yaml-properties.ts';

const read = (text) => Object.fromEntries(readYamlProperties('dev.yaml', text));

test('every scalar stays as it was typed', () => {
  expect(
    read('db:\n  port: 05432\n  version: 1.10\n  on: yes\n  none:\n  id: !!int 07\nhosts: [a, b]'),
  ).toEqual({
    'db.port': '05432',
    'db.version': '1.10',
    'db.on': 'yes',
    'db.none': '',
    'db.id': '07',
    hosts: 'a,b',
  });
});

test('keys are merged, and the last of a repeated one wins', () => {
  expect(read('a: &a {x: 1, y: 1}\nb:\n  <<: *a\n  y: 2\nc: 1\nc: 2')).toEqual({
    'a.x': '1',
    'a.y': '1',
    'b.x': '1',
    'b.y': '2',
    c: '2',
  });
});

test.each(['*hunter2', '!hunter2!x', '!hunter2%zz', '![hunter2]', '|hunter2', '"hunter2', '@hunter2'])(
  'the error for the password %s gives its place, and not its text',
  (password) => {
    const reading = () => read(`user: me\npassword: ${password}`);
    expect(reading).toThrow(/dev\.yaml at line 2/);
    expect(reading).not.toThrow(/hunter2/);
  },
);

test('aliases cannot stand for endless values', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} {x: *a${n}, y: *a${n}}`);
  expect(() => read(['a0: &a0 {}', ...levels].join('\n'))).toThrow('over 1000000 values');
  expect(() => read('a: &a {b: *a}')).toThrow(/dev\.yaml.*nest/i);
});
