import { basename } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadTestApp } from '../support/app.ts';
import { startFtp } from '../support/servers/ftp.mjs';
import { startSftp } from '../support/servers/sftp.mjs';
import { ftpSite, localSite, sftpSite } from './site.ts';

const NAME = '#[message.inboundProperties.originalFilename]';

async function runOnce(body: string) {
  const { app } = await loadTestApp(body, { mule: 3 });
  await app.runOnce();
}

test('SFTP endpoints archive, delete, keep a failed file, and number duplicates', async () => {
  const server = await startSftp();
  onTestFinished(() => server.stop());
  const [site, archive] = [sftpSite(server), localSite()];
  site.put({ 'in/a.csv': 'new', 'in/b.csv': 'clash', 'out/a.csv': 'old', 'strict/b.csv': 'old' });
  const at = (folder) =>
    `host="${server.host}" port="${server.port}" user="${server.username}" path="/~/${basename(site.folder)}/${folder}"`;
  await runOnce(
    `<sftp:connector name="c" identityFile="${server.identityFile}" outputPattern="${NAME}" sizeCheckWaitTime="10"/>
    <flow name="copy">
      <sftp:inbound-endpoint ${at('in')} archiveDir="${archive.folder}"/>
      <sftp:outbound-endpoint ${at('strict')} exchange-pattern="request-response"/>
      <sftp:outbound-endpoint ${at('out')} duplicateHandling="addSeqNo" tempDir="uploading"/>
    </flow>`,
  );
  expect(site.files()).toEqual({
    'in/b.csv': 'clash',
    'out/a.csv': 'old',
    'out/a_1.csv': 'new',
    'strict/a.csv': 'new',
    'strict/b.csv': 'old',
  });
  expect(archive.files()).toEqual({ 'a.csv': 'new', 'b.csv': 'clash' });
});

test('FTP endpoints filter, move and write, by attributes or by address', async () => {
  const server = await startFtp();
  onTestFinished(() => server.stop());
  const site = ftpSite(server);
  site.put({ 'in/a.csv': 'a', 'in/b.txt': 'b' });
  const { host, port, username, password } = server;
  const base = `/~/${basename(site.folder)}`;
  await runOnce(
    `<ftp:connector name="c" pollingFrequency="1000" moveToDirectory="${base}/done" moveToPattern="${NAME}.bak"/>
    <flow name="copy">
      <ftp:inbound-endpoint host="${host}" port="${port}" user="${username}" password="${password}" path="${base}/in">
        <file:filename-wildcard-filter pattern="*.csv"/>
      </ftp:inbound-endpoint>
      <ftp:outbound-endpoint address="ftp://${username}:${password}@${host}:${port}${base}/out" outputPattern="${NAME}"/>
    </flow>`,
  );
  expect(site.files()).toEqual({ 'in/b.txt': 'b', 'done/a.csv.bak': 'a', 'out/a.csv': 'a' });
});
