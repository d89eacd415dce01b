// Large maps and lists, and loops with no end.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromJs, toJs } from '../../src/formats/index.ts';
import { compileMel } from '../../src/mel/compile.ts';
import { run, script } from '../mule3/support.ts';
import { host, newEvent } from './support.ts';

const resultOf = (mel, payload = null) =>
  toJs(compileMel(mel, host)(Object.assign(newEvent(), { payload: fromJs(payload) })));

test('a large map keeps its order through puts and removals, and its copies stay as they were', () => {
  const mel = `var map = new HashMap(); var seen = []; var copies = [];
    for (n : 140) map.put('k' + n, n);
    for (step : payload) {
      seen.add(step.removes ? map.remove(step.key) : map.put(step.key, seen.size()));
      if (seen.size() % 100 == 0) copies.add(map.clone());
    }
    copies.add(map);
    return [seen, ([$.keySet(), $.values(), $.get('k7'), $.keySet().contains('k8')] in copies)];`;
  const step = fc.record(
    { removes: fc.boolean(), key: fc.nat(200).map((n) => `k${n}`) },
    { noNullPrototype: true },
  );
  const property = fc.property(fc.array(step, { minLength: 700 }), (steps) => {
    const map = new Map(Array.from({ length: 140 }, (_, index) => [`k${index + 1}`, index + 1]));
    const seen = [];
    const copies = [];
    for (const { removes, key } of steps) {
      const old = map.get(key) ?? null;
      if (removes) map.delete(key);
      else map.set(key, seen.length);
      if (seen.push(old) % 100 === 0) copies.push(new Map(map));
    }
    const shown = (copy) => [[...copy.keys()], [...copy.values()], copy.get('k7') ?? null, copy.has('k8')];
    expect(resultOf(mel, steps)).toEqual([seen, [...copies, map].map(shown)]);
  });
  fc.assert(property, { seed: 5, numRuns: 10 });
});

test.each(['while (true) {}', 'var all = [1]; for (item : all) all.add(item)'])(
  '%s is refused',
  (mel) => expect(() => resultOf(mel)).toThrow('A loop may take at most 10000000 steps'),
  30_000,
);

test('DataWeave finds what MEL has added to a list that it searched before', async () => {
  const { text } = await run(
    script(`flowVars.rows = []; flowVars.ids = []; var found = 0;
      for (n : 80) {
        flowVars.n = n; flowVars.ids.add(n); flowVars.rows.add(['id': n]);
        if (dw('flowVars.ids contains flowVars.n')) found++;
        found += dw('sizeOf (flowVars.ids map ((id) -> (flowVars.rows filter $.id == id)[0]) filter $ != null)');
      }
      payload = '' + found;`),
  );
  expect(text).toBe(`${80 + (80 * 81) / 2}`);
});
