import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import type { Binary } from '../../values/binary.ts';
import type { DwObject } from '../../values/object.ts';
import { BodyReader } from './body-reader.ts';
import { type Cors, corsHeaders } from './cors.ts';
import { HttpErrors } from './errors.ts';
import { refuse } from './refusals.ts';
import { Router } from './router.ts';

const MAX_HEADER_BYTES = 32 << 10;
const HEADERS_TIMEOUT_MS = 30_000;
const REQUEST_TIMEOUT_MS = 600_000;

interface ServerSettings {
  readonly host: string;
  readonly port: number;
  readonly tls: TlsContext | undefined;
  /** How long a client may fall silent in mid-request. */
  readonly readTimeout: number;
  readonly connectionIdleTimeout: number;
  readonly usePersistentConnections: boolean;
}

/** A request whose body has arrived, and the response that it is owed. */
export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly path: string;
  readonly query: string;
  readonly uriParams: DwObject;
  readonly body: Binary;
}

export interface Endpoint {
  readonly cors: Cors | undefined;
  /** False while its flow is stopped or has too long a queue. */
  readonly isAvailable: boolean;
  handle(exchange: Exchange): void;
}

/** One port. It opens when the first of its listeners starts, and closes with the app. */
export class HttpServer {
  readonly router = new Router<Endpoint>();
  readonly settings: ServerSettings;
  private readonly runtime: Runtime;
  private opening: Promise<void> | undefined = undefined;

  constructor(settings: ServerSettings, runtime: Runtime) {
    this.settings = settings;
    this.runtime = runtime;
  }

  open(): Promise<void> {
    this.opening ??= this.listen();
    return this.opening;
  }

  private async listen(): Promise<void> {
    const { host, port, tls } = this.settings;
    const server = await this.createServer();
    const bodies = new BodyReader(this.settings.readTimeout, this.runtime.log);
    server.on('request', (request, response) => this.dispatch(request, response, bodies));
    try {
      await once(server.listen({ host, port, backlog: 2048 }), 'listening');
    } catch (error) {
      throw new MuleError(HttpErrors.CONNECTIVITY, `Cannot listen on ${host}:${port}: ${messageOf(error)}`);
    }
    server.on('error', (error) => this.runtime.log.error(`The listener on port ${port}: ${error.message}`));
    this.runtime.onStop(() => {
      bodies.close();
      server.close();
      server.closeAllConnections();
    });
    const bound = (server.address() as { port: number }).port;
    this.runtime.log.info(`Listening on ${tls ? 'https' : 'http'}://${host}:${bound}`);
  }

  private async createServer(): Promise<Server> {
    const options = {
      maxHeaderSize: MAX_HEADER_BYTES,
      headersTimeout: HEADERS_TIMEOUT_MS,
      requestTimeout: REQUEST_TIMEOUT_MS,
      connectionsCheckingInterval: 5000,
      keepAliveTimeout: Math.max(this.settings.connectionIdleTimeout, 0),
    };
    const tls = this.settings.tls?.options();
    if (!tls) return createServer(options);
    // As in Mule, a trust store on a listener means that clients must show a certificate.
    return (await import('node:https')).createServer({
      ...options,
      ...tls,
      requestCert: tls.ca !== undefined,
    });
  }

  private dispatch(request: IncomingMessage, response: ServerResponse, bodies: BodyReader): void {
    const url = request.url!;
    const mark = url.indexOf('?');
    const path = mark < 0 ? url : url.slice(0, mark);
    const { headers } = request;
    const preflightMethod =
      request.method === 'OPTIONS' ? headers['access-control-request-method'] : undefined;
    const match = this.router.find(preflightMethod ?? request.method!, path);
    if (!this.settings.usePersistentConnections) response.shouldKeepAlive = false;
    if (typeof match === 'number') {
      refuse(response, match, match === 404 ? `No listener for endpoint: ${url}` : undefined);
      return;
    }

    const { target, uriParams } = match;
    if (target.cors && headers.origin !== undefined) {
      for (const [name, value] of corsHeaders(target.cors, headers, preflightMethod)) {
        response.setHeader(name, value);
      }
    }
    if (preflightMethod) response.end();
    else if (!target.isAvailable) refuse(response, 503);
    else {
      const query = mark < 0 ? '' : url.slice(mark + 1);
      bodies.read(request, response, (body) =>
        target.handle({ request, response, path, query, uriParams, body }),
      );
    }
  }
}

/** An app's servers. Configurations share one if they name the same address, unless their TLS differs. */
export class HttpServers {
  private readonly runtime: Runtime;
  private readonly servers: HttpServer[] = [];

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  at(settings: ServerSettings): HttpServer {
    const isSame = ({ settings: { host, port, tls } }: HttpServer): boolean =>
      host === settings.host && port === settings.port && tls === settings.tls;
    if (!this.servers.some(isSame)) this.servers.push(new HttpServer(settings, this.runtime));
    return this.servers.find(isSame)!;
  }
}
