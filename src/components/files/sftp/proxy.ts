import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import type { ProxySettings, SftpLogin } from './login.ts';

/** A socket to the server, through the proxy. */
export async function throughProxy(proxy: ProxySettings, login: SftpLogin): Promise<Socket> {
  const { host, port, username, password } = proxy;
  const timeout = login.connectionTimeout || undefined;
  if (proxy.protocol !== 'HTTP') {
    const { SocksClient } = await import('socks');
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      proxy: { host, port, type: proxy.protocol === 'SOCKS4' ? 4 : 5, userId: username, password },
      destination: { host: login.host, port: login.port },
      timeout,
    }).catch((error: Error) => {
      throw new Error(`the proxy ${host}:${port} failed: ${error.message}`);
    });
    return socket;
  }

  const path = `${login.host}:${login.port}`;
  const credentials = Buffer.from(`${username}:${password ?? ''}`).toString('base64');
  const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${credentials}` }) };
  const tunnel = request({ host, port, method: 'CONNECT', path, headers, timeout, agent: false }).end();
  tunnel.on('timeout', () => tunnel.destroy(new Error(`the proxy ${host}:${port} did not answer`)));
  const [response, socket, head] = (await once(tunnel, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy ${host}:${port} answered ${response.statusCode} ${response.statusMessage}`);
  }
  socket.setTimeout(0).unshift(head);
  return socket;
}
