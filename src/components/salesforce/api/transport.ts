import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import type { TlsContext } from '../../../engine/settings/tls.ts';
import { Binary, IN_MEMORY_BYTES } from '../../../values/binary.ts';
import { onDemand } from '../../../values/on-demand.ts';
import { connectionFailed, SalesforceErrors } from '../errors.ts';

const undici = onDemand<typeof import('undici')>('undici');

/** Salesforce itself gives up on a call after ten minutes. */
const LONGEST_SILENCE_MS = 660_000;
const MAX_RESPONSE_BYTES = 4 * 2 ** 30;
/** Salesforce allows an org only 25 slow calls at once. */
const MAX_CONNECTIONS = 16;
const TIMEOUT_CODES = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];

export interface ProxySettings {
  readonly host: string;
  readonly port: number;
  readonly username: string | undefined;
  readonly password: string | undefined;
}

/** Times are in milliseconds, and 0 means the default. */
export interface TransportSettings {
  readonly tls?: TlsContext | undefined;
  readonly proxy: ProxySettings | undefined;
  readonly connectTimeout: number;
}

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: Binary | string | undefined;
  readonly timeout?: number | undefined;
}

export interface Response {
  readonly status: number;
  readonly body: Binary;
  /** Salesforce's clock, to the second. */
  readonly time: number | undefined;
}

/** A pool of connections. It fails only if no response arrives, and follows no redirect. */
export class Transport {
  private readonly settings: TransportSettings;
  private dispatcher: Dispatcher | undefined = undefined;

  constructor(settings: TransportSettings, runtime: Runtime) {
    this.settings = settings;
    runtime.onStop(() => this.dispatcher?.destroy());
  }

  async send(url: URL, { method, headers = {}, body, timeout }: Request): Promise<Response> {
    this.dispatcher ??= this.newDispatcher();
    const silence = Math.ceil(timeout || LONGEST_SILENCE_MS);
    try {
      const response = await this.dispatcher.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers: {
          ...headers,
          'accept-encoding': 'gzip',
          ...(body instanceof Binary && { 'content-length': `${body.length}` }),
        },
        body: body instanceof Binary ? sendable(body) : body,
        headersTimeout: silence,
        bodyTimeout: silence,
      });
      const time = Date.parse(`${response.headers.date}`) || undefined;
      return { status: response.statusCode, time, body: await Binary.from(decoded(response)) };
    } catch (cause) {
      if (!TIMEOUT_CODES.includes((cause as NodeJS.ErrnoException).code ?? '')) {
        throw connectionFailed(`Salesforce cannot be reached at ${url.origin}: ${messageOf(cause)}`, cause);
      }
      const description = `Salesforce at ${url.origin} did not answer within ${silence} ms`;
      throw new MuleError(SalesforceErrors.TIMEOUT, description, { cause });
    }
  }

  private newDispatcher(): Dispatcher {
    const { tls, proxy, connectTimeout } = this.settings;
    const pool = { connections: MAX_CONNECTIONS, maxResponseSize: MAX_RESPONSE_BYTES };
    const connect = { ...tls?.options(), ...(connectTimeout > 0 && { timeout: connectTimeout }) };
    if (!proxy) return new (undici().Agent)({ ...pool, connect });
    const { host, port, username, password = '' } = proxy;
    const token = username ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` : undefined;
    return new (undici().ProxyAgent)({ ...pool, uri: `http://${host}:${port}`, token, requestTls: connect });
  }
}

function decoded({ headers, body }: Dispatcher.ResponseData): Readable {
  // A failure of either stream reaches whoever reads the last.
  return headers['content-encoding'] === 'gzip' ? pipeline(body, createGunzip(), () => {}) : body;
}

function sendable(body: Binary): Readable | Buffer {
  return body.length > IN_MEMORY_BYTES ? Readable.from(body.chunks()) : body.bytes();
}
