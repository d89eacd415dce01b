import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers';
import { TLSSocket } from 'node:tls';
import { type Client, FTPError } from 'basic-ftp';

const WAIT_FOR_REASON_MS = 2000;
const REFUSAL = /^([45]\d\d) .*/m;

/**
 * A server that refuses a transfer resets the data connection, and says why on the control connection.
 * The reset often arrives first, and the driver would take it for a failed link. This waits for the reason.
 */
export class DataConnections {
  private readonly client: Client;
  private handshake: Promise<unknown> | undefined = undefined;

  constructor(client: Client) {
    this.client = client;
    let prepare = client.prepareTransfer;
    const prepareAndAdopt: Client['prepareTransfer'] = async (ftp) => {
      const response = await prepare(ftp);
      // The driver replaces this function once it knows which kind of passive mode works.
      if (client.prepareTransfer !== prepareAndAdopt) prepare = client.prepareTransfer;
      client.prepareTransfer = prepareAndAdopt;
      this.adopt();
      return response;
    };
    client.prepareTransfer = prepareAndAdopt;
  }

  async transfer<T>(work: () => Promise<T>): Promise<T> {
    const control = this.client.ftp.socket;
    let refusal: FTPError | undefined;
    let wake: (() => void) | undefined;
    const listen = (reply: string): void => {
      const [message, code] = REFUSAL.exec(reply) ?? [];
      refusal = message ? new FTPError({ code: Number(code), message }) : undefined;
      if (refusal) wake?.();
    };
    control.on('data', listen);
    try {
      return await work();
    } catch (error) {
      if (error instanceof FTPError) throw error;
      if (!refusal && !this.client.closed) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, WAIT_FOR_REASON_MS).unref();
        });
      }
      this.client.close();
      throw refusal ?? error;
    } finally {
      control.off('data', listen);
    }
  }

  /** An empty upload must not end before TLS has been set up, or the server takes it for a broken one. */
  streamOf(chunks: Iterable<Buffer>): Readable {
    return Readable.from(this.afterHandshake(chunks), { objectMode: false });
  }

  private async *afterHandshake(chunks: Iterable<Buffer>): AsyncGenerator<Buffer> {
    await this.handshake;
    yield* chunks;
  }

  private adopt(): void {
    const { ftp } = this.client;
    const socket = ftp.dataSocket!;
    this.handshake =
      socket instanceof TLSSocket ? new Promise((done) => socket.once('secureConnect', done)) : undefined;
    const giveUp = (error: Error): void => {
      if (ftp.dataSocket === socket) ftp.closeWithError(error);
    };
    socket
      .removeAllListeners('error')
      .on('error', (error) => setTimeout(() => giveUp(error), WAIT_FOR_REASON_MS).unref());
    // The driver's own listener was added last.
    socket.off('close', socket.rawListeners('close').at(-1) as () => void);
  }
}
