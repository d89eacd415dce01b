import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ScriptError } from '../../dataweave/script-error.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Flow } from '../../engine/flow.ts';
import { type MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { Source } from '../../engine/source.ts';
import { toText } from '../../formats/index.ts';
import { type Binary, IN_MEMORY_BYTES } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { andThen, attempt, type MaybePromise } from '../../values/maybe-promise.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { Data } from '../../values/value.ts';
import { type OutgoingBody, outgoingBody } from './body.ts';
import type { Cors } from './cors.ts';
import { findHeader, type Pairs, wireHeaders, wireText, withoutHeader } from './pairs.ts';
import { refuse } from './refusals.ts';
import type { Endpoint, Exchange, HttpServer } from './server.ts';

/** How many requests may wait for a flow that is at its `maxConcurrency`. More get a 503. */
const MAX_WAITING_REQUESTS = 1000;
const SHORT_BODY_BYTES = 4096;
const STALLED_CLIENT_MS = 60_000;

export interface Reply {
  readonly status: number;
  readonly reason?: string | undefined;
  readonly headers: Pairs;
  readonly body: Data;
  /** How an object is written if no header says. */
  readonly objectType?: MediaType;
}

/** What differs between the versions of Mule. */
interface ListenerBehaviour {
  readonly path: string;
  readonly methods: readonly string[] | undefined;
  readonly cors?: Cors | undefined;
  /** Puts the request on the event. */
  receive(event: MuleEvent, exchange: Exchange): void;
  reply(event: MuleEvent): MaybePromise<Reply>;
  /** `description` is fit to show to a client. */
  errorReply(event: MuleEvent, description: string): MaybePromise<Reply>;
}

export class Listener implements Source, Endpoint {
  readonly answersCallers = true;
  readonly cors: Cors | undefined;
  private readonly server: HttpServer;
  private readonly behaviour: ListenerBehaviour;
  private readonly runtime: Runtime;
  private flow: Flow | undefined = undefined;
  private inFlight = 0;

  constructor(server: HttpServer, behaviour: ListenerBehaviour, runtime: Runtime) {
    this.cors = behaviour.cors;
    this.server = server;
    this.behaviour = behaviour;
    this.runtime = runtime;
    server.router.add(behaviour.path, behaviour.methods, this);
  }

  get isAvailable(): boolean {
    const limit = this.flow?.maxConcurrency ?? Number.POSITIVE_INFINITY;
    return this.flow !== undefined && this.inFlight < limit + MAX_WAITING_REQUESTS;
  }

  start(flow: Flow): Promise<void> {
    this.flow = flow;
    return this.server.open();
  }

  stop(): void {
    this.flow = undefined;
  }

  handle(exchange: Exchange): void {
    const { flow, runtime } = this;
    const { request, response } = exchange;
    if (!flow) {
      refuse(response, 503);
      return;
    }
    this.inFlight++;
    runtime.work.begin();
    const correlationId = request.headers['x-correlation-id'] ?? request.headers.mule_correlation_id;
    const event = flow.newEvent(null, null, correlationId?.toString());
    const answered = attempt(
      () => this.answer(flow, event, exchange),
      (error) => {
        runtime.logError(toMuleError(error), event);
        refuse(response, 500);
      },
    );
    void andThen(answered, () => {
      this.inFlight--;
      runtime.work.end();
    });
  }

  private answer(flow: Flow, event: MuleEvent, exchange: Exchange): MaybePromise<void> {
    const { behaviour } = this;
    const send = (reply: Reply): MaybePromise<void> => sendReply(exchange.response, reply);
    return attempt(
      () => {
        behaviour.receive(event, exchange);
        return andThen(flow.process(event), () => andThen(behaviour.reply(event), send));
      },
      (error) => {
        event.error = toMuleError(error);
        this.runtime.logError(event.error, event);
        const description = this.runtime.secrets.mask(descriptionOf(event.error));
        return andThen(behaviour.errorReply(event, description), send);
      },
    );
  }
}

/** A script's source is not for clients. */
function descriptionOf(error: MuleError): string {
  return error.cause instanceof ScriptError ? error.cause.reason : error.message;
}

function sendReply(response: ServerResponse, reply: Reply): MaybePromise<void> {
  const declared = findHeader(reply.headers, 'content-type');
  return andThen(outgoingBody(reply.body, declared, reply.objectType), (body) =>
    write(response, reply, body),
  );
}

function write(
  response: ServerResponse,
  reply: Reply,
  { bytes, contentType }: OutgoingBody,
): MaybePromise<void> {
  const headers = wireHeaders(withoutHeader(reply.headers, 'content-type'));
  const hasBody = reply.status !== 204 && reply.status !== 304;
  if (hasBody) headers.push('Content-Length', String(bytes.length));
  if (hasBody && contentType) headers.push('Content-Type', wireText(contentType));
  if (reply.reason) response.statusMessage = wireText(reply.reason);
  writeHead(response, reply.status, headers);
  if (bytes.length <= IN_MEMORY_BYTES) {
    // Node joins text to the head, and so makes one write of the two. Latin-1 is one character for each byte.
    if (bytes.length <= SHORT_BODY_BYTES) response.end(bytes.bytes().toString('latin1'), 'latin1');
    else response.end(bytes.bytes());
    return undefined;
  }
  return stream(response, bytes);
}

/** A client that stops reading, or goes away, is no fault of the flow's. */
async function stream(response: ServerResponse, bytes: Binary): Promise<void> {
  // The socket's own timeout would let a stalled write have a second turn.
  const stalled = setTimeout(() => response.destroy(), STALLED_CLIENT_MS);
  const chunks = Readable.from(bytes.chunks());
  const sending = pipeline(chunks, response);
  chunks.on('data', () => stalled.refresh());
  await sending.catch(() => {});
  clearTimeout(stalled);
}

/** Once a header has been set, as CORS does, Node keeps only the last of those in a list that share a name. */
function writeHead(response: ServerResponse, status: number, headers: string[]): void {
  if (response.getHeaderNames().length === 0) {
    response.writeHead(status, headers);
    return;
  }
  for (let index = 0; index < headers.length; index += 2) response.removeHeader(headers[index]!);
  for (let index = 0; index < headers.length; index += 2)
    response.appendHeader(headers[index]!, headers[index + 1]!);
  response.writeHead(status);
}

export function statusOf(given: Data | undefined, fallback: number): number {
  if (given === undefined || given === null) return fallback;
  const digits = toText(given).trim();
  if (!/^[2-9]\d\d$/.test(digits)) throw new DataError(`"${digits}" is not an HTTP status code`);
  return Number(digits);
}
