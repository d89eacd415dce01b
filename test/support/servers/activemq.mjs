import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { makeCertificate, openssl } from './certificate.mjs';
import {
  findProgram,
  freePort,
  HOST,
  portIsOpen,
  runProgram,
  ServerProcess,
  scratchFolder,
} from './process.mjs';

const HOME = '/usr/share/activemq';
const SOURCES = ['Broker', 'Peer'].map((name) => join(import.meta.dirname, `../java/${name}.java`));
const JARS = ['/usr/share/java/slf4j-nop.jar', join(HOME, 'lib/*')];
const QUICK_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xshare:auto'];

/**
 * A throwaway ActiveMQ that asks for a login. With `tls` it also has a `tlsUrl`, whose `certificate` is for
 * 127.0.0.1. `optimised` gives Java its best compiler, for benchmarks. `restart('SIGKILL')` crashes it.
 */
export async function startActiveMq({ tls = false, optimised = false } = {}) {
  if (!existsSync(HOME)) throw new Error('ActiveMQ was not found: install activemq');
  const folder = scratchFolder('activemq');
  const [port, tlsPort] = [await freePort(), await freePort()];
  const [username, password] = ['hinny', 'broker-secret'];
  const [url, tlsUrl] = [`tcp://${HOST}:${port}`, `ssl://${HOST}:${tlsPort}`];
  const java = findProgram('java', 'default-jdk-headless');
  const classPath = [folder, ...JARS].join(delimiter);
  const options = [...(optimised ? [] : QUICK_START), '-Xmx768m', '-Dfile.encoding=UTF-8', '-cp', classPath];
  const quickCompiler = QUICK_START.map((option) => `-J${option}`);
  await runProgram(findProgram('javac', 'default-jdk-headless'), [
    ...quickCompiler,
    '-proc:none',
    '-cp',
    classPath,
    '-d',
    folder,
    ...SOURCES,
  ]);
  const keys = tls ? await makeKeys(folder) : undefined;
  const server = new ServerProcess({
    command: java,
    args: [
      ...options,
      ...(keys?.options ?? []),
      'Broker',
      folder,
      username,
      password,
      ...(tls ? [tlsUrl] : []),
      url,
    ],
    folder,
    stopSignal: 'SIGKILL',
    ready: () => portIsOpen(port),
  });
  await server.start();
  const peerArgs = (args, query = '') => [
    ...options,
    'Peer',
    url + query,
    username,
    password,
    ...args.map(String),
  ];
  return {
    url,
    tlsUrl,
    port,
    username,
    password,
    certificate: keys?.certificate,
    /** Runs a command of Peer.java, and resolves to the lines that it printed. */
    peer: async (args, query) =>
      (await runProgram(java, peerArgs(args, query), { maxBuffer: 1 << 24 })).stdout.split('\n').slice(0, -1),
    spawnPeer: (args) => spawn(java, peerArgs(args), { stdio: ['pipe', 'pipe', 'inherit'] }),
    signal: (name) => server.signal(name),
    ...server.controls(),
  };
}

async function makeKeys(folder) {
  const { key, certificate } = await makeCertificate(folder);
  const store = join(folder, 'keys.p12');
  await openssl('pkcs12 -export -passout pass:keys', '-inkey', key, '-in', certificate, '-out', store);
  return {
    certificate: readFileSync(certificate, 'utf8'),
    options: [`-Djavax.net.ssl.keyStore=${store}`, '-Djavax.net.ssl.keyStorePassword=keys'],
  };
}
