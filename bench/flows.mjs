// Whole flows, small and large, through `hinny run --once`, beside the same work by hand. Start-up is included.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { muleXml } from '../test/support/mule-xml.mjs';
import { startPostgres } from '../test/support/servers/postgres.mjs';
import { startSftp } from '../test/support/servers/sftp.mjs';
import { CLI, measureNode, report } from './measure.mjs';
import { FLOW_WORKLOADS } from './support/flow-workloads.mjs';

const BY_HAND = join(import.meta.dirname, 'support/flow-workloads.mjs');

function appXml(workload, setting) {
  const { host, port, username, identityFile, root } = setting.sftp;
  const flow = workload.flow(setting);
  const configs = {
    '<db:': `<db:config name="db"><db:generic-connection url="${setting.jdbcUrl}"/></db:config>`,
    '<sftp:': `<sftp:config name="sftp"><sftp:connection host="${host}" port="${port}" username="${username}" identityFile="${identityFile}" workingDir="${root}"/></sftp:config>`,
  };
  return muleXml(`${Object.keys(configs)
    .map((prefix) => (flow.includes(prefix) ? configs[prefix] : ''))
    .join('')}
    <flow name="main"><scheduler><scheduling-strategy><fixed-frequency/></scheduling-strategy></scheduler>${flow}</flow>
    ${workload.otherFlows?.(setting).join('\n') ?? ''}`);
}

async function measureWithResult(args, folder, runs) {
  const log = join(folder, 'output.log');
  const stdout = openSync(log, 'w');
  const before = () => rmSync(join(folder, 'state'), { recursive: true, force: true });
  const usage = await measureNode(args, { runs, stdout, before });
  closeSync(stdout);
  const output = readFileSync(log, 'utf8');
  return { ...usage, result: output.slice(output.lastIndexOf('result ')).split('\n')[0] };
}

export async function run({ folder, quick }) {
  const [database, sftp] = await Promise.all([startPostgres({ fsync: 'off' }), startSftp()]);
  const echo = createServer((request, response) =>
    request.pipe(response.setHeader('Content-Type', 'application/json')),
  );
  try {
    await once(echo.listen(0, '127.0.0.1'), 'listening');
    await database.query(`CREATE TABLE products AS SELECT n AS id, 'product ' || n AS name, n % 50 AS price FROM generate_series(0, 999) n;
      ALTER TABLE products ADD PRIMARY KEY (id); CREATE TABLE copies (id INT, name TEXT)`);
    for (const size of FLOW_WORKLOADS['a file over SFTP, in kB'].sizes)
      writeFileSync(join(sftp.root, `file-${size}.bin`), randomBytes(size * 1000));
    const project = join(folder, 'project');
    mkdirSync(project);

    for (const [name, workload] of Object.entries(FLOW_WORKLOADS)) {
      for (const size of workload.sizes) {
        const setting = {
          size,
          folder,
          project,
          sftp,
          url: database.url,
          jdbcUrl: database.jdbcUrl,
          httpPort: echo.address().port,
        };
        writeFileSync(join(project, 'app.xml'), appXml(workload, setting));
        const runs = quick ? 1 : 3;
        const hinny = await measureWithResult(
          [CLI, 'run', project, '--once', '--state', join(folder, 'state')],
          folder,
          runs,
        );
        const ceiling = await measureWithResult([BY_HAND, name, JSON.stringify(setting)], folder, runs);
        if (hinny.result !== ceiling.result)
          throw new Error(`${name}: "${hinny.result}" is not "${ceiling.result}"`);
        report(`${name}: ${size}`, {
          hinny: hinny.cpu,
          ceiling: ceiling.cpu,
          unit: 's CPU',
          target: 5,
          note: `${Math.round(hinny.rss)} MiB`,
        });
      }
    }
  } finally {
    echo.close();
    await Promise.all([database.stop(), sftp.stop()]);
  }
}
