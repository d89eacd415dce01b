import { expect, test } from 'vitest';
import { toJs } from '../../src/formats/index.ts';
import { objectOf } from '../../src/values/object.ts';
import { storedArray } from '../../src/values/stored-sequence.ts';
import { resultOf } from '../dataweave/library-support.ts';

const LENGTH = 500;
const HUGE_BYTES = 1 << 30;

/** Rows that claim to come from a huge file, and count how often they are decoded. */
function hugeTable(faultAt = -1) {
  const table = {
    decoded: 0,
    rows: storedArray(HUGE_BYTES, () => {
      let id = 0;
      return {
        next() {
          if (id === faultAt) throw new Error('A faulty row');
          if (id === LENGTH) return undefined;
          table.decoded++;
          return objectOf({ id: id++ });
        },
      };
    }),
  };
  return table;
}

const run = (script, { rows }) => resultOf(script, { inputs: { payload: { value: rows } } });

test.each([
  ['sum(payload map (row) -> (payload filter $.id == row.id)[0].id)', 124_750, 6],
  ['sum(payload map (row) -> sizeOf(payload filter $.id > row.id and $.id < 3))', 3, 16],
  ['sum((0 to 499) map payload[$].id)', 124_750, 2],
  ['sum((1 to 500) map payload[-$].id)', 124_750, 16],
])('a huge array that is read in a loop is decoded only a few times: %s', async (script, result, passes) => {
  const table = hugeTable();
  expect(await run(script, table)).toBe(result);
  expect(table.decoded).toBeLessThanOrEqual(LENGTH * passes);
});

test.each([
  [
    '[sizeOf(payload), sum(payload.id), max(payload.id), payload[-1].id, payload[-3].id]',
    [500, 124_750, 499, 499, 497],
  ],
  ['do { fun first(rows) = rows[0].id --- sum((1 to 500) map first(if ($ > 0) payload else [])) }', 0],
])('a huge array that is read a few times, or only at its start, is not kept: %s', async (script, result) => {
  const table = hugeTable();
  expect(await run(script, table)).toEqual(result);
  expect(table.rows.isHeld).toBe(false);
});

test('an attempt to keep an array does not raise a fault that no pass reaches', () => {
  const { rows } = hugeTable(100);
  rows.keepIfRoom();
  expect(toJs(rows.open().next())).toEqual({ id: 0 });
  expect(() => rows.toArray()).toThrow('A faulty row');
});
