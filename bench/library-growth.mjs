// DataWeave functions on 100,000 items ("Hinny") against 10,000 ("ceiling"). Linear work is 10x; quadratic is 100x.
import { compile } from '../dist/dataweave.mjs';
import { report } from './measure.mjs';

const SMALL = 10_000;
const LARGE = 100_000;
const WARM_UP_RUNS = 3;
/** Sorting, and a heap that outgrows the processor's cache, both take a linear function past 10x. */
const TARGET = 30;

const HEADER = `
  import * from dw::core::Arrays
  import mergeWith from dw::core::Objects
  import * from dw::core::Strings
  import * from dw::util::Tree
  import * from dw::util::Values
  import diff from dw::util::Diff
  output application/json
  var rows = payload
  var names = rows.name
  var byName = {(rows map {($.name): $.id})}
  var text = names joinBy " "
  fun copy(rest, all) = if (isEmpty(rest)) all else copy(rest drop 1, all << rest[0])`;

const CASES = {
  distinctBy: 'rows distinctBy $.group',
  'distinctBy on objects': 'rows distinctBy $',
  groupBy: 'rows groupBy $.group',
  orderBy: 'rows orderBy $.name',
  '-- on arrays': 'rows -- (rows filter isEven($.id))',
  '-- on objects': 'byName -- byName',
  '-- with keys': 'byName -- names',
  join: 'join(rows, rows, $.id, $.group)',
  leftJoin: 'leftJoin(rows, rows, $.id, $.group)',
  outerJoin: 'outerJoin(rows, rows, $.id, $.group)',
  'filter with contains': 'rows filter (names contains $.name)',
  'map with a key selector': 'rows map byName[$.name]',
  'reduce with ++ on arrays': 'rows reduce ((row, all = []) -> all ++ [row])',
  'reduce with + on arrays': 'rows reduce ((row, all = []) -> all + row)',
  'reduce with ++ on objects': 'rows reduce ((row, all = {}) -> all ++ {(row.name): row})',
  'reduce with ++ on strings': 'rows reduce ((row, all = "") -> all ++ row.name)',
  'reduce with ++ in front, on arrays': 'rows map [$] reduce ($ ++ $$)',
  'reduce with ++ in front, on objects': 'rows map {($.name): $} reduce ($ ++ $$)',
  'reduce with a spread': 'rows reduce ((row, all = {}) -> {(all), (row.name): row})',
  'reduce with flatten': 'rows reduce ((row, all = []) -> flatten([all, [row]]))',
  'reduce, removing keys': 'names reduce ((name, all = byName) -> all - name) then [$]',
  'reduce, replacing the last item':
    'rows reduce ((row, all = [0, 0]) -> if (isEven(row.id)) all << row else all[0 to -2] << row)',
  'recursion on the rest of an array': 'copy(rows, [])',
  'reduce with mergeWith': 'rows reduce ((row, all = {}) -> all mergeWith {(row.name): row})',
  'reduce, replacing keys with mergeWith':
    'rows reduce ((row, all = {}) -> all mergeWith {(row.group): row})',
  'reduce, replacing keys with update':
    'rows reduce ((row, all = {}) -> all update { case n at ."$(row.group)"! -> (n default 0) + 1 })',
  'map with a filter by key': 'rows map ((row) -> rows filter $.id == row.group)',
  'map with firstWith': 'rows map ((row) -> rows firstWith lower($.name) == lower(row.name))',
  'map with some': 'rows map ((row) -> rows some $.group == row.id)',
  'map with contains on a range': 'rows map ((0 to sizeOf(rows)) contains $.id)',
  'map with -- of a long list': 'rows map ([$.name, "other"] -- names)',
  'map with a total': 'rows map ($.id / sum(rows.id))',
  'reduce with contains': 'names reduce ((name, all = []) -> if (all contains name) all else all + name)',
  'flatMap and divideBy': 'rows flatMap [$, $] divideBy 7',
  'mapObject and pluck': 'byName mapObject {($$): $} pluck $$',
  'splitBy and replace': 'text replace /\\d+/ with "n" splitBy " "',
  'words and capitalize': 'words(capitalize(text))',
  'mask and filterTree': 'rows mask "name" with "*" filterTree $ != 0',
  diff: 'diff(byName, byName, {unordered: true})',
};

function rowsOf(count) {
  const rowAt = (_, id) => ({ id, group: id >> 1, name: `name${(id * 7919) % count}` });
  return Array.from({ length: count }, rowAt);
}

/** The mean of enough runs that both sizes handle as many items, and so collect as much garbage. */
async function cpuMillis(transform, rows, runs) {
  const before = process.cpuUsage();
  for (let run = 0; run < runs; run++) await transform.run({ payload: { value: rows } });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / runs;
}

export async function run({ quick }) {
  const [small, large] = [SMALL, LARGE].map((count) => rowsOf(quick ? count / 10 : count));
  for (const [name, body] of Object.entries(CASES)) {
    const transform = compile(`${HEADER}\n---\nsizeOf(${body})`);
    await cpuMillis(transform, small, WARM_UP_RUNS);
    const ceiling = await cpuMillis(transform, small, LARGE / SMALL);
    const hinny = await cpuMillis(transform, large, 1);
    report(`growth: ${name}`, { hinny, ceiling, unit: 'ms', target: TARGET });
  }
}
