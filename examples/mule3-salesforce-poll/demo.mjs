// Runs the Mule 3 app beside this file against the Salesforce fake. Each run is a new process.
import { relative } from 'node:path';
import { hinny, throwawayFolder } from '../support/demo.mjs';
import { startSalesforceFake } from '../support/salesforce-fake/index.mjs';

const APP = relative('.', import.meta.dirname) || '.';

const org = await startSalesforceFake();
const state = ['--state', throwawayFolder()];
const poll = () => hinny(['run', APP, '--once'], [...state, '-D', `salesforce.url=${org.loginUrl}`]);

function addAccounts(names, minutesAgo) {
  for (const Name of names) org.insert('Account', { Name }, Date.now() - minutesAgo * 60_000);
}

try {
  console.log('\n1. The org has three accounts. The first poll logs them all.\n');
  addAccounts(['Acme', 'Globex', "O'Neil & Sons"], 60);
  await poll();

  console.log('\n2. Two more are made. The second poll logs only those.\n');
  addAccounts(['Initech', 'Umbrella'], 5);
  await poll();

  console.log('\n3. With nothing new, the mark stays where it is.\n');
  await poll();
  await hinny(['watermark', 'list', APP], state);
} finally {
  await org.stop();
}
