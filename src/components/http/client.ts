import { STATUS_CODES } from 'node:http';
import { Readable } from 'node:stream';
import type { CookieJar } from 'tough-cookie';
import type { Dispatcher } from 'undici';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import { Binary, IN_MEMORY_BYTES } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { OutgoingBody } from './body.ts';
import { HttpErrors } from './errors.ts';
import { findHeader, type Pairs, wireHeaders } from './pairs.ts';

const undici = onDemand<typeof import('undici')>('undici');
const toughCookie = onDemand<typeof import('tough-cookie')>('tough-cookie');

const MAX_REDIRECTS = 5;
const MAX_RESPONSE_BYTES = 16 * 2 ** 30;
const TIMEOUT_CODES = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];
/** The headers that go on to another origin after a redirect. Any other may hold a credential. */
const PORTABLE_HEADER = /^(accept.*|content-type|range|user-agent|x-correlation-id)$/i;

export interface HttpProxy {
  readonly url: string;
  readonly authorization: string | undefined;
  bypasses(host: string): boolean;
}

export interface ClientSettings {
  readonly tls?: TlsContext | undefined;
  readonly proxy?: HttpProxy | undefined;
  readonly maxConnections?: number;
  readonly connectionIdleTimeout?: number;
  readonly usePersistentConnections?: boolean;
  readonly enableCookies?: boolean;
}

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Pairs;
  readonly body: OutgoingBody | undefined;
  /** How long the server may stay silent, in milliseconds. */
  readonly timeout: number;
  readonly followRedirects: boolean;
}

export interface HttpResponse {
  readonly status: number;
  readonly reason: string;
  readonly headers: Pairs;
  readonly body: Binary;
}

/** A pool of connections. It fails only if no response arrives: what a status means is for the caller. */
export class HttpClient {
  private readonly settings: ClientSettings;
  private readonly dispatchers = new Map<HttpProxy | undefined, Dispatcher>();
  private cookies: CookieJar | undefined = undefined;

  constructor(settings: ClientSettings, runtime: Runtime) {
    this.settings = settings;
    runtime.onStop(async () => {
      await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
    });
  }

  async send(first: HttpRequest): Promise<HttpResponse> {
    let request = first;
    for (let redirects = 0; ; redirects++) {
      const response = await this.exchange(request);
      const next = request.followRedirects ? redirected(request, response) : undefined;
      if (!next) return response;
      if (redirects === MAX_REDIRECTS) {
        throw new MuleError(
          HttpErrors.PARSING,
          `${describe(first)} failed: more than ${MAX_REDIRECTS} redirects.`,
        );
      }
      request = next;
    }
  }

  private async exchange(request: HttpRequest): Promise<HttpResponse> {
    const { method, url, body, timeout } = request;
    const options: Dispatcher.RequestOptions = {
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: this.headersOf(request),
      body:
        body &&
        (body.bytes.length > IN_MEMORY_BYTES ? Readable.from(body.bytes.chunks()) : body.bytes.bytes()),
      headersTimeout: Math.max(timeout, 0),
      bodyTimeout: Math.max(timeout, 0),
      reset: this.settings.usePersistentConnections === false || undefined,
    };
    const dispatcher = this.dispatcherFor(url);
    try {
      const response = await dispatcher.request(options);
      const headers = Object.entries(response.headers).flatMap(([name, values = []]) =>
        [values].flat().map((value) => [name, value] as const),
      );
      this.keepCookies(headers, url);
      const reason = response.statusText || (STATUS_CODES[response.statusCode] ?? '');
      return { status: response.statusCode, reason, headers, body: await Binary.from(response.body) };
    } catch (error) {
      const timedOut = TIMEOUT_CODES.includes((error as NodeJS.ErrnoException).code ?? '');
      const reason = timedOut ? `Timeout exceeded (${timeout} ms)` : messageOf(error);
      throw new MuleError(
        timedOut ? HttpErrors.TIMEOUT : HttpErrors.CONNECTIVITY,
        `${describe(request)} failed: ${reason}.`,
        { cause: error },
      );
    }
  }

  private headersOf({ url, headers, body }: HttpRequest): string[] {
    const pairs = headers.filter(([name]) => name.toLowerCase() !== 'content-type');
    if (body?.contentType) pairs.push(['Content-Type', body.contentType]);
    const cookie = this.cookies?.getCookieStringSync(url.href);
    if (cookie && findHeader(headers, 'cookie') === undefined) pairs.push(['Cookie', cookie]);
    return [...wireHeaders(pairs), ...(body ? ['Content-Length', String(body.bytes.length)] : [])];
  }

  private keepCookies(headers: Pairs, url: URL): void {
    for (const [name, value] of this.settings.enableCookies ? headers : []) {
      if (name !== 'set-cookie') continue;
      this.cookies ??= new (toughCookie().CookieJar)();
      this.cookies.setCookieSync(value, url.href, { ignoreError: true });
    }
  }

  private dispatcherFor(url: URL): Dispatcher {
    const proxy = this.settings.proxy?.bypasses(url.hostname) ? undefined : this.settings.proxy;
    if (!this.dispatchers.has(proxy)) this.dispatchers.set(proxy, this.newDispatcher(proxy));
    return this.dispatchers.get(proxy)!;
  }

  private newDispatcher(proxy: HttpProxy | undefined): Dispatcher {
    const { tls, maxConnections = -1, connectionIdleTimeout = 30_000 } = this.settings;
    const pool = {
      connections: maxConnections > 0 ? maxConnections : null,
      keepAliveMaxTimeout: Math.max(connectionIdleTimeout, 1),
      maxResponseSize: MAX_RESPONSE_BYTES,
    };
    if (!proxy) return new (undici().Agent)({ ...pool, connect: tls?.options() });
    return new (undici().ProxyAgent)({
      ...pool,
      uri: proxy.url,
      token: proxy.authorization,
      requestTls: tls?.options(),
      proxyTunnel: false,
    });
  }
}

function redirected(request: HttpRequest, { status, headers }: HttpResponse): HttpRequest | undefined {
  const location = [301, 302, 303, 307, 308].includes(status) ? findHeader(headers, 'location') : undefined;
  if (location === undefined) return undefined;
  const url = httpUrl(location, request.url);
  const kept =
    url.origin === request.url.origin
      ? request.headers
      : request.headers.filter(([name]) => PORTABLE_HEADER.test(name));
  const becomesGet = status === 303 || (status <= 302 && request.method === 'POST');
  return { ...request, url, headers: kept, ...(becomesGet && { method: 'GET', body: undefined }) };
}

export function httpUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new DataError(`"${text.split('?')[0]}" is not an http:// or https:// address`);
}

/** Without the query, which may hold a key. */
export function describe({ method, url }: HttpRequest): string {
  return `HTTP ${method} on resource '${url.origin}${url.pathname}'`;
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}
