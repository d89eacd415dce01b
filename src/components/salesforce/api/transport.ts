import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { HttpPool, type HttpPoolSettings, isTimeout, ResponseTooLarge } from '../../../engine/http-pool.ts';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import { Binary, BinaryBuilder } from '../../../values/binary.ts';
import { connectionFailed, SalesforceErrors } from '../errors.ts';

/** Salesforce itself gives up on a call after ten minutes. */
const LONGEST_SILENCE_MS = 660_000;
const MAX_RESPONSE_BYTES = 4 * 2 ** 30;
/** Salesforce allows an org only 25 slow calls at once. */
const MAX_CONNECTIONS = 16;

export type TransportSettings = Pick<HttpPoolSettings, 'tls' | 'proxy' | 'connectTimeout'>;

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: Binary | string | undefined;
  /** In milliseconds. Zero is the default. */
  readonly timeout?: number | undefined;
}

export interface Response {
  readonly status: number;
  readonly body: Binary;
  /** Salesforce's clock, to the second. */
  readonly time: number | undefined;
}

/** The way to Salesforce's servers. It fails only if no response arrives. */
export class Transport {
  private readonly pool: HttpPool;

  constructor({ tls, proxy, connectTimeout }: TransportSettings, runtime: Runtime) {
    const limits = { connections: MAX_CONNECTIONS, maxResponseBytes: MAX_RESPONSE_BYTES };
    this.pool = new HttpPool({ tls, proxy, connectTimeout, ...limits });
    runtime.onStop(() => this.pool.close());
  }

  async send(url: URL, request: Request): Promise<Response> {
    const timeout = Math.ceil(request.timeout || LONGEST_SILENCE_MS);
    try {
      const { status, headers, body } = await this.pool.send({
        url,
        timeout,
        method: request.method,
        headers: Object.entries({ ...request.headers, 'accept-encoding': 'gzip' }).flat(),
        body: typeof request.body === 'string' ? Binary.of(Buffer.from(request.body)) : request.body,
      });
      const isPacked = headers['content-encoding'] === 'gzip' && body.length > 0;
      return {
        status,
        time: Date.parse(`${headers.date}`) || undefined,
        body: isPacked ? await unpacked(body) : body,
      };
    } catch (error) {
      throw failureOf(error, url, timeout);
    }
  }
}

async function unpacked(packed: Binary): Promise<Binary> {
  const body = new BinaryBuilder();
  await pipeline(packed.chunks(), createGunzip(), async (chunks) => {
    for await (const chunk of chunks) {
      if (body.length + chunk.length > MAX_RESPONSE_BYTES) throw new ResponseTooLarge(MAX_RESPONSE_BYTES);
      body.append(chunk);
    }
  });
  return body.build();
}

function failureOf(cause: unknown, { origin }: URL, timeout: number): MuleError {
  if (isTimeout(cause)) {
    const description = `Salesforce at ${origin} did not answer within ${timeout} ms`;
    return new MuleError(SalesforceErrors.TIMEOUT, description, { cause });
  }
  if (cause instanceof ResponseTooLarge) {
    return new MuleError(SalesforceErrors.INVALID_RESPONSE, `Salesforce answered, but ${cause.message}`, {
      cause,
    });
  }
  return connectionFailed(`Salesforce cannot be reached at ${origin}: ${messageOf(cause)}`, cause);
}
