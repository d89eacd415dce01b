// Workload G: a table, through a durable batch job, into another table.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { muleXml } from '../test/support/mule-xml.mjs';
import { startMariadb } from '../test/support/servers/mariadb.mjs';
import { startPostgres } from '../test/support/servers/postgres.mjs';
import { BASELINES, CLI, measureNode, report } from './measure.mjs';

const ROOT = join(import.meta.dirname, '..');
export const TABLES = `CREATE TABLE source (id int, customer text, qty int, price numeric(10, 2));
  CREATE TABLE target (id int, name text, total numeric(12, 2))`;

export const MULE_4 = `
<db:config name="db"><db:generic-connection url="\${url}"/></db:config>
<flow name="copy">
  <scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>
  <db:select config-ref="db"><db:sql>SELECT * FROM source</db:sql></db:select>
  <batch:job jobName="copy"><batch:process-records><batch:step name="load">
    <ee:transform><ee:message><ee:set-payload>output application/java ---
      {id: payload.id, name: upper(payload.customer), total: payload.qty * payload.price}
    </ee:set-payload></ee:message></ee:transform>
    <batch:aggregator size="1000">
      <db:bulk-insert config-ref="db">
        <db:sql>INSERT INTO target (id, name, total) VALUES (:id, :name, :total)</db:sql>
      </db:bulk-insert>
    </batch:aggregator>
  </batch:step></batch:process-records></batch:job>
</flow>`;

const MULE_3 = `
<db:generic-config name="db" url="\${url}"/>
<batch:job name="copy">
  <batch:input><poll>
    <db:select config-ref="db" streaming="true">
      <db:parameterized-query>SELECT * FROM source</db:parameterized-query>
    </db:select>
  </poll></batch:input>
  <batch:process-records><batch:step name="load">
    <dw:transform-message><dw:set-payload>%dw 1.0
%output application/java
---
{id: payload.id, name: upper payload.customer, total: payload.qty * payload.price}</dw:set-payload></dw:transform-message>
    <batch:commit size="1000">
      <db:insert config-ref="db" bulkMode="true"><db:parameterized-query>
        INSERT INTO target (id, name, total) VALUES (#[payload.id], #[payload.name], #[payload.total])
      </db:parameterized-query></db:insert>
    </batch:commit>
  </batch:step></batch:process-records>
</batch:job>`;

export async function run({ folder, quick }) {
  const rows = quick ? 100_000 : 1_000_000;
  const runs = quick ? 1 : 3;
  const count = rows.toLocaleString('en-US');

  const postgres = await startPostgres();
  try {
    const fill = (from, to) =>
      postgres.query(`INSERT INTO source SELECT n, 'customer ' || n % 9973, 1 + n % 9, n % 99999 / 100.0
        FROM generate_series(${from}, ${to}) n; ANALYZE source`);
    await postgres.query(TABLES);
    await fill(1, rows);
    const ceiling = await copy(postgres, [join(BASELINES, 'table-to-table.mjs'), postgres.url], { runs });
    const mule4 = await copyWithHinny(postgres, 4, { folder, runs });
    const mule3 = await copyWithHinny(postgres, 3, { folder, runs });
    compareTime(`G: ${count} rows, PostgreSQL`, mule4, ceiling, 2);
    compareTime('G: Mule 3 against Mule 4', mule3, mule4, 1.2);
    report('G: memory against its limit', { hinny: mule4.rss, ceiling: 256, unit: 'MiB', target: 1 });

    await fill(rows + 1, rows * 10);
    const tenfold = await copyWithHinny(postgres, 4, { folder, runs: 1 });
    const memory = { hinny: tenfold.rss, ceiling: mule4.rss, unit: 'MiB', target: 1.2 };
    report('G: memory at ten times the rows', { ...memory, note: `in ${tenfold.wall.toFixed(1)} s` });
  } finally {
    await postgres.stop();
  }

  const mariadb = await startMariadb();
  try {
    await mariadb.query(`${TABLES}; INSERT INTO source
      SELECT seq, concat('customer ', seq % 9973), 1 + seq % 9, seq % 99999 / 100 FROM seq_1_to_${rows}`);
    const byHand = [join(import.meta.dirname, 'support/mariadb-table-to-table.mjs'), String(mariadb.port)];
    const ceiling = await copy(mariadb, byHand, { runs });
    compareTime(`G: ${count} rows, MariaDB`, await copyWithHinny(mariadb, 4, { folder, runs }), ceiling, 2);
  } finally {
    await mariadb.stop();
  }
}

function copyWithHinny(server, version, { folder, runs }) {
  const project = join(folder, `mule${version}`);
  const configs = join(project, 'src/main', version === 4 ? 'mule' : 'app');
  mkdirSync(configs, { recursive: true });
  writeFileSync(join(configs, 'app.xml'), muleXml(version === 4 ? MULE_4 : MULE_3));
  const clean = () => rmSync(join(project, '.hinny'), { recursive: true, force: true });
  return copy(server, [CLI, 'run', project, '--once', '-D', `url=${server.jdbcUrl}`], { runs, clean });
}

/** Times a script, and checks that it has copied every row. */
export async function copy(server, args, { runs, clean }) {
  async function before() {
    clean?.();
    await server.query('TRUNCATE target');
  }
  const usage = await measureNode(args, { cwd: ROOT, runs, before });
  const [source] = await server.query('SELECT count(*) AS count, sum(qty * price) AS sum FROM source');
  const [target] = await server.query('SELECT count(*) AS count, sum(total) AS sum FROM target');
  if (JSON.stringify(source) === JSON.stringify(target)) return usage;
  throw new Error(`${args.join(' ')} copied ${JSON.stringify(target)} of ${JSON.stringify(source)}`);
}

function compareTime(name, hinny, ceiling, target) {
  const note = `CPU ${hinny.cpu.toFixed(1)} s against ${ceiling.cpu.toFixed(1)} s, ${Math.round(hinny.rss)} MiB`;
  report(name, { hinny: hinny.wall, ceiling: ceiling.wall, unit: 's', target, note });
}
