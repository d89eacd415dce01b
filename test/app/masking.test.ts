import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DataMasking } from '../../src/app/masking/data-masking.ts';
import { listFailed, showFailed } from '../../src/app/state-actions/failed.ts';
import { evaluate } from '../../src/dataweave/index.ts';
import { Secrets } from '../../src/engine/settings/secrets.ts';
import { MediaType } from '../../src/values/media-type.ts';
import { startTestApp } from '../support/app.ts';

const masking = new DataMasking(new Secrets());
const masked = (text, type?) => masking.text(text, type && MediaType.parse(type));

async function written(output, body, secret) {
  const payload = { content: JSON.stringify(secret), mimeType: 'application/json' };
  return (await evaluate(`output ${output} --- ${body}`, { inputs: { payload } })).content;
}

const USER = '{user: "ada", password: payload, city: "Leeds"}';
const DOCUMENTS = [
  ['application/csv', `[${USER}, ${USER}]`],
  ['application/csv separator=";", quoteValues=true', `[${USER}]`],
  ['application/csv separator="\\t"', `[${USER}]`],
  ['application/json', `[${USER}]`],
  ['application/json', `{inner: write(${USER}, "application/json")}`],
  ['application/json', '{user: "ada", secret: {a: [payload]}, city: "Leeds"}'],
  ['application/json', '{user: "ada", a: {name: "password", value: payload}, city: "Leeds"}'],
  ['application/x-ndjson', `[${USER}]`],
  ['application/xml', `{a: ${USER}}`],
  ['application/xml', '{a @(user: "ada", password: payload, city: "Leeds"): null}'],
  ['application/xml', '{a: {user: "ada", password: {b: payload as CData}, city: "Leeds"}}'],
  ['application/xml', '{a: {user: "ada", entry @(key: "db.password"): payload, city: "Leeds"}}'],
  ['application/yaml', `[${USER}]`],
  ['application/yaml', '{user: "ada", secrets: [payload, {a: payload}], city: "Leeds"}'],
  ['application/dw', USER],
  ['application/x-www-form-urlencoded', USER],
  ['text/x-java-properties', USER],
  ['multipart/form-data', `{parts: ${USER} mapObject {($$): {headers: {}, content: $}}}`],
];

test.each(DOCUMENTS)('a secret is masked, and no more, in %s: %s', async (output, body) => {
  const middles = fc.string({ unit: fc.constantFrom(...'a1 ,;|\t\n"\'\\<>&=:#{}[]é'), maxLength: 6 });
  const property = fc.asyncProperty(middles, async (middle) => {
    const text = Buffer.from(await written(output, body, `Opal${middle}Heron`)).toString();
    // A log has a document's text without its type.
    for (const shown of [masked(text, output.split(' ')[0]), masked(text)]) {
      expect(shown).not.toMatch(/Opal|Heron/);
      expect(shown).toMatch(/ada.*Leeds|Leeds.*ada/s);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  ['id,password,n\n1,Op,al,2\n2,x,3', 'id,password,n\n1,****,****,2\n2,****,3'],
  ['id,n,password\r\n1,"a,Opal\r\n2,"b",Opal\r\n', 'id,n,password\r\n1,"a,****\r\n2,"b",****\r\n'],
  ['Export\n\uFEFFid|API Key|Password__c\n1|a|"cut sh', 'Export\n\uFEFFid|API Key|Password__c\n1|****|****'],
  ['password\nOpal\nHeron', 'password\n****\n****'],
  ['Read: id,pwd\n1,Opal', 'Read: id,pwd\n1,****'],
  ['{"pin_token": 1234, "password": null}', '{"pin_token": ****, "password": null}'],
  ['{"password": "cut sh', '{"password": "****'],
  ['{user=ada, password=Opal Heron, n=1}', '{user=ada, password=****, n=1}'],
  ['db.password = Opal \\\n  Heron\nn=1', 'db.password = ****\nn=1'],
  ['a=1&user%5Bpassword%5D=Opal&b=2', 'a=1&user%5Bpassword%5D=****&b=2'],
])('%j is shown as %j', (text, expected) => {
  expect(masked(text)).toBe(expected);
  expect(masked(expected)).toBe(expected);
});

test.each([
  'Could not get a token: the server is down',
  'Unexpected token, at line 2\nof the script',
  'Give it with -D db.password=VALUE, or in the environment.',
  '<oauth:token> could not be loaded',
  '<db:connection password="${db.password}"/>',
  '[\n  "token",\n  "other",\n  "last"\n]',
])('%j is left as it is', (text) => expect(masked(text)).toBe(text));

test('a declared type settles what the text alone does not', () => {
  expect(masked('id:pwd:n\n1:Opal:2', 'application/csv; separator=":"')).not.toContain('Opal');
  expect(masked('db password: Opal', 'application/yaml')).toBe('db password: ****');
  expect(masked('password "Opal" Heron', 'text/x-java-properties')).toBe('password ****');
});

test('an endless run of new secrets pushes out neither the first nor the latest', () => {
  const secrets = new Secrets();
  secrets.add('configured-password');
  for (let n = 0; n < 50_000; n++) secrets.add(`token-${n}-end`);
  expect(secrets.mask('configured-password token-25000-end token-49999-end')).toBe(
    '**** token-25000-end ****',
  );
});

test('a failed file shows no password, in the log or in the failed list', async () => {
  const files = {
    'in/a.csv': 'user,password\nada,OpalHeron\n',
    'in/b.csv': Buffer.from('user,password\nada,OpalHeron\n', 'utf16le'),
    'in/c.xlsx': await written('application/xlsx', `{Sheet1: [${USER}]}`, 'OpalHeron'),
  };
  const { app, logs } = await startTestApp(
    `<flow name="in"><file:listener directory="in" timeBetweenSizeCheck="1">
      <scheduling-strategy><fixed-frequency frequency="50"/></scheduling-strategy></file:listener>
      <logger message="#[if (attributes.fileName == 'a.csv') payload else '']"/><raise-error type="APP:NO"/></flow>`,
    { files },
  );
  const { state } = app.runtime;
  await expect.poll(() => listFailed(state), { timeout: 10_000 }).toHaveLength(3);
  const shown = await Promise.all((await listFailed(state)).map((item) => showFailed(state, item)));
  const text = 'user,password\nada,****\n';
  expect(shown.map(({ payload }) => payload).sort()).toEqual(['(binary data)', '(binary data)', text]);
  expect(logs).toContain(text);
});
