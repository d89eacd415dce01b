// Writes inbox/orders.csv. One order in 50,000 has a dollar sign in its price, which the app cannot read.
// Usage: node make-orders.mjs [COUNT]
import { createWriteStream, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

const count = Number(process.argv[2] ?? 500_000);
const inbox = join(import.meta.dirname, 'inbox');

function* lines() {
  yield 'id,customer,placed,quantity,price\n';
  for (let id = 1; id <= count; id++) {
    const day = String(1 + (id % 28)).padStart(2, '0');
    const price = `${id % 50_000 === 0 ? '$' : ''}${1 + (id % 90)}.95`;
    yield `${id},Customer ${id % 5000},2025-03-${day},${1 + (id % 5)},${price}\n`;
  }
}

mkdirSync(inbox, { recursive: true });
await pipeline(lines(), createWriteStream(join(inbox, 'orders.csv')));
console.log(`Wrote ${count} orders to ${inbox}`);
