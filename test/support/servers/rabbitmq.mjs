import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import amqplib from 'amqplib';
import { makeCertificate } from './certificate.mjs';
import { findProgram, freePort, HOST, portIsOpen, ServerProcess, scratchFolder } from './process.mjs';

/** A throwaway RabbitMQ with the user guest, which also speaks TLS on `tlsPort`. `restart('SIGKILL')` crashes it. */
export async function startRabbitMq() {
  const folder = scratchFolder('rabbitmq');
  const [port, mapperPort, clusterPort] = [await freePort(), await freePort(), await freePort()];
  const tlsPort = await freePort();
  const { key, certificate } = await makeCertificate(folder);
  const settings = [
    `listeners.tcp.1 = ${HOST}:${port}`,
    `listeners.ssl.1 = ${HOST}:${tlsPort}`,
    `ssl_options.certfile = ${certificate}`,
    `ssl_options.keyfile = ${key}`,
  ];
  writeFileSync(join(folder, 'rabbitmq.conf'), `${settings.join('\n')}\n`);
  writeFileSync(join(folder, 'plugins'), '[].\n');
  const connect = async () => (await amqplib.connect(`amqp://${HOST}:${port}`)).on('error', () => {});
  const mapper = new ServerProcess({
    command: findProgram('epmd', 'rabbitmq-server'),
    args: ['-address', HOST, '-port', String(mapperPort)],
    ready: () => portIsOpen(mapperPort),
  });
  const env = {
    ...process.env,
    HOME: folder,
    ERL_EPMD_PORT: mapperPort,
    ERL_EPMD_ADDRESS: HOST,
    RABBITMQ_NODENAME: 'test@localhost',
    RABBITMQ_DIST_PORT: clusterPort,
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
      '-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false +sbwt none',
    RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
    RABBITMQ_MNESIA_BASE: join(folder, 'data'),
    RABBITMQ_LOG_BASE: folder,
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
    // The start script then becomes the server, and so signals reach it.
    RUNNING_UNDER_SYSTEMD: 'true',
  };
  const server = new ServerProcess({
    command: findProgram('rabbitmq-server', 'rabbitmq-server', ['/usr/lib/rabbitmq/bin']),
    args: [],
    options: { env },
    folder,
    stopSignal: 'SIGKILL',
    ready: async () => (await connect()).close(),
  });
  await mapper.start();
  await server.start();

  /** Does some work on a channel of its own. */
  async function withChannel(work) {
    const connection = await connect();
    try {
      return await work(await connection.createConfirmChannel());
    } finally {
      await connection.close();
    }
  }
  return {
    host: HOST,
    port,
    tlsPort,
    certificate: readFileSync(certificate, 'utf8'),
    withChannel,
    ...server.controls(),
    stop: () => server.stop().finally(() => mapper.stop()),
  };
}
