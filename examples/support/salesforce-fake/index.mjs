// A stand-in for a Salesforce org, on loopback, written from the public API documentation.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { batchRoutes, ingestRoutes } from './bulk-api.mjs';
import { Data } from './data.mjs';
import { Logins } from './logins.mjs';
import { Queries } from './queries.mjs';
import { restRoutes } from './rest-api.mjs';
import { jsonText, notFound, Refusal } from './wire.mjs';

const USER = {
  username: 'integration@example.com',
  password: 'fake-password',
  securityToken: 'fake-token',
  clientId: 'fake-client',
  clientSecret: 'fake-client-secret',
};

/**
 * `objects` adds objects and fields, as in objects.mjs. `user` replaces parts of the login, and may have the
 * `publicKey` that checks JWT assertions.
 */
export async function startSalesforceFake({ port = 0, objects, user } = {}) {
  const fake = new SalesforceFake({ ...USER, ...user }, objects);
  await fake.listen(port);
  return fake;
}

class SalesforceFake {
  /** Every request so far, as `{method, url, headers, text}`. */
  requests = [];
  /** API calls that may yet be made before the org's limit is reached. */
  callsLeft = Number.POSITIVE_INFINITY;
  /** The org's clock. */
  now = () => Date.now();
  /** Called, and waited for, before each request is answered. */
  beforeAnswer = (_request) => {};
  #server = createServer((request, response) => this.#serve(request, response));
  #data;
  #logins;
  #routes;

  constructor(user, objects) {
    this.user = user;
    this.#data = new Data(objects, () => this.now());
    this.#logins = new Logins(user);
    const queries = new Queries(this.#data, () => this.now());
    this.#routes = {
      data: [...restRoutes(this.#data, queries), ...ingestRoutes(this.#data)],
      async: batchRoutes(this.#data),
    };
  }

  async listen(port) {
    await once(this.#server.listen(port, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
    this.loginUrl = `${this.origin}/services/Soap/u/60.0`;
    this.tokenUrl = `${this.origin}/services/oauth2/token`;
  }

  async stop() {
    this.#server.close();
    this.#server.closeAllConnections();
    await once(this.#server, 'close');
  }

  expireSessions() {
    this.#logins.sessions.clear();
  }

  /** Adds a record, and returns its id. An earlier time in `at` makes it a transaction that commits late. */
  insert(type, fields, at) {
    const object = this.#data.object(type);
    const Id = this.#data.newId(object.prefix);
    this.#data.store(object, { ...this.#data.parse(object, fields), Id }, at);
    return Id;
  }

  update(id, fields, at) {
    const object = this.#data.ownerOf(id);
    this.#data.store(object, { ...object.records.get(id), ...this.#data.parse(object, fields) }, at);
  }

  remove(id, at) {
    this.update(id, { IsDeleted: true }, at);
  }

  /** Those that are not deleted, with numbers as text. */
  records(type) {
    const live = [...this.#data.object(type).records.values()].filter(({ IsDeleted }) => !IsDeleted);
    const plain = ([name, value]) => [name, value?.digits ?? value];
    return live.map((record) => Object.fromEntries(Object.entries(record).map(plain)));
  }

  async #serve(incoming, response) {
    const { method, headers } = incoming;
    const text = await buffer(incoming).then(String, () => '');
    const request = { method, headers, text, url: new URL(incoming.url, this.origin) };
    this.requests.push(request);
    await this.beforeAnswer(request);
    const { status = 200, type = 'application/json;charset=UTF-8', json, body } = this.#answer(request);
    const content = body ?? jsonText(json);
    const zipped = content.length > 0 && headers['accept-encoding']?.includes('gzip');
    if (zipped) response.setHeader('content-encoding', 'gzip');
    response.writeHead(status, { 'content-type': type, date: new Date(this.now()).toUTCString() });
    response.end(zipped ? gzipSync(content, { level: 1 }) : content);
  }

  #answer(request, isInner = false) {
    const path = request.url.pathname;
    const [root, api] = /^\/services\/(data|async)\/v?\d+\.0/.exec(path) ?? [];
    try {
      if (/^\/services\/Soap\/u\/\d+\.0$/.test(path)) return this.#logins.soap(request);
      if (path === '/services/oauth2/token') return this.#logins.oauth(request);
      if (!api) throw notFound();
      if (!isInner) this.#admit(request.headers, api);
      const forward = (method, url) =>
        this.#answer({ method, headers: {}, url: new URL(url, this.origin) }, true);
      for (const [method, pattern, handle] of this.#routes[api]) {
        const match = method === request.method && pattern.exec(path.slice(root.length));
        if (match) return handle({ ...request, root, forward }, ...match.slice(1));
      }
      throw notFound();
    } catch (error) {
      const { status = 500, code = 'UNKNOWN_EXCEPTION', message } = error;
      if (api === 'async') return { status, json: { exceptionCode: code, exceptionMessage: message } };
      return {
        status,
        json: api ? [{ errorCode: code, message }] : { error: code, error_description: message },
      };
    }
  }

  #admit(headers, api) {
    const { sessions } = this.#logins;
    if (api === 'async' && !sessions.has(headers['x-sfdc-session']))
      throw new Refusal(400, 'InvalidSessionId', 'Invalid session id');
    if (api === 'data' && !sessions.has(headers.authorization?.replace(/^Bearer /, '')))
      throw new Refusal(401, 'INVALID_SESSION_ID', 'Session expired or invalid');
    if (this.callsLeft <= 0)
      throw new Refusal(403, 'REQUEST_LIMIT_EXCEEDED', 'TotalRequests Limit exceeded.');
    this.callsLeft--;
  }
}
