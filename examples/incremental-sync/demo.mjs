// Runs the app beside this file against a throwaway SQLite database, as `npm start` does.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import Database from 'libsql';
import { hinny, throwawayFolder } from '../support/demo.mjs';

const APP = relative('.', import.meta.dirname) || '.';
const CUSTOMERS = ['Acme ', 'Globex', 'Initech', 'Müller & Söhne', 'Umbrella, Inc.'];

const folder = throwawayFolder();
const database = new Database(join(folder, 'shop.db'));
const state = ['--state', join(folder, 'state')];
const properties = ['-D', `db.url=jdbc:sqlite:${join(folder, 'shop.db')}`, '-D', `export.folder=${folder}`];

function addOrders(quantities) {
  const insert = database.prepare('INSERT INTO orders (customer, quantity, price) VALUES (?, ?, 19.99)');
  database.transaction(() => {
    for (const [index, quantity] of quantities.entries())
      insert.run(CUSTOMERS[index % CUSTOMERS.length], quantity);
  })();
}

const count = (table) => database.prepare(`SELECT COUNT(*) AS n FROM ${table}`).get().n;

try {
  database.exec(readFileSync(join(APP, 'schema.sql'), 'utf8'));

  console.log('\n1. The shop has 1,000 orders. The first sync moves them all.\n');
  addOrders(Array.from({ length: 1000 }, (_, index) => String((index % 5) + 1)));
  await hinny(['run', APP, '--once'], [...state, ...properties]);

  console.log('\n2. Three more arrive, one with the quantity "a dozen". The second sync moves only those.\n');
  addOrders(['2', 'a dozen', '3']);
  await hinny(['run', APP, '--once'], [...state, ...properties], 1);

  console.log('\n3. The bad order is kept, to be mended and retried.\n');
  await hinny(['failed', 'list', APP], state);

  const lines = readFileSync(join(folder, 'invoices.csv'), 'utf8').trimEnd().split('\n');
  console.log(
    `\nOrders: ${count('orders')}. Invoices: ${count('invoices')}. Lines in invoices.csv: ${lines.length}.`,
  );
} finally {
  database.close();
}
