// Outgoing HTTP, for the connectors that speak it.
import type { IncomingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import type { Agent, Dispatcher } from 'undici';
import { type Binary, BinaryBuilder, IN_MEMORY_BYTES } from '../values/binary.ts';
import { onDemand } from '../values/on-demand.ts';
import type { TlsContext } from './settings/tls.ts';

const undici = onDemand<typeof import('undici')>('undici');

const TIMEOUT_CODES = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];
/** A proxy agent never forgets an origin, so after this many it is replaced. */
const ORIGINS_PER_PROXY_AGENT = 1000;

export interface ProxyAddress {
  readonly url: string;
  readonly authorization: string | undefined;
}

export interface HttpPoolSettings extends Pick<Agent.Options, 'connections' | 'keepAliveMaxTimeout'> {
  readonly tls?: TlsContext | undefined;
  readonly proxy: ProxyAddress | undefined;
  /** In milliseconds. Zero is the default. */
  readonly connectTimeout?: number;
  /** Whether plain HTTP goes to the proxy as it is. Otherwise it goes through a tunnel, as HTTPS always does. */
  readonly forwardsPlainHttp?: boolean;
  readonly maxResponseBytes: number;
}

export interface WireRequest {
  readonly method: string;
  readonly url: URL;
  /** Names and values in turn. `Content-Length` is added. */
  readonly headers: readonly string[];
  readonly body: Binary | undefined;
  /** How long the server may stay silent, in milliseconds. Zero is for ever. */
  readonly timeout: number;
  readonly closesConnection?: boolean;
}

export interface WireResponse {
  readonly status: number;
  readonly reason: string | undefined;
  readonly headers: IncomingHttpHeaders;
  readonly body: Binary;
}

/** Unlike a broken connection, it would happen again on another try. */
export class ResponseTooLarge extends Error {
  constructor(maxBytes: number) {
    super(`the response is larger than the limit of ${maxBytes / 2 ** 30} GiB`);
  }
}

/** Connections to any number of servers. It fails only if no whole response arrives, and follows no redirect. */
export class HttpPool {
  private readonly settings: HttpPoolSettings;
  private readonly proxiedOrigins = new Set<string>();
  private dispatcher: Dispatcher | undefined = undefined;

  constructor(settings: HttpPoolSettings) {
    this.settings = settings;
  }

  send({ method, url, headers, body, timeout, closesConnection }: WireRequest): Promise<WireResponse> {
    const { origin } = url;
    const allHeaders = body ? [...headers, 'Content-Length', String(body.length)] : [...headers];
    const options: Dispatcher.DispatchOptions = {
      origin,
      path: url.pathname + url.search,
      method,
      headers: this.settings.proxy ? byName(allHeaders) : allHeaders,
      body: body && (body.length > IN_MEMORY_BYTES ? Readable.from(body.chunks()) : body.bytes()),
      headersTimeout: timeout,
      bodyTimeout: timeout,
      reset: closesConnection || undefined,
    };
    const dispatcher = this.dispatcherFor(origin);
    return new Promise((resolve, reject) => {
      dispatcher.dispatch(options, new Collector(method, this.settings.maxResponseBytes, resolve, reject));
    });
  }

  async close(): Promise<void> {
    await this.dispatcher?.destroy();
  }

  private dispatcherFor(origin: string): Dispatcher {
    if (this.settings.proxy && this.proxiedOrigins.add(origin).size > ORIGINS_PER_PROXY_AGENT) {
      this.proxiedOrigins.clear();
      this.dispatcher?.close().catch(() => {});
      this.dispatcher = undefined;
    }
    this.dispatcher ??= this.newDispatcher();
    return this.dispatcher;
  }

  private newDispatcher(): Dispatcher {
    const { tls, proxy, connectTimeout, connections, keepAliveMaxTimeout } = this.settings;
    const pool = { connections, keepAliveMaxTimeout };
    const connect = { ...tls?.options(), timeout: connectTimeout || undefined };
    if (!proxy) return new (undici().Agent)({ ...pool, connect });
    const { url: uri, authorization: token } = proxy;
    const proxyTunnel = !this.settings.forwardsPlainHttp;
    return new (undici().ProxyAgent)({ ...pool, uri, token, requestTls: connect, proxyTunnel });
  }
}

/** Takes in a response with no stream in between, which would cost more than a short one does. */
class Collector implements Dispatcher.DispatchHandler {
  private readonly method: string;
  private readonly maxBytes: number;
  private readonly resolve: (response: WireResponse) => void;
  private readonly reject: (error: Error) => void;
  private readonly body = new BinaryBuilder();
  private status = 0;
  private reason: string | undefined = undefined;
  private headers: IncomingHttpHeaders = {};

  constructor(method: string, maxBytes: number, resolve: Collector['resolve'], reject: Collector['reject']) {
    this.method = method;
    this.maxBytes = maxBytes;
    this.resolve = resolve;
    this.reject = reject;
  }

  /** By this method, undici knows which of its two kinds of handler this is. */
  onRequestStart(): void {}

  onResponseStart(_: unknown, status: number, headers: IncomingHttpHeaders, reason?: string): void {
    this.status = status;
    this.reason = reason;
    this.headers = headers;
    if (this.method !== 'HEAD' && status !== 304) this.checkSize(Number(headers['content-length']));
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.checkSize(this.body.length + chunk.length);
    this.body.append(chunk);
  }

  onResponseEnd(): void {
    const { status, reason, headers } = this;
    this.resolve({ status, reason, headers, body: this.body.build() });
  }

  onResponseError(_: unknown, error: Error): void {
    this.reject(error);
  }

  private checkSize(bytes: number): void {
    if (bytes > this.maxBytes) throw new ResponseTooLarge(this.maxBytes);
  }
}

/** Given a list, a proxy agent would keep only the last of the headers that share a name. */
function byName(headers: readonly string[]): IncomingHttpHeaders {
  const grouped: Record<string, string | string[]> = Object.create(null);
  for (let index = 0; index < headers.length; index += 2) {
    const name = headers[index]!;
    const value = headers[index + 1]!;
    grouped[name] = name in grouped ? [grouped[name]!, value].flat() : value;
  }
  return grouped;
}

export function isTimeout(error: unknown): boolean {
  return TIMEOUT_CODES.includes((error as NodeJS.ErrnoException).code ?? '');
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function proxyAddress(host: string, port: number, username?: string, password = ''): ProxyAddress {
  return {
    url: `http://${host}:${port}`,
    authorization: username ? basicAuthorization(username, password) : undefined,
  };
}
