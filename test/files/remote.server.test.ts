// Logins, host keys and faults, on real OpenSSH and ProFTPD.
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hinny } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startFtp } from '../support/servers/ftp.mjs';
import { runProgram } from '../support/servers/process.mjs';
import { startSftp } from '../support/servers/sftp.mjs';
import { poll, restart, watching } from './listener-contract.ts';
import { errorsIn, ftpSite, ftpsSite, sftpSite, trusting } from './site.ts';

const MIB = 1 << 20;
const WRITE = '<flow name="main"><x:write path="a.bin"/></flow>';

async function started(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

/** Stands in front of a server, and can cut or stall its connections after so many more bytes. */
async function relayTo(server) {
  const relay = { ...server, budget: Number.POSITIVE_INFINITY, stalls: false, connections: 0 };
  const sockets = [];
  const listener = createServer((near) => {
    const far = connect(server.port, server.host);
    relay.connections++;
    sockets.push(near, far);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from
        .setNoDelay(true)
        .on('error', () => {})
        .on('close', () => to.destroy());
      from.on('data', (bytes) => {
        relay.budget -= bytes.length;
        if (relay.budget > 0) to.write(bytes);
        else if (!relay.stalls) from.destroy();
      });
    }
  }).listen(0, server.host);
  await once(listener, 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    listener.close();
  });
  return Object.assign(relay, { port: listener.address().port });
}

describe.each([
  ['SFTP', (limit) => startSftp({ maxFileBytes: limit }), sftpSite],
  ['FTP', (limit) => startFtp({ directives: limit ? [`MaxStoreFileSize ${limit} B`] : [] }), ftpSite],
])('%s', (_, start, siteOn) => {
  test('a stopped server gives one error, and polling resumes when it is back', async () => {
    const server = await started(start());
    const site = siteOn(server);
    site.put({ 'in/a': '1' });
    const running = await site.start(watching('timeBetweenSizeCheck="0" autoDelete="true"'));
    expect(await poll(running)).toEqual(['a=1']);
    await server.halt();
    site.put({ 'in/b': '2' });
    await poll(running);
    await poll(running);
    expect(errorsIn(running.entries)).toEqual([expect.stringMatching(/CONNECTIVITY.*Cannot connect to/)]);
    await server.start();
    await poll(running);
    await vi.waitFor(() => expect(site.files()).toEqual({}), 10_000);
    expect(running.logs.filter((line) => line.startsWith('got '))).toEqual(['got a=1', 'got b=2']);
  });

  test('a restart between two operations goes unnoticed', async () => {
    const server = await started(start());
    const site = siteOn(server);
    const { app } = await site.start(WRITE);
    await app.trigger('main', { payload: 'one' });
    await server.halt();
    await server.start();
    await app.trigger('main', { payload: 'two' });
    expect(site.files()).toEqual({ 'a.bin': 'two' });
  });

  test('a full disk keeps the old file, leaves no litter, and heals', async () => {
    const site = siteOn(await started(start(MIB)));
    site.put({ 'a.bin': 'old' });
    const { app } = await site.start(WRITE);
    const error = await app.trigger('main', { payload: Buffer.alloc(20 * MIB) }).catch((thrown) => thrown);
    expect(`${error.type} ${error.message}`).toMatch(/CONNECTIVITY .*a\.bin: .*(full|too large)/i);
    expect(site.files()).toEqual({ 'a.bin': 'old' });
    await app.trigger('main', { payload: 'new' });
    expect(site.files()).toEqual({ 'a.bin': 'new' });
  });

  test('a server that falls silent is given up on', async () => {
    const relay = await relayTo(await started(start()));
    const site = siteOn(relay);
    site.connection = site.connection.replace('host=', 'responseTimeout="2" connectionTimeout="2" host=');
    const { app } = await site.start(WRITE);
    await app.trigger('main', { payload: 'one' });
    Object.assign(relay, { budget: 0, stalls: true });
    await expect(app.trigger('main', { payload: 'two' })).rejects.toMatchObject({ isConnectivity: true });
    relay.budget = Number.POSITIVE_INFINITY;
    await app.trigger('main', { payload: 'three' });
    expect(site.files()).toEqual({ 'a.bin': 'three' });
  });

  test('connections are shared, up to the size of the pool', async () => {
    const relay = await relayTo(await started(start()));
    const site = siteOn(relay);
    site.connection = site.connection.replace(
      /\/>$|><\/sftp:connection>/,
      `><pooling-profile maxActive="2"/></${site.prefix}:connection>`,
    );
    const { app } = await site.start('<flow name="main"><x:write path="#[payload]"/></flow>');
    await Promise.all(Array.from({ length: 30 }, (_, n) => app.trigger('main', { payload: `f${n}` })));
    expect(Object.keys(site.files())).toHaveLength(30);
    expect(relay.connections).toBeLessThanOrEqual(2);
  });

  test("a remote file's name cannot lead outside the folder that a flow writes it to", async () => {
    const site = siteOn(await started(start()));
    const local = scratchFolder({ 'out/.keep': '' });
    site.put({ 'in/..\\escaped': '1', 'in/plain': '2' });
    const copy = `<file:write path="#['${local}/out/' ++ attributes.fileName]"/>`;
    const running = await site.start(watching('timeBetweenSizeCheck="0"', copy));
    expect(await poll(running)).toEqual(['plain=2']);
    expect(errorsIn(running.entries)).toEqual([expect.stringContaining('not a safe file name')]);
  });

  test('version 2 of the connector lists paths instead of contents', async () => {
    const site = siteOn(await started(start()));
    site.put({ 'a.txt': 'content' });
    const pom = `<project><properties><v>2.0.1</v></properties><dependencies><dependency>
      <artifactId>mule-${site.prefix}-connector</artifactId><version>\${v}</version></dependency></dependencies></project>`;
    const { payload } = await site.run('<x:list directoryPath="."/>', {}, { files: { 'pom.xml': pom } });
    expect(payload[0].payload).toMatch(/\/a\.txt$/);
  });
});

