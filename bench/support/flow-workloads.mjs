// What real flows do for each record, as a Mule flow and by hand. Each prints one last line that must agree.
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const require = createRequire(import.meta.url);
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);

async function withDatabase({ url }, work) {
  const client = new (require('pg').Client)(url);
  await client.connect();
  await work(client);
  await client.end();
}

export const FLOW_WORKLOADS = {
  'a query for each item': {
    sizes: [200, 30_000],
    flow: ({ size }) => `<set-variable variableName="sum" value="#[0]"/>
      <foreach collection="#[1 to ${size}]">
        <db:select config-ref="db"><db:sql>SELECT id, name, price FROM products WHERE id = :id</db:sql>
          <db:input-parameters>#[{ id: payload mod 1000 }]</db:input-parameters></db:select>
        <set-variable variableName="sum" value="#[vars.sum + payload[0].price]"/>
      </foreach>
      <logger message="result #[vars.sum]"/>`,
    byHand: (setting) =>
      withDatabase(setting, async (client) => {
        let sum = 0;
        for (const n of numbers(setting.size)) {
          sum += (await client.query('SELECT id, name, price FROM products WHERE id = $1', [n % 1000]))
            .rows[0].price;
        }
        console.log(`result ${sum}`);
      }),
  },

  'one insert for each batch record': {
    sizes: [200, 30_000],
    flow: ({ size }) => `<set-payload value="#[(1 to ${size}) map { id: $, name: 'item $($)' }]"/>
      <batch:job jobName="insert"><batch:process-records><batch:step name="insert">
        <db:insert config-ref="db"><db:sql>INSERT INTO copies VALUES (:id, :name)</db:sql>
          <db:input-parameters>#[payload]</db:input-parameters></db:insert>
      </batch:step></batch:process-records>
      <batch:on-complete><logger message="result #[payload.successfulRecords]"/></batch:on-complete></batch:job>`,
    byHand: (setting) =>
      withDatabase(setting, async (client) => {
        let count = 0;
        for (const n of numbers(setting.size)) {
          count += (await client.query('INSERT INTO copies VALUES ($1, $2)', [n, `item ${n}`])).rowCount;
        }
        console.log(`result ${count}`);
      }),
  },

  'a logger for each record': {
    sizes: [200, 500_000],
    flow: ({ size }) => `<foreach collection="#[1 to ${size}]">
        <choice><when expression="#[isEven(payload)]"><logger message="result #[payload] is even"/></when>
          <otherwise><logger message="result #[payload] is odd"/></otherwise></choice>
      </foreach>`,
    byHand({ size }) {
      let lines = '';
      for (const n of numbers(size)) {
        lines += `${new Date().toISOString()} INFO  [main] result ${n} is ${n % 2 ? 'odd' : 'even'}\n`;
        if (lines.length < 32_000 && n < size) continue;
        process.stdout.write(lines);
        lines = '';
      }
    },
  },

  'an HTTP request for each item': {
    sizes: [200, 20_000],
    flow: ({ size, httpPort }) => `<foreach collection="#[1 to ${size}]">
        <http:request method="POST" url="http://127.0.0.1:${httpPort}/items"><http:body>#[output json --- { id: payload }]</http:body></http:request>
        <set-variable variableName="last" value="#[payload.id]"/>
      </foreach>
      <logger message="result #[vars.last]"/>`,
    async byHand({ size, httpPort }) {
      const { request } = require('undici');
      let last;
      for (const id of numbers(size)) {
        const options = {
          method: 'POST',
          body: JSON.stringify({ id }),
          headers: { 'content-type': 'application/json' },
        };
        last = (await (await request(`http://127.0.0.1:${httpPort}/items`, options)).body.json()).id;
      }
      console.log(`result ${last}`);
    },
  },

  'a file over SFTP, in kB': {
    sizes: [200, 200_000],
    flow: ({
      size,
      folder,
    }) => `<sftp:read config-ref="sftp" path="file-${size}.bin" timeBetweenSizeCheck="0"/>
      <file:write path="${folder}/copy.bin"/><file:read path="${folder}/copy.bin" timeBetweenSizeCheck="0"/>
      <logger message="result #[attributes.size]"/>`,
    async byHand({ size, folder, sftp }) {
      const client = new (require('ssh2').Client)();
      await once(client.connect({ ...sftp, privateKey: readFileSync(sftp.identityFile) }), 'ready');
      const copy = join(folder, 'copy.bin');
      await new Promise((done) =>
        client.sftp((_, session) => session.fastGet(join(sftp.root, `file-${size}.bin`), copy, done)),
      );
      client.end();
      console.log(`result ${statSync(copy).size}`);
    },
  },

  'loading a project of flows': {
    sizes: [20, 200],
    flow: ({ size }) => `<flow-ref name="flow${size}"/><logger message="result #[payload.name]"/>`,
    otherFlows: ({ size }) =>
      numbers(size).map(
        (n) => `<flow name="flow${n}"><set-variable variableName="id" value="#[${n}]"/>
          <choice><when expression="#[vars.id > 0 and payload == null]">
            <ee:transform><ee:message><ee:set-payload>%dw 2.0
              output application/java
              var rows = [{ id: vars.id, city: "Paris ${n}", price: 1.5 }]
              ---
              { name: upper("flow${n}"), rows: rows filter ($.price > 1) map { id: $.id as String, city: $.city default "none" } }
            </ee:set-payload></ee:message></ee:transform>
          </when><otherwise><logger message="Skipped #[vars.id]"/></otherwise></choice>
          <error-handler><on-error-propagate type="ANY"><logger message="#[error.description]"/></on-error-propagate></error-handler></flow>`,
      ),
    // The least that any loader does: parse the same XML, and compile one function for each expression.
    byHand({ size, project }) {
      const parser = new (require('saxes').SaxesParser)({ xmlns: true });
      parser.on(
        'opentag',
        ({ name, attributes }) =>
          new Function('event', `return [event.payload, ${JSON.stringify([name, attributes])}]`),
      );
      for (const file of readdirSync(project))
        parser.write(readFileSync(join(project, file), 'utf8')).close();
      console.log(`result FLOW${size}`);
    },
  },
};

if (process.argv[1] === import.meta.filename)
  await FLOW_WORKLOADS[process.argv[2]].byHand(JSON.parse(process.argv[3]));
