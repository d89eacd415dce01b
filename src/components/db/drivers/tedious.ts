// The `tedious` driver, with the two things that it has no option for: exact values, and insisting on TLS.
import { optionalDriver } from './optional-driver.ts';
import { exactValue, type Metadata } from './sql-server-columns.ts';
import type { TypeName } from './sql-server-parameters.ts';

const INSTALL_AS = 'tedious@19';

export type DriverError = Error & { number?: number; code?: string };
type Callback = (error?: DriverError, rowCount?: number) => void;

/** The part of the driver that is used. */
interface Tedious {
  Connection: new (config: object) => Client;
  Request: new (text: string, callback: Callback) => Request;
  TYPES: Record<TypeName, object>;
}

export interface Client {
  readonly config: { readonly options: { readonly encrypt: boolean | 'strict' } };
  readonly inTransaction: boolean;
  on(event: 'error' | 'end' | 'secure', listener: () => void): void;
  connect(callback: Callback): void;
  sendLogin7Packet(): void;
  execSql(request: Request): void;
  execSqlBatch(request: Request): void;
  cancel(): void;
  close(): void;
}

export interface Request {
  addParameter(name: string, type: object, value: unknown, options?: object): void;
  addOutputParameter(name: string, type: object, value: unknown, options?: object): void;
  on(event: 'columnMetadata', listener: (columns: Metadata[]) => void): void;
  on(event: 'row', listener: (fields: { value: unknown }[]) => void): void;
  on(event: 'returnValue', listener: (name: string, value: unknown, metadata: Metadata) => void): void;
}

interface ValueParser {
  readValue(
    bytes: Buffer,
    start: number,
    metadata: Metadata,
    options: object,
  ): { value: unknown; offset: number };
}

export class NoTlsOffered extends Error {}

/** The options of Hinny's clients. A program that embeds Hinny may have others, which are left alone. */
const exactClients = new WeakSet<object>();
let loaded: Tedious | undefined;

export function tedious(): Tedious {
  if (!loaded) {
    const driver = optionalDriver<Tedious>('tedious', INSTALL_AS);
    readExactly(optionalDriver<ValueParser>('tedious/lib/value-parser.js', INSTALL_AS));
    loaded = driver;
  }
  return loaded;
}

export function newClient(config: object): Client {
  const client = new (tedious().Connection)(config);
  exactClients.add(client.config.options);
  // With `strict`, TLS comes before anything else.
  if (client.config.options.encrypt === true) logInOnlyOverTls(client);
  return client;
}

/** The driver makes a double of each decimal, and drops each offset, so their bytes are read again. */
function readExactly(parser: ValueParser): void {
  const { readValue } = parser;
  parser.readValue = (bytes, start, metadata, options) => {
    const result = readValue(bytes, start, metadata, options);
    if (result.value !== null && exactClients.has(options)) {
      result.value = exactValue(metadata, bytes, start, result.offset, result.value);
    }
    return result;
  };
}

/** Left alone, the driver sends the password in the clear to a server that says that it has no TLS. */
function logInOnlyOverTls(client: Client): void {
  const logIn = client.sendLogin7Packet.bind(client);
  let isSecure = false;
  client.on('secure', () => {
    isSecure = true;
  });
  client.sendLogin7Packet = () => {
    if (!isSecure) throw new NoTlsOffered('the server does not support TLS');
    // The server may send the client on to another, which has to offer it too.
    isSecure = false;
    logIn();
  };
}
