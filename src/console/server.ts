import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { App } from '../app/app.ts';
import { messageOf } from '../engine/mule-error.ts';
import { StateConflict, StateUnavailable } from '../state/store.ts';
import { DataError } from '../values/data-error.ts';
import { Access, type AccessSettings } from './access.ts';
import { ACTIONS } from './actions.ts';
import { Meters } from './meters.ts';
import { metricsText } from './metrics.ts';
import { Monitor } from './monitor.ts';
import { QUERIES, stateOf } from './queries.ts';
import { Input, Refusal } from './request.ts';

const PAGE_FILES = new Map<string, [file: string, type: string]>([
  ['/', ['index.html', 'text/html']],
  ['/page.js', ['page.js', 'text/javascript']],
  ['/page.css', ['page.css', 'text/css']],
  ['/icon.svg', ['icon.svg', 'image/svg+xml']],
]);

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

export interface ConsoleSettings extends AccessSettings {
  readonly port: number;
  /** Where the built page is. */
  readonly pageFolder: string;
}

interface Answer {
  readonly type: string;
  readonly body: string | Buffer;
}

/** Serves the page, its API, metrics and health checks. Load the app with `intercept`, then `watch` it. */
export class ConsoleServer {
  private readonly meters = new Meters();
  readonly intercept = this.meters.intercept;
  private readonly settings: ConsoleSettings;
  private readonly access: Access;
  private readonly server = createServer((request, response) => void this.serve(request, response));
  private monitor: Monitor | undefined = undefined;

  constructor(settings: ConsoleSettings) {
    this.settings = settings;
    this.access = new Access(settings);
  }

  /** Turns to a version of the app that has not started yet. */
  watch(app: App): void {
    this.monitor?.close();
    this.monitor = new Monitor(app, this.meters);
  }

  /** Resolves to the address of the page. */
  async listen(): Promise<string> {
    const { host, port } = this.settings;
    await once(this.server.listen(port, host), 'listening').catch((error) => {
      throw new DataError(`The console cannot listen: ${messageOf(error)}`);
    });
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.monitor?.close();
    this.server.close();
    this.server.closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const monitor = this.monitor!;
    const send = (status: number, { type, body }: Answer): void => {
      const challenge = status === 401 ? { 'www-authenticate': 'Bearer' } : {};
      response
        .writeHead(status, { ...HEADERS, ...challenge, 'content-type': `${type}; charset=utf-8` })
        .end(body);
    };
    try {
      send(200, await this.answer(request, monitor));
    } catch (error) {
      const status = statusFor(error);
      if (status === 500) monitor.app.runtime.log.warn(`The console could not answer: ${messageOf(error)}`);
      send(status, asJson({ error: monitor.app.runtime.secrets.mask(messageOf(error)) }));
    }
  }

  private async answer(request: IncomingMessage, monitor: Monitor): Promise<Answer> {
    const { headers, method, url = '' } = request;
    const [path = '', ...query] = url.split('?');
    const isRead = method === 'GET' || method === 'HEAD';
    this.access.checkHost(headers);
    // A link from another site may open the page, which holds no data.
    const isFollowedLink = path === '/' && headers['sec-fetch-mode'] === 'navigate';
    if (!isFollowedLink) this.access.checkOrigin(headers);

    const open = isRead ? await this.answerAnyone(path, monitor) : undefined;
    if (open) return open;
    this.access.checkToken(headers);
    if (isRead && path === '/metrics') {
      return { type: 'text/plain; version=0.0.4', body: await metricsText(monitor) };
    }

    const read = QUERIES.get(path);
    if (read && isRead) {
      return asJson(await read(monitor, Input.fromQuery(query.join('?'))));
    }
    const act = ACTIONS.get(path);
    if (act && method === 'POST') return asJson(await act(monitor, await Input.fromBody(request)));
    if (read || act) throw new Refusal(405, `Use ${read ? 'GET' : 'POST'}`);
    throw new Refusal(404, 'There is nothing here');
  }

  /** What tells nothing of the app's data, and so needs no token. */
  private async answerAnyone(path: string, monitor: Monitor): Promise<Answer | undefined> {
    if (path === '/readyz') await stateOf(monitor);
    if (path === '/readyz' || path === '/healthz') return { type: 'text/plain', body: 'ok\n' };
    const [file, type] = PAGE_FILES.get(path) ?? [];
    return file && type ? { type, body: await readFile(join(this.settings.pageFolder, file)) } : undefined;
  }
}

function asJson(value: unknown): Answer {
  return { type: 'application/json', body: JSON.stringify(value) };
}

function statusFor(error: unknown): number {
  if (error instanceof Refusal) return error.status;
  if (error instanceof StateUnavailable) return 503;
  if (error instanceof StateConflict) return 409;
  return error instanceof DataError ? 422 : 500;
}
