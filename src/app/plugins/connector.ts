import { DataError } from '../../values/data-error.ts';
import { didYouMean } from '../../values/did-you-mean.ts';

/** The values of an element's settings, with expressions evaluated. One that is not written is absent. */
export type ConnectorSettings = Readonly<Record<string, unknown>>;

/** A message in JavaScript data. With a `mimeType`, the payload is the text or bytes of a document. */
export interface ConnectorMessage {
  readonly payload?: unknown;
  readonly mimeType?: string;
  readonly attributes?: unknown;
}

export interface OperationInput<Connection> {
  readonly settings: ConnectorSettings;
  /** What the configuration's `open` gave, if the element has a `config-ref`. */
  readonly connection: Connection;
  /** Parsed, if it is a document. */
  readonly payload: unknown;
  readonly text: string;
  readonly bytes: Uint8Array;
  readonly attributes: unknown;
  readonly vars: Readonly<Record<string, unknown>>;
}

export interface SourceInput<Connection> {
  readonly settings: ConnectorSettings;
  readonly connection: Connection;
  /**
   * Runs the flow. It resolves when the flow has succeeded or the message is in the failed list, so acknowledge
   * the message then. It rejects if Hinny could not keep the message.
   */
  emit(message: ConnectorMessage): Promise<void>;
}

export interface PollInput<Connection> {
  readonly settings: ConnectorSettings;
  readonly connection: Connection;
  /** The last one that a poll gave, or the text of `hinny watermark set`. At first there is none. */
  readonly mark: unknown;
}

export interface PollResult {
  /** An `id` names the message in the failed list. Messages with the same one run in order. */
  readonly messages: readonly (ConnectorMessage & { readonly id?: string | number })[];
  /** How far the source has now read. It is stored in the same commit as the messages. */
  readonly mark?: unknown;
  /** Whether to poll again at once, for the next page. */
  readonly more?: boolean;
}

interface ElementOfConnector {
  /** The attributes that it takes. Each may also be written as a child element that holds text. */
  readonly settings?: readonly string[];
}

export interface ConnectorConfig<Connection> extends ElementOfConnector {
  /** The element's name. The default is `config`. */
  readonly name?: string;
  /** The name of a child element that may hold the settings too, as a Mule 4 connection does. */
  readonly connection?: string;
  /** Called on first use, and again on the next use if it throws. */
  open(settings: ConnectorSettings): Connection | Promise<Connection>;
  close?(connection: Connection): unknown;
}

export interface ConnectorOperation<Connection> extends ElementOfConnector {
  /**
   * Returns the new message, or nothing to leave it as it is. An error with a `type`, such as `CONNECTIVITY`
   * or `NOT_FOUND`, becomes a Mule error of that type in the connector's namespace.
   */
  run(
    input: OperationInput<Connection>,
  ): ConnectorMessage | undefined | Promise<ConnectorMessage | undefined>;
}

export interface PushingSource<Connection> extends ElementOfConnector {
  /** Returns a function that stops it. */
  start(input: SourceInput<Connection>): (() => unknown) | Promise<() => unknown>;
}

export interface PollingSource<Connection> extends ElementOfConnector {
  /** Called on each tick of the element's `scheduling-strategy`. */
  poll(input: PollInput<Connection>): PollResult | Promise<PollResult>;
}

export type ConnectorSource<Connection> = PushingSource<Connection> | PollingSource<Connection>;

export interface Connector<Connection = unknown> {
  /** The last part of the namespace URI, such as `kafka` or `java`; `core` for elements with no prefix. */
  readonly prefix: string;
  readonly config?: ConnectorConfig<Connection>;
  readonly operations?: Readonly<Record<string, ConnectorOperation<Connection>>>;
  readonly sources?: Readonly<Record<string, ConnectorSource<Connection>>>;
}

/** Checks a connector's shape. Pass the result to `loadApp`, or export it as a plug-in's default. */
export function defineConnector<Connection = undefined>(
  connector: Connector<Connection>,
): Connector<Connection> {
  if (typeof connector?.prefix !== 'string') {
    throw new DataError('A connector needs a "prefix", such as "kafka"');
  }
  const { prefix, config, operations = {}, sources = {} } = connector;
  checkKeys(`The connector "${prefix}"`, connector, ['prefix', 'config', 'operations', 'sources']);
  if (config) checkElement(`${prefix}:config`, config, ['open']);
  for (const [name, operation] of Object.entries(operations))
    checkElement(`${prefix}:${name}`, operation, ['run']);
  for (const [name, source] of Object.entries(sources))
    checkElement(`${prefix}:${name}`, source, ['start', 'poll']);
  return connector;
}

function checkKeys(subject: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown) throw new DataError(`${subject} has no part "${unknown}".${didYouMean(unknown, known)}`);
}

/** An element has exactly one of `methods`. */
function checkElement(name: string, element: ElementOfConnector, methods: readonly string[]): void {
  const given = methods.filter((method) => typeof Object(element)[method] === 'function');
  if (given.length !== 1) throw new DataError(`${name} needs one function "${methods.join('" or "')}"`);
  if (!Array.isArray(element.settings ?? []))
    throw new DataError(`The "settings" of ${name} must be an array of names`);
}
