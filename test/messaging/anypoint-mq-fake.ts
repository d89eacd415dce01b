// A stand-in for Anypoint MQ's Broker API. It is strict: whatever it does not know is recorded in `violations`.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';

const MESSAGES =
  /^\/api\/v1\/organizations\/org\/environments\/env\/destinations\/([^/]+)\/messages((?:\/[^/]+)*)$/;

interface QueueSettings {
  fifo?: boolean;
  deadLetterQueue?: string;
  maxDeliveries?: number;
}

class Refusal extends Error {
  status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function demand(condition: unknown, status: number, message: string) {
  if (!condition) throw new Refusal(status, message);
}

const hasOnly = (object: object, ...names: string[]) =>
  Object.keys(object).every((name) => names.includes(name));

class Queue {
  messages = [];
  settings: QueueSettings;
  constructor(settings: QueueSettings) {
    this.settings = settings;
  }

  locked(messageId: string, lockId: string) {
    const message = this.messages.find((each) => each.messageId === messageId && each.lockId === lockId);
    return message?.hiddenUntil > Date.now() ? message : undefined;
  }

  lock(count: number, ttl: number, queues: Map<string, Queue>) {
    const { fifo, deadLetterQueue, maxDeliveries = 10 } = this.settings;
    const busy = new Set(
      this.messages
        .filter((each) => each.hiddenUntil > Date.now())
        .map(({ headers }) => headers.messageGroupId),
    );
    const batch = [];
    for (const message of this.messages.filter((each) => each.hiddenUntil <= Date.now())) {
      if (deadLetterQueue && message.deliveries >= maxDeliveries) {
        this.remove(message);
        queues.get(deadLetterQueue).messages.push({ ...message, deliveries: 0 });
      } else if (batch.length < count && !(fifo && busy.has(message.headers.messageGroupId))) {
        batch.push(
          Object.assign(message, {
            lockId: `${randomUUID()}/+=`,
            hiddenUntil: Date.now() + ttl,
            deliveries: message.deliveries + 1,
          }),
        );
      }
    }
    return batch.map(({ messageId, lockId, deliveries, headers, properties, body }) => ({
      headers: { ...headers, messageId, lockId, deliveryCount: String(deliveries) },
      properties,
      body,
    }));
  }

  remove(message: object) {
    this.messages.splice(this.messages.indexOf(message), 1);
  }
}

export async function startAnypointMq(
  settings: Record<string, QueueSettings>,
  exchanges: Record<string, string[]> = {},
) {
  const queues = new Map(Object.entries(settings).map(([name, each]) => [name, new Queue(each)]));
  const fake = {
    url: '',
    queues,
    tokens: new Set<string>(),
    violations: [] as string[],
    renewals: 0,
    isDown: false,
  };

  function grant({ client_id, client_secret, grant_type }) {
    demand(grant_type === 'client_credentials', 400, 'grant_type');
    demand(client_id === 'id' && client_secret === 'mq-secret', 401, 'Unknown client');
    const token = randomUUID();
    fake.tokens.add(token);
    return { access_token: token, token_type: 'bearer', simple_client: { orgId: 'org', envId: 'env' } };
  }

  function put(name: string, messageId: string, message) {
    const { headers = {}, properties = {}, body } = message;
    demand(typeof body === 'string' && hasOnly(message, 'headers', 'properties', 'body'), 400, 'message');
    demand(hasOnly(headers, 'messageGroupId', 'deliveryDelay'), 400, 'headers');
    const hiddenUntil = Date.now() + (headers.deliveryDelay ?? 0);
    for (const target of exchanges[name] ?? [name])
      queues.get(target).messages.push({ messageId, headers, properties, body, hiddenUntil, deliveries: 0 });
    return { destination: name, messageId, status: 'successful' };
  }

  async function poll(queue: Queue, query: URLSearchParams, response) {
    const [wait, count, ttl] = ['pollingTime', 'batchSize', 'lockTtl'].map((name) =>
      Number(query.get(name) ?? Number.NaN),
    );
    demand(
      wait >= 0 && wait <= 20_000 && count >= 1 && count <= 10 && ttl > 0 && query.size === 3,
      400,
      `query ${query}`,
    );
    for (const deadline = Date.now() + wait; !response.closed; await sleep(5)) {
      demand(!fake.isDown, 503, 'Unavailable');
      const batch = queue.lock(count, ttl, queues);
      if (batch.length > 0) return batch;
      if (Date.now() >= deadline) break;
    }
  }

  async function answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://fake');
    const sent = await text(request);
    demand(!fake.isDown, 503, 'Unavailable');
    demand(!sent || request.headers['content-type'] === 'application/json', 400, 'content-type');
    const body = sent && JSON.parse(sent);
    if (request.method === 'POST' && /^\/accounts\/(api\/v2\/)?oauth2\/token$/.test(pathname))
      return grant(body);
    demand(fake.tokens.has(request.headers.authorization?.replace('bearer ', '')), 401, 'Bad token');
    demand(MESSAGES.test(pathname), 400, pathname);
    const [, name, rest] = MESSAGES.exec(pathname);
    const [id, locks, lockId] = rest.split('/').slice(1).map(decodeURIComponent);
    const queue = queues.get(name);
    demand(queue || (request.method === 'PUT' && exchanges[name]), 404, 'Destination not found');
    if (request.method === 'PUT' && id && !locks) return put(name, id, body);
    if (request.method === 'GET' && !id) return poll(queue, searchParams, response);
    if (request.method === 'PATCH' && id === 'locks') {
      demand(body.length <= 10, 400, 'too many locks');
      for (const lock of body)
        Object.assign(queue.locked(lock.messageId, lock.lockId) ?? {}, {
          hiddenUntil: Date.now() + lock.ttl,
        });
      fake.renewals++;
      return undefined;
    }
    demand(
      request.method === 'DELETE' && id && (locks ?? 'locks') === 'locks',
      400,
      `${request.method} ${pathname}`,
    );
    const message = queue.locked(id, lockId ?? body.lockId);
    demand(message, 404, 'No such lock');
    if (locks) message.hiddenUntil = 0;
    else queue.remove(message);
  }

  const server = createServer(async (request, response) => {
    try {
      const result = await answer(request, response);
      response.writeHead(result ? 200 : 204).end(result && JSON.stringify(result));
    } catch (error) {
      if (error.code !== 'ECONNRESET' && (error.status ?? 400) === 400) fake.violations.push(error.message);
      response.writeHead(error.status ?? 400).end(JSON.stringify({ message: error.message }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  fake.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/v1`;
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(fake.violations).toEqual([]);
  });
  return fake;
}
