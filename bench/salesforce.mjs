// A query written to a file, and a list of records created, against the fake and beside hand-written code.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSalesforceFake } from '../examples/support/salesforce-fake/index.mjs';
import { muleXml } from '../test/support/mule-xml.mjs';
import { CLI, measureNode, report } from './measure.mjs';

const CEILING = join(import.meta.dirname, 'support/salesforce-ceiling.mjs');
const SOQL = 'SELECT Id, Name, BillingCity, NumberOfEmployees, AnnualRevenue, CreatedDate FROM Account';

function appFor({ user, loginUrl }, processors) {
  return muleXml(`
    <salesforce:sfdc-config name="sf">
      <salesforce:basic-connection url="${loginUrl}" username="${user.username}" password="${user.password}" securityToken="${user.securityToken}"/>
    </salesforce:sfdc-config>
    <flow name="main">
      <scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>${processors}
    </flow>`);
}

export async function run({ folder, quick }) {
  const rows = quick ? 10_000 : 100_000;
  const [app, file] = [join(folder, 'app.xml'), join(folder, 'accounts.json')];
  const org = await startSalesforceFake();
  const options = { runs: quick ? 1 : 3, before: () => org.requests.splice(0) };

  async function compare(name, processors, count) {
    writeFileSync(app, appFor(org, processors));
    const usages = {};
    const commands = {
      ceiling: [CEILING, name, JSON.stringify({ ...org.user, origin: org.origin, soql: SOQL, file })],
      hinny: [CLI, 'run', app, '--once'],
    };
    for (const [who, args] of Object.entries(commands)) {
      usages[who] = await measureNode(args, options);
      if (count() !== rows) throw new Error(`${who} did not ${name} ${rows} records`);
    }
    const both = (key) => ({ hinny: usages.hinny[key], ceiling: usages.ceiling[key] });
    report(`Salesforce: ${name} ${rows} records, CPU`, { ...both('cpu'), unit: 's' });
    report(`Salesforce: ${name} ${rows} records, memory`, { ...both('rss'), unit: 'MiB' });
  }

  try {
    for (let n = 0; n < rows; n++)
      org.insert('Account', {
        Name: `Account ${n}`,
        BillingCity: 'Leeds',
        NumberOfEmployees: n,
        AnnualRevenue: `${n}.25`,
      });
    await compare(
      'query',
      `<salesforce:query config-ref="sf"><salesforce:salesforce-query>${SOQL}</salesforce:salesforce-query></salesforce:query>
       <file:write path="${file}"><file:content>#[output application/json indent=false --- payload]</file:content></file:write>`,
      () => JSON.parse(readFileSync(file, 'utf8')).length,
    );
    await compare(
      'create',
      `<file:read path="${file}"/>
       <salesforce:create config-ref="sf" type="Lead">
         <salesforce:records>#[output application/java --- payload map {LastName: $.Name, Company: $.BillingCity}]</salesforce:records>
       </salesforce:create>`,
      () =>
        org.requests
          .filter(({ text }) => text.includes('"records"'))
          .reduce((sum, { text }) => sum + JSON.parse(text).records.length, 0),
    );
  } finally {
    await org.stop();
  }
}
