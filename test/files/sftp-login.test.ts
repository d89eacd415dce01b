// Passwords and proxies, which a throwaway OpenSSH cannot offer: the driver's own server stands in.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test } from 'vitest';
import { runProcessors } from '../support/app.ts';

const HOST = '127.0.0.1';
const FILE = { mode: 0o100644, size: 0, uid: 0, gid: 0, atime: 0, mtime: 0 };
const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });

async function listening(server) {
  await once(server.listen(0, HOST), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A server that takes the password `right-word` by one method, and whose every folder holds these empty files. */
function fakeServer(method: string, names = ['a.txt']) {
  const hostKeys = [privateKey.export({ type: 'sec1', format: 'pem' })];
  const server = new ssh2.Server({ hostKeys }, (client) => {
    client.on('error', () => {});
    client.on('authentication', (attempt) => {
      const judge = (password) => (password === 'right-word' ? attempt.accept() : attempt.reject([method]));
      if (attempt.method !== method) attempt.reject([method]);
      else if (method === 'password') judge(attempt.password);
      else attempt.prompt('Password:', ([answer]) => judge(answer));
    });
    client.on('session', (accept) => accept().on('sftp', (start) => serve(start(), names)));
  });
  return listening(server);
}

function serve(sftp, names: string[]) {
  const { OK, EOF } = ssh2.utils.sftp.STATUS_CODE;
  const batches = [names.map((filename) => ({ filename, longname: filename, attrs: FILE }))];
  sftp.on('REALPATH', (id) => sftp.name(id, [{ filename: '/' }]));
  sftp.on('LSTAT', (id) => sftp.attrs(id, { ...FILE, mode: 0o40755 }));
  for (const opening of ['OPEN', 'OPENDIR']) sftp.on(opening, (id) => sftp.handle(id, Buffer.from('h')));
  sftp.on('READDIR', (id) => (batches.length > 0 ? sftp.name(id, batches.pop()) : sftp.status(id, EOF)));
  sftp.on('READ', (id) => sftp.status(id, EOF));
  sftp.on('CLOSE', (id) => sftp.status(id, OK));
}

async function listed(port: number, password = 'right-word', children = '') {
  const globals = `<sftp:config name="c">
    <sftp:connection host="${HOST}" port="${port}" username="u" password="${password}">${children}</sftp:connection>
  </sftp:config>`;
  const list =
    '<sftp:list config-ref="c" directoryPath="in"/><set-payload value="#[payload.attributes.path]"/>';
  return (await runProcessors(list, {}, { globals })).payload;
}

function relay(near, port: number) {
  const far = connect(port, HOST).on('error', () => near.destroy());
  near
    .on('error', () => far.destroy())
    .pipe(far)
    .pipe(near);
}

test.each(['password', 'keyboard-interactive'])('logs in by %s', async (method) => {
  const port = await fakeServer(method);
  expect(await listed(port)).toEqual(['/in/a.txt']);
  await expect(listed(port, 'wrong-word')).rejects.toMatchObject({
    type: { identifier: 'INVALID_CREDENTIALS' },
  });
});

test('sends no password when only keys are preferred', async () => {
  const onlyKeys = `<sftp:preferred-authentication-methods>
    <sftp:preferred-authentication-method value="PUBLIC_KEY"/>
  </sftp:preferred-authentication-methods>`;
  await expect(listed(await fakeServer('password'), 'right-word', onlyKeys)).rejects.toThrow(
    'did not accept',
  );
});

test('leaves out names that would lead outside the folder', async () => {
  const port = await fakeServer('password', ['../up', '/root', '..\\up', '', '..', 'fine']);
  expect(await listed(port)).toEqual(['/in/fine']);
});

test('goes through an HTTP proxy', async () => {
  const port = await fakeServer('password');
  const proxy = createHttpServer().on('connect', ({ url, headers }, socket) => {
    if (url !== `${HOST}:${port}` || headers['proxy-authorization'] !== `Basic ${btoa('p:proxy-word')}`) {
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      return;
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(socket, port);
  });
  const proxyPort = await listening(proxy);
  const config = (password) =>
    `<sftp:sftp-proxy-config protocol="HTTP" host="${HOST}" port="${proxyPort}" username="p" password="${password}"/>`;
  expect(await listed(port, 'right-word', config('proxy-word'))).toEqual(['/in/a.txt']);
  await expect(listed(port, 'right-word', config('other-word'))).rejects.toThrow('answered 407');
});

test('goes through a SOCKS proxy', async () => {
  const port = await fakeServer('password');
  const asked = [];
  const proxy = createServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.of(5, 0));
    const [request] = await once(socket, 'data');
    asked.push(request.readUInt16BE(request.length - 2));
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    relay(socket, port);
  });
  const config = `<sftp:sftp-proxy-config protocol="SOCKS5" host="${HOST}" port="${await listening(proxy)}"/>`;
  expect(await listed(port, 'right-word', config)).toEqual(['/in/a.txt']);
  expect(new Set(asked)).toEqual(new Set([port]));
});
