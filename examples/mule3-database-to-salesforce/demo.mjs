// Runs the Mule 3 app beside this file against a throwaway SQLite database and the Salesforce fake.
import { join, relative } from 'node:path';
import Database from 'libsql';
import { hinny, throwawayFolder } from '../support/demo.mjs';
import { startSalesforceFake } from '../support/salesforce-fake/index.mjs';

const APP = relative('.', import.meta.dirname) || '.';

const folder = throwawayFolder();
const database = new Database(join(folder, 'customers.db'));
const org = await startSalesforceFake();
const state = ['--state', join(folder, 'state')];
const properties = [
  '-D',
  `db.url=jdbc:sqlite:${join(folder, 'customers.db')}`,
  '-D',
  `salesforce.url=${org.loginUrl}`,
];

const addCustomers = database.transaction((names) => {
  const insert = database.prepare('INSERT INTO customers (name, town) VALUES (?, ?)');
  for (const name of names) insert.run(name, 'Leeds');
});

try {
  database.exec('CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, town TEXT)');

  console.log('\n1. The shop has 450 customers. The first poll makes an account for each.\n');
  addCustomers(Array.from({ length: 450 }, (_, index) => `Customer ${index + 1}`));
  await hinny(['run', APP, '--once'], [...state, ...properties]);

  console.log('\n2. Three more arrive, one with no name. The second poll sends only those.\n');
  addCustomers(['Müller & Söhne', null, "O'Neil"]);
  await hinny(['run', APP, '--once'], [...state, ...properties], 1);

  console.log('\n3. The record that Salesforce rejected is kept.\n');
  await hinny(['failed', 'list', APP], state);

  const { customers } = database.prepare('SELECT COUNT(*) AS customers FROM customers').get();
  console.log(`\nCustomers: ${customers}. Accounts: ${org.records('Account').length}.`);
} finally {
  database.close();
  await org.stop();
}
