import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { ErrorType } from '../../../engine/error-type.ts';
import { MuleError, messageOf } from '../../../engine/mule-error.ts';
import type { TlsContext } from '../../../engine/settings/tls.ts';
import { MAX_MESSAGE_BYTES } from '../../../messaging/values.ts';
import { DataError } from '../../../values/data-error.ts';
import { isNumber, toDouble } from '../../../values/decimal.ts';
import { objectOf } from '../../../values/object.ts';
import type { Address, UrlOptions } from '../broker-url.ts';
import { JmsErrors } from '../message.ts';
import { Reader, Writer } from './bytes.ts';
import { FrameReader, writeFrame } from './codec.ts';
import { type Failure, type Read, type Structure, VERSION } from './commands.ts';
import { asJava, readMap, writeMap } from './primitives.ts';

const MAGIC = 'ActiveMQ';
const USUAL_TIMEOUT_MS = 30_000;
/** So many checks fit in the time that a connection may be silent for. */
const CHECKS_PER_TIMEOUT = 4;

export interface TransportEvents {
  command(command: Structure): void;
  lost(error: MuleError): void;
}

interface Pending {
  resolve(): void;
  reject(error: MuleError): void;
  readonly errorType: ErrorType;
}

/** One socket to a broker: the handshake, framing, keep-alive, and the matching of responses to requests. */
export class Transport {
  /** Resolves when both sides have agreed on the format. */
  readonly ready: Promise<void>;
  /** Why it is closed, once it is. */
  failure: MuleError | undefined = undefined;
  private readonly place: string;
  private readonly socket: Socket;
  private readonly events: TransportEvents;
  private readonly pending = new Map<number, Pending>();
  private readonly inactivity: number;
  private output = new Writer();
  private maxFrameBytes: number;
  private lastCommandId = 0;
  private silentChecks = 0;
  private timer: NodeJS.Timeout;

  constructor(address: Address, options: UrlOptions, tls: TlsContext | undefined, events: TransportEvents) {
    this.place = `${address.host}:${address.port}`;
    this.events = events;
    this.inactivity = options['wireFormat.maxInactivityDuration'] ?? USUAL_TIMEOUT_MS;
    this.maxFrameBytes = Math.min(options['wireFormat.maxFrameSize'] ?? MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES);
    this.socket = openSocket(address, options, tls).setNoDelay();
    this.ready = this.awaitResponse(0, JmsErrors.CONNECTIVITY);
    const timeout = options.connectionTimeout || USUAL_TIMEOUT_MS;
    this.timer = setTimeout(() => this.fail(`it did not answer within ${timeout} ms`), timeout);
    const frames = new FrameReader(this.maxFrameBytes);
    const handle = (command: Structure): void => this.handle(command);
    this.socket.on('data', (chunk: Buffer) => {
      this.silentChecks = 0;
      try {
        frames.push(chunk, handle);
      } catch (error) {
        const hint = this.pending.has(0)
          ? '. Is this its OpenWire port, and should the URL be ssl:// or tcp://?'
          : '';
        this.fail(`it sent a frame that is not valid OpenWire: ${messageOf(error)}${hint}`);
      }
    });
    this.socket.on('error', (error) => this.fail(messageOf(error)));
    this.socket.on('close', () => this.fail('it closed the connection'));
    this.write({ kind: 'wireFormatInfo', magic: MAGIC, version: VERSION, properties: this.offer() });
  }

  /** Sends a command that has no response. Commands of one turn go out in one write. */
  write(command: Structure): void {
    if (this.failure) throw this.failure;
    const isFirst = this.output.length === 0;
    writeFrame(this.output, command, this.maxFrameBytes);
    if (isFirst) process.nextTick(() => this.flush());
  }

  /** A refusal by the broker is an error of `errorType`, unless it has a more exact one. It may throw at once. */
  request(command: Structure, errorType: ErrorType): Promise<void> {
    // Ids have 32 bits, and 0 stands for the handshake.
    this.lastCommandId = (this.lastCommandId + 1) | 0 || 1;
    this.write(Object.assign(command, { commandId: this.lastCommandId, responseRequired: true }));
    return this.awaitResponse(this.lastCommandId, errorType);
  }

  fail(reason: string, type: ErrorType = JmsErrors.CONNECTIVITY): void {
    if (this.failure) return;
    const what = this.pending.has(0) ? 'Could not connect to' : 'Lost the connection to';
    this.failure = new MuleError(type, `${what} the broker at ${this.place}: ${reason}`, {
      javaClass: 'javax.jms.JMSException',
    });
    clearTimeout(this.timer);
    this.socket.destroy();
    // Each is logged under its own flow.
    for (const { reject } of this.pending.values()) {
      reject(new MuleError(type, this.failure.message, this.failure.details));
    }
    this.pending.clear();
    this.events.lost(this.failure);
  }

