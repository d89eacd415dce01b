import { STATUS_CODES } from 'node:http';
import {
  HttpPool,
  isTimeout,
  type ProxyAddress,
  ResponseTooLarge,
  type WireResponse,
} from '../../engine/http-pool.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import type { Binary } from '../../values/binary.ts';
import type { DwObject } from '../../values/object.ts';
import type { OutgoingBody } from './body.ts';
import { Cookies } from './cookies.ts';
import { HttpErrors } from './errors.ts';
import { findHeader, headersValue, type Pairs, wireHeaders, withoutHeader } from './pairs.ts';
import { httpUrl } from './urls.ts';

const MAX_REDIRECTS = 5;
const MAX_RESPONSE_BYTES = 16 * 2 ** 30;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** The headers that go on to another origin after a redirect. Any other may hold a credential. */
const PORTABLE_HEADER = /^(accept.*|content-type|range|user-agent|x-correlation-id)$/i;

export interface HttpProxy extends ProxyAddress {
  bypasses(host: string): boolean;
}

interface ClientSettings {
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
  readonly headers: DwObject;
  readonly contentType: string | undefined;
  readonly body: Binary;
}

/** Requests, with their cookies and redirects. It fails only if no response arrives: a status is for the caller. */
export class HttpClient {
  private readonly settings: ClientSettings;
  private readonly direct: HttpPool;
  private readonly proxied: HttpPool;
  private readonly cookies: Cookies | undefined;

  constructor(settings: ClientSettings, runtime: Runtime) {
    const { tls, proxy, maxConnections = -1, connectionIdleTimeout = 30_000 } = settings;
    const pool = {
      tls,
      connections: maxConnections > 0 ? maxConnections : null,
      keepAliveMaxTimeout: Math.max(connectionIdleTimeout, 1),
      maxResponseBytes: MAX_RESPONSE_BYTES,
    };
    this.settings = settings;
    this.direct = new HttpPool({ ...pool, proxy: undefined });
    this.proxied = new HttpPool({ ...pool, proxy, forwardsPlainHttp: true });
    this.cookies = settings.enableCookies ? new Cookies() : undefined;
    runtime.onStop(async () => {
      await Promise.all([this.direct.close(), this.proxied.close()]);
    });
  }

  async send(first: HttpRequest): Promise<HttpResponse> {
    let request = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await this.exchange(request);
      this.keepCookies(response, request.url);
      const next = request.followRedirects ? redirected(request, response) : undefined;
      if (!next) return responseOf(response);
      request = next;
    }
    throw new MuleError(
      HttpErrors.PARSING,
      `${describe(first)} failed: more than ${MAX_REDIRECTS} redirects.`,
    );
  }

  private exchange(request: HttpRequest): Promise<WireResponse> {
    const { method, url, body, timeout } = request;
    const { proxy, usePersistentConnections } = this.settings;
    const pool = proxy && !proxy.bypasses(url.hostname) ? this.proxied : this.direct;
    const sending = pool.send({
      method,
      url,
      headers: this.headersOf(request),
      body: body?.bytes,
      timeout: Math.max(timeout, 0),
      closesConnection: usePersistentConnections === false,
    });
    return sending.catch((error) => Promise.reject(failureOf(request, error)));
  }

  private headersOf({ url, headers, body }: HttpRequest): string[] {
    const pairs = withoutHeader(headers, 'content-type');
    if (body?.contentType) pairs.push(['Content-Type', body.contentType]);
    const cookie = this.cookies?.headerFor(url);
    if (cookie && findHeader(headers, 'cookie') === undefined) pairs.push(['Cookie', cookie]);
    return wireHeaders(pairs);
  }

  private keepCookies({ headers }: WireResponse, url: URL): void {
    for (const header of valuesOf(headers['set-cookie'])) this.cookies?.keep(header, url);
  }
}

function valuesOf(header: string | string[] = []): string[] {
  return typeof header === 'string' ? [header] : header;
}

function responseOf({ status, reason, headers, body }: WireResponse): HttpResponse {
  const flat: string[] = [];
  for (const name of Object.keys(headers))
    for (const value of valuesOf(headers[name])) flat.push(name, value);
  return {
    status,
    reason: reason || (STATUS_CODES[status] ?? ''),
    headers: headersValue(flat),
    contentType: valuesOf(headers['content-type']).at(-1),
    body,
  };
}

function failureOf(request: HttpRequest, cause: unknown): MuleError {
  const failed = `${describe(request)} failed`;
  if (isTimeout(cause)) {
    return new MuleError(HttpErrors.TIMEOUT, `${failed}: Timeout exceeded (${request.timeout} ms).`, {
      cause,
    });
  }
  const type = cause instanceof ResponseTooLarge ? HttpErrors.PARSING : HttpErrors.CONNECTIVITY;
  return new MuleError(type, `${failed}: ${messageOf(cause)}.`, { cause });
}

function redirected(request: HttpRequest, { status, headers }: WireResponse): HttpRequest | undefined {
  const location = REDIRECT_STATUSES.includes(status) ? valuesOf(headers.location).at(-1) : undefined;
  if (location === undefined) return undefined;
  const url = httpUrl(location, request.url);
  const kept =
    url.origin === request.url.origin
      ? request.headers
      : request.headers.filter(([name]) => PORTABLE_HEADER.test(name));
  const becomesGet = status === 303 ? request.method !== 'HEAD' : status <= 302 && request.method === 'POST';
  return { ...request, url, headers: kept, ...(becomesGet && { method: 'GET', body: undefined }) };
}

/** Without the query, which may hold a key. */
export function describe({ method, url }: HttpRequest): string {
  return `HTTP ${method} on resource '${url.origin}${url.pathname}'`;
}
