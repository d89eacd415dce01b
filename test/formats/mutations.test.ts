import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DataError } from '../../src/values/data-error.ts';
import { literal, RUNS, readJs, write } from './support.ts';

const ROWS = '[{id: 1.50, name: "Zoë, \\"Z\\"", at: |2020-01-31|}, {id: -2e3, name: "C:\\\\", at: null}]';
const SAMPLES = [
  ['application/json', ROWS],
  ['application/x-ndjson', ROWS],
  ['application/csv', ROWS],
  ['application/yaml', ROWS],
  ['application/dw', ROWS],
  ['application/xlsx', `{S: ${ROWS}}`],
  ['application/xml', `ns p urn:p\n---\n{p#r @(a: 1): {row: ${ROWS}, c: "<" as CData}}`],
  ['application/x-www-form-urlencoded', '{a: "é &", b: null}'],
  ['text/x-java-properties', '{"a b": "é\\n", b: 1}'],
  [
    'multipart/form-data; boundary=b',
    `{parts: {a: {headers: {"Content-Type": "application/json"}, content: ${ROWS}}}}`,
  ],
];

const insertion = fc.oneof(
  fc.uint8Array({ maxLength: 2 }),
  fc.constantFrom(...'"\\,:[]{}<>&*!|\n\r\0-e.%').map((character) => Buffer.from(character)),
);
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), insertion), { minLength: 1, maxLength: 4 });

test.each(SAMPLES)('damaged %s is read or refused, and never crashes the reader', (type, source) => {
  const sample = write(literal(source), type).body.bytes();
  let refusals = 0;
  const property = fc.property(edits, (changes) => {
    const damaged = changes.reduce((bytes, [place, removed, inserted]) => {
      const start = place % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(start + removed)]);
    }, sample);
    try {
      readJs(damaged, type);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      refusals++;
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 1000 });
  expect(refusals).toBeGreaterThan(0);
});
