import { DataError } from '../values/data-error.ts';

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
  /** Runs the flow. Acknowledge the message once it resolves; it rejects if the flow failed. */
  emit(message: ConnectorMessage): Promise<void>;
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
  /** Called on first use, and again after it has failed. */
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

export interface ConnectorSource<Connection> extends ElementOfConnector {
  /** Returns a function that stops it. */
  start(input: SourceInput<Connection>): (() => unknown) | Promise<() => unknown>;
}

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
  const required = [
    ...(connector.config ? [['config', 'open', connector.config.open] as const] : []),
    ...Object.entries(connector.operations ?? {}).map(([name, { run }]) => [name, 'run', run] as const),
    ...Object.entries(connector.sources ?? {}).map(([name, { start }]) => [name, 'start', start] as const),
  ];
  for (const [name, method, given] of required) {
    if (typeof given !== 'function') {
      throw new DataError(`${connector.prefix}:${name} needs a function "${method}"`);
    }
  }
  return connector;
}
