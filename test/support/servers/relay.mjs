import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { HOST } from './process.mjs';

/** A TCP relay to a local port. `cut()` makes it swallow everything, as a broken network does, until `mend()`. */
export async function startRelay(targetPort) {
  const sockets = new Set();
  let isCut = false;
  function forward(from, to) {
    sockets.add(from);
    from.on('data', (data) => isCut || to.write(data));
    from.on('error', () => {}).on('close', () => isCut || (sockets.delete(from) && to.end()));
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: targetPort, host: HOST, noDelay: true });
    forward(near, far);
    forward(far, near);
  }).listen(0, HOST);
  await once(server, 'listening');

  /** The connections that were cut have lost data, so they are reset. */
  function mend() {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
    isCut = false;
  }
  return {
    port: server.address().port,
    cut() {
      isCut = true;
    },
    mend,
    stop() {
      mend();
      server.close();
    },
  };
}
