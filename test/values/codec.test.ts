import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeData, encodeData, fromJs, toJs } from '../../src/formats/index.ts';
import { DataObject } from '../../src/values/data-object.ts';
import { Shape } from '../../src/values/shape.ts';
import { parseTemporal } from '../../src/values/time-parse.ts';
import { asLiteral, jsData, literal, RUNS, read, write } from '../formats/support.ts';

const stored = (data) => decodeData(encodeData([data]))[0];

test('plain data comes back the same', () => {
  const property = fc.property(jsData, (data) => {
    expect(toJs(stored(fromJs(data)))).toEqual(data);
  });
  fc.assert(property, RUNS);
});

test('digits, attributes, namespaces, schemas and bytes come back the same', () => {
  const value = literal(`ns p urn:p
    ---
    {p#a @(id: 1): 123456789012345678901234.500, a: "\\ud800", b: "x" as CData, c: "AP8=" as Binary {base: "64"}}`);
  expect(asLiteral(stored(value))).toBe(asLiteral(value));
});

test.each([
  '2024-02-29',
  '23:59:59.999999999',
  '10:00:00-03:00',
  '1582-10-15T00:00:00.000001',
  '2024-10-27T02:30:00+01:00[Europe/Paris]',
  'America/Sao_Paulo',
  'P1Y2M3D',
  'PT0.5S',
  'P1Y2MT3H',
])('%s comes back the same', (text) => {
  const time = parseTemporal(text);
  expect(time).toBeDefined();
  expect(stored(time).toString()).toBe(time.toString());
});

test('rows stay caseless, and content keeps its type', () => {
  expect(stored(read('Id\n1', 'application/csv'))[0].get('ID')).toBe('1');
  const content = write(literal('[{a: 1}]'), 'application/csv', { header: false });
  const message = stored(new DataObject(Shape.of(['payload']), [content], () => null));
  expect(toJs(message)).toEqual({ payload: [{ column_0: '1' }] });
});

test('refuses a function, and data from a later release', () => {
  expect(() => encodeData([() => 1])).toThrow('cannot be stored');
  expect(() => decodeData(Uint8Array.of(9, 0))).toThrow('format 9');
});
