import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from '../../engine/log.ts';
import { messageOf } from '../../engine/mule-error.ts';
import { Binary, BinaryBuilder } from '../../values/binary.ts';
import { refuseAndClose } from './refusals.ts';

const MAX_BODY_BYTES = 1 << 30;
const TOO_LARGE = `The body is larger than the limit of ${MAX_BODY_BYTES / 2 ** 30} GiB`;
const NO_BYTES = Binary.of(Buffer.alloc(0));
/** Silence is counted in rounds of one shared timer, which is cheaper than a timer for each request. */
const ROUNDS_OF_SILENCE = 4;

/** Receives the bodies of one server's requests, within the limits of size and time. */
export class BodyReader {
  private readonly silentRounds = new Map<ServerResponse, number>();
  private readonly timer: NodeJS.Timeout;
  private readonly readTimeout: number;
  private readonly log: Logger;

  constructor(readTimeout: number, log: Logger) {
    this.timer = setInterval(() => this.countRound(), readTimeout / ROUNDS_OF_SILENCE).unref();
    this.readTimeout = readTimeout;
    this.log = log;
  }

  /** `done` is not called for a request that is refused. */
  read(request: IncomingMessage, response: ServerResponse, done: (body: Binary) => void): void {
    const declared = Number(request.headers['content-length'] ?? 0);
    if (declared > MAX_BODY_BYTES) refuseAndClose(response, 413, TOO_LARGE);
    else if (declared === 0 && request.headers['transfer-encoding'] === undefined) done(NO_BYTES);
    else this.collect(request, response, declared, done);
  }

  close(): void {
    clearInterval(this.timer);
  }

  private collect(
    request: IncomingMessage,
    response: ServerResponse,
    declared: number,
    done: (body: Binary) => void,
  ): void {
    const body = new BinaryBuilder();
    let whole: Binary | undefined;
    this.silentRounds.set(response, 0);
    request.on('data', (chunk: Buffer) => {
      if (chunk.length === declared) whole = Binary.of(chunk);
      else if (!response.headersSent) this.append(body, chunk, response);
    });
    request.on('end', () => {
      this.silentRounds.delete(response);
      if (!response.headersSent) done(whole ?? body.build());
    });
  }

  private append(body: BinaryBuilder, chunk: Buffer, response: ServerResponse): void {
    this.silentRounds.set(response, 0);
    try {
      body.append(chunk);
      if (body.length > MAX_BODY_BYTES) refuseAndClose(response, 413, TOO_LARGE);
    } catch (error) {
      this.log.error(`A request's body could not be stored: ${messageOf(error)}`);
      refuseAndClose(response, 507);
    }
  }

  private countRound(): void {
    for (const [response, rounds] of this.silentRounds) {
      this.silentRounds.set(response, rounds + 1);
      if (rounds < ROUNDS_OF_SILENCE) continue;
      this.silentRounds.delete(response);
      refuseAndClose(
        response,
        408,
        `The body paused for longer than the readTimeout of ${this.readTimeout} ms`,
      );
    }
  }
}