describe('SFTP', () => {
  test('a connection that drops during an upload leaves the old file, and a reconnect finishes the job', async () => {
    const relay = await relayTo(await started(startSftp()));
    const site = sftpSite(
      relay,
      undefined,
      '<reconnection><reconnect frequency="100" count="50"/></reconnection>',
    );
    site.put({ 'a.bin': 'old' });
    const { app, logs } = await site.start(WRITE);
    const payload = randomBytes(6 * MIB);
    relay.budget = 2 * MIB;
    const writing = app.trigger('main', { payload });
    await vi.waitFor(() => expect(logs.join()).toContain('Trying again'), 20_000);
    expect(site.text('a.bin')).toBe('old');
    relay.budget = Number.POSITIVE_INFINITY;
    await writing;
    expect(readFileSync(site.path('a.bin')).equals(payload)).toBe(true);
    expect(Object.keys(site.files())).toEqual(['a.bin']);
  });

  test('a failed append is taken back', async () => {
    const site = sftpSite(await started(startSftp({ maxFileBytes: MIB })));
    site.put({ 'a.txt': 'line\n' });
    expect(
      await site.failure('<x:write path="a.txt" mode="APPEND"/>', { payload: 'x'.repeat(2 * MIB) }),
    ).toBe('CONNECTIVITY');
    expect(site.files()).toEqual({ 'a.txt': 'line\n' });
  });

  test('the first host key is remembered, and a changed one refused until it is removed', async () => {
    const server = await started(startSftp());
    const running = await sftpSite(server).start(WRITE);
    await running.app.trigger('main', { payload: 'x' });
    await server.changeHostKeys();
    const { app, folder } = await restart(running);
    await expect(app.trigger('main', { payload: 'x' })).rejects.toThrow(
      /host key has changed from ssh-ed25519 SHA256:/,
    );
    expect((await hinny(['store', 'remove', folder, `${server.host}:${server.port}`])).status).toBe(0);
    await app.trigger('main', { payload: 'x' });
  });

  test('a known hosts file decides, whichever kind of key it holds', async () => {
    const server = await started(startSftp());
    const name = `[${server.host}]:${server.port}`;
    const salt = randomBytes(20);
    const hashed = `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
    function failureWith(lines) {
      const file = join(scratchFolder({ known: lines }), 'known');
      const site = sftpSite(server, `identityFile="${server.identityFile}" knownHostsFile="${file}"`);
      return site.failure('<x:write path="a"/>', { payload: 'x' });
    }
    const [ecdsa, ed25519] = [server.hostKey('ecdsa'), server.hostKey('ed25519')];
    expect(await failureWith(`\uFEFF# comment\r\n\r\nother,${name} ${ecdsa}\r\n`)).toBeUndefined();
    expect(await failureWith(`${hashed} ${ed25519}`)).toBeUndefined();
    expect(await failureWith(`other ${ed25519}`)).toBe('CONNECTIVITY');
    expect(await failureWith(`${name} ${ed25519}\n@revoked * ${ed25519}`)).toBe('CONNECTIVITY');
    expect(await failureWith(`${name} ${readFileSync(`${server.identityFile}.pub`)}`)).toBe('CONNECTIVITY');
  });

  test('a key needs its passphrase, which no error shows', async () => {
    const server = await started(startSftp());
    const key = join(scratchFolder(), 'key');
    copyFileSync(server.identityFile, key);
    await runProgram('ssh-keygen', ['-q', '-p', '-a', '1', '-P', '', '-N', 'open sesame', '-f', key]);
    const write = (passphrase) =>
      sftpSite(server, `identityFile="${key}" passphrase="${passphrase}"`).run('<x:write path="a"/>', {
        payload: 'x',
      });
    await write('open sesame');
    await expect(write('guess-word')).rejects.toMatchObject({
      type: { identifier: 'INVALID_CREDENTIALS' },
      message: expect.not.stringContaining('guess-word'),
    });
  });

  test('sshConfigOverride decides the algorithms', async () => {
    const server = await started(startSftp());
    const file = join(scratchFolder(), 'ssh_config');
    const site = sftpSite(server, `identityFile="${server.identityFile}" sshConfigOverride="${file}"`);
    const write = () => site.run('<x:write path="a"/>', { payload: 'x' });
    writeFileSync(file, '# only these\nKexAlgorithms unheard-of,ecdh-sha2-nistp256\nCiphers aes256-ctr\n');
    await write();
    writeFileSync(file, 'KexAlgorithms diffie-hellman-group14-sha1');
    await expect(write()).rejects.toThrow(/no matching key exchange/);
  });
});

