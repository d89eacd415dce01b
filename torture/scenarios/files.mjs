// A listener takes CSV files from a folder, one at a time, and deletes each once its job is loaded.
import { mkdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { muleXml } from '../../test/support/mule-xml.mjs';
import { DATABASE, IN_FLIGHT, JOB, OFTEN } from '../mule4-job.mjs';

const MOST_PER_FILE = 4000;
const LONG_AGO = new Date(2020, 0);

const APP = `${DATABASE}
<flow name="files" maxConcurrency="1">
  <file:listener directory="inbox" autoDelete="true" timeBetweenSizeCheck="10">${OFTEN}</file:listener>
  ${JOB}
</flow>`;

export function setUp({ folder }) {
  mkdirSync(join(folder, 'inbox'));
  return {
    files: { 'src/main/mule/app.xml': muleXml(APP) },
    feed(from, to) {
      const lines = Array.from(
        { length: to - from + 1 },
        (_, index) => `${from + index},${'x'.repeat(800)}\n`,
      );
      const draft = join(folder, 'draft.csv');
      writeFileSync(draft, `n,padding\n${lines.join('')}`);
      utimesSync(draft, LONG_AGO, LONG_AGO);
      renameSync(draft, join(folder, 'inbox', `${from}.csv`));
    },
    mostPerFeed: MOST_PER_FILE,
    // A file is in flight until its flow ends, which is just after its job has been loaded.
    inFlight: IN_FLIGHT + MOST_PER_FILE,
  };
}