  flush(): void {
    if (this.output.length === 0 || this.failure) return;
    this.socket.write(this.output.result());
    this.output = new Writer(Math.min(this.output.length * 2, 1 << 16));
  }

  private awaitResponse(id: number, errorType: ErrorType): Promise<void> {
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject, errorType }));
  }

  private offer(): Buffer {
    const writer = new Writer();
    writeMap(
      writer,
      objectOf({
        TightEncodingEnabled: false,
        CacheEnabled: false,
        StackTraceEnabled: false,
        SizePrefixDisabled: false,
        TcpNoDelayEnabled: true,
        MaxInactivityDuration: asJava('Long', this.inactivity),
        MaxInactivityDurationInitalDelay: asJava('Long', this.inactivity),
        ProviderName: 'Hinny',
      }),
    );
    return writer.result();
  }

  private handle(command: Structure): void {
    if (this.failure) return;
    if (this.pending.has(0)) this.agree(command as Read<'wireFormatInfo'>);
    else if (command.kind === 'response' || command.kind === 'exceptionResponse') {
      const { requestId, failure } = command as Read<'exceptionResponse'>;
      const pending = this.pending.get(requestId);
      this.pending.delete(requestId);
      if (failure) pending?.reject(refusal(failure, pending.errorType));
      else pending?.resolve();
    } else if (command.kind === 'keepAlive') {
      if (command.responseRequired) this.write({ kind: 'keepAlive' });
    } else if (command.kind === 'connectionError') {
      this.fail((command as Read<'connectionError'>).failure?.message ?? 'it reported an error');
    } else if (command.kind === 'shutdown') this.fail('it is shutting down');
    else this.events.command(command);
  }

  private agree({ magic, version, properties }: Read<'wireFormatInfo'>): void {
    if (magic !== MAGIC || !properties) throw new DataError('it is not the greeting');
    if (version < VERSION) {
      this.fail(`it speaks OpenWire ${version}, and Hinny needs ${VERSION}: upgrade ActiveMQ`);
      return;
    }
    const theirs = readMap(new Reader(properties));
    const lower = (name: string, ours: number): number => {
      const value = theirs.get(name);
      return isNumber(value) ? Math.min(toDouble(value), ours) : ours;
    };
    this.maxFrameBytes = lower('MaxFrameSize', this.maxFrameBytes);
    const inactivity = lower('MaxInactivityDuration', this.inactivity);
    clearTimeout(this.timer);
    if (inactivity > 0) {
      this.timer = setInterval(() => this.checkAlive(inactivity), inactivity / CHECKS_PER_TIMEOUT);
    }
    this.pending.get(0)!.resolve();
    this.pending.delete(0);
  }

  /** It counts checks and not time, so that a pause of this process is not blamed on the broker. */
  private checkAlive(inactivity: number): void {
    if (++this.silentChecks > CHECKS_PER_TIMEOUT + 1) {
      this.fail(`it has been silent for more than ${inactivity} ms`);
    } else this.write({ kind: 'keepAlive' });
  }
}

function openSocket(
  { host, port, isTls }: Address,
  options: UrlOptions,
  tls: TlsContext | undefined,
): Socket {
  if (!isTls) return connectTcp({ host, port });
  const checksName = (options['socket.verifyHostName'] ?? options.verifyHostName) !== 'false';
  return connectTls({
    ...tls?.options(),
    host,
    port,
    ...(!isIP(host) && { servername: host }),
    ...(!checksName && { checkServerIdentity: () => undefined }),
  });
}

const REFUSALS: readonly [javaClass: RegExp, type: ErrorType][] = [
  [/SecurityException$/, JmsErrors.SECURITY],
  [/InvalidDestination|DestinationDoesNotExist/, JmsErrors.DESTINATION_NOT_FOUND],
  // A broker that is full, stopping or has lost its store may well take the same message later.
  [/ResourceAllocation|BrokerStopped|SuppressReply|IOException/, JmsErrors.CONNECTIVITY],
];

function refusal({ className, message }: Failure, usual: ErrorType): MuleError {
  const type = REFUSALS.find(([javaClass]) => javaClass.test(className))?.[1] ?? usual;
  return new MuleError(type, `The broker refused: ${message || className}`, { javaClass: className });
}