describe('FTP', () => {
  test('a wrong password is INVALID_CREDENTIALS, and can stop the app from starting', async () => {
    const server = await started(startFtp());
    const site = ftpSite({ ...server, password: 'wrong-word' });
    expect(await site.failure('<x:read path="a"/>')).toBe('INVALID_CREDENTIALS');
    site.connection = site.connection.replace(
      '/>',
      '><reconnection failsDeployment="true"/></ftp:connection>',
    );
    await expect(site.start(WRITE)).rejects.toThrow(/Login incorrect/);
  });

  test('a server that allows one login is used through that one', async () => {
    const site = ftpSite(await started(startFtp({ directives: ['MaxClientsPerUser 1'] })));
    const { app } = await site.start('<flow name="main"><x:write path="#[payload]"/></flow>');
    await Promise.all(Array.from({ length: 20 }, (_, n) => app.trigger('main', { payload: `f${n}` })));
    expect(Object.keys(site.files())).toHaveLength(20);
  });

  test('an account that cannot rename still gets its files, and no litter', async () => {
    const site = ftpSite(
      await started(startFtp({ directives: ['<Limit RNFR RNTO>', 'DenyAll', '</Limit>'] })),
    );
    await site.run('<x:write path="a"/><x:write path="b" mode="CREATE_NEW"/>', { payload: 'x' });
    expect(site.files()).toEqual({ a: 'x', b: 'x' });
  });

  test('a long listing is read to its end', async () => {
    const site = ftpSite(await started(startFtp()));
    const names = Array.from({ length: 1500 }, (_, n) => `${'order-'.repeat(20)}${1000 + n}.csv`);
    site.put(Object.fromEntries(names.map((name) => [name, ''])));
    const list = `<x:list directoryPath="."><x:matcher filenamePattern="*00.csv"/></x:list>
      <set-payload value="#[payload.attributes.fileName joinBy ' ']"/>`;
    expect((await site.run(list)).text).toBe(names.filter((name) => name.endsWith('00.csv')).join(' '));
  });

  test('a line break in a path does not become a command', async () => {
    const site = ftpSite(await started(startFtp()));
    site.put({ a: 'kept' });
    expect(await site.failure('<x:read path="#[payload]"/>', { payload: 'b\r\nDELE a' })).toBe(
      'ILLEGAL_PATH',
    );
    expect(site.files()).toEqual({ a: 'kept' });
  });

  test('ASCII mode converts line ends', async () => {
    const site = ftpSite(await started(startFtp()), 'transferMode="ASCII"');
    const { text } = await site.run('<x:write path="a.txt"/><x:read path="a.txt"/>', { payload: 'a\r\nb\n' });
    expect([site.text('a.txt'), text]).toEqual(['a\nb\n', 'a\nb\n']);
  });

  test('the server may differ from one message to the next', async () => {
    const servers = [await started(startFtp()), await started(startFtp())];
    const site = ftpSite({ ...servers[0], port: '#[vars.port]' });
    site.connection = site.connection.replace(/workingDir="[^"]*"/, '');
    const { app } = await site.start(WRITE);
    for (const { port } of servers) await app.trigger('main', { payload: `${port}`, vars: { port } });
    for (const { port, root } of servers) expect(readFileSync(join(root, 'a.bin'), 'utf8')).toBe(`${port}`);
  });

  test('implicit TLS works, and a certificate that is not trusted is refused', async () => {
    const server = await started(startFtp({ tls: 'implicit' }));
    const mode = '<ftps:ftps-mode><ftps:ftps-implicit-mode/></ftps:ftps-mode>';
    const roundTrip = (site) => site.run('<x:write path="a.txt"/><x:read path="a.txt"/>', { payload: 'x' });
    expect((await roundTrip(ftpsSite(server, trusting(server) + mode))).text).toBe('x');
    await expect(roundTrip(ftpsSite(server, mode))).rejects.toThrow(/self.signed certificate/);
  });
});
