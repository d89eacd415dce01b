import { type MuleError, messageOf } from '../../../engine/mule-error.ts';
import { Binary } from '../../../values/binary.ts';
import { Decimal } from '../../../values/decimal.ts';
import { EMPTY_OBJECT, objectOf } from '../../../values/object.ts';
import { LocalDate, LocalDateTime, ZonedDateTime } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import { dateTimeAt, systemZone } from '../../../values/zone.ts';
import { connectionLost, statementFailed } from '../errors.ts';
import { withArguments } from '../sql/call.ts';
import { render, type Sql, type Statement } from '../sql/statement.ts';
import type { CallRequest, Connection, Target, Written } from './driver.ts';
import { optionalDriver } from './optional-driver.ts';
import { type ColumnReader, Results } from './results.ts';
import { readNumber, sqlText } from './sql-values.ts';

/** The part of `oracledb` that is used. */
type Oracle = Record<'STRING' | 'BUFFER' | 'CURSOR' | 'DATE' | 'BIND_OUT' | 'BIND_INOUT', unknown> & {
  getConnection(settings: object): Promise<Client>;
};

interface Metadata {
  readonly name: string;
  readonly dbTypeName: string;
}

interface ResultSet {
  readonly metaData: Metadata[];
  getRows(count: number): Promise<unknown[][]>;
  close(): Promise<void>;
}

interface Reply {
  readonly rowsAffected?: number;
  readonly lastRowid?: string;
  readonly resultSet?: ResultSet;
  readonly implicitResults?: ResultSet[];
  readonly outBinds?: Record<string, unknown>;
}

interface Client extends Record<'commit' | 'rollback' | 'break' | 'close', () => Promise<void>> {
  execute(text: string, binds: object, options: object): Promise<Reply>;
  isHealthy(): boolean;
}

const FETCH_ROWS = 500;
const LONGEST_OUTPUT = 32_767;
const TIME_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF9';
const CONNECTION_CODES = /^(NJS-(003|500|501|521)|DPI-10(10|80)|ORA-0(0028|1012|1089|2396|311[34]|3135))/;
const STATES: readonly (readonly [codes: RegExp, state: string])[] = [
  [/^ORA-(009\d\d|06550)/, '42'],
  [/^ORA-(00001|01400|0229\d)/, '23'],
  [/^ORA-00060/, '40'],
];

export async function connect({ host, user, password, connectTimeout }: Target): Promise<Connection> {
  const oracle = optionalDriver<Oracle>('oracledb', 'oracledb');
  const settings = { connectString: host, user, password, connectTimeout: connectTimeout / 1000 };
  const client = await oracle.getConnection(settings).catch((cause) => {
    // With a new id in each message, one outage would be logged as many.
    throw new Error(messageOf(cause).replace(/ ?\(CONNECTION_ID=[^)]*\)/g, ''), { cause });
  });
  const connection = new OracleConnection(oracle, client);
  try {
    await client.execute("ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,'", {}, {});
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

class OracleConnection implements Connection {
  isBroken = false;
  private readonly oracle: Oracle;
  private readonly client: Client;
  private autoCommit = true;

  constructor(oracle: Oracle, client: Client) {
    this.oracle = oracle;
    this.client = client;
  }

  async run(sql: Sql, values: readonly Value[], results?: Results): Promise<number> {
    const reply = await this.execute(textOf(sql, values), bindsOf(values));
    if (reply.resultSet) await this.read(reply.resultSet, results ?? new Results(0));
    return reply.rowsAffected ?? 0;
  }

  async runForKeys(
    statement: Statement,
    values: readonly Value[],
    columns: readonly string[],
  ): Promise<Written> {
    const keyNames = columns.map((_, index) => `key${index}`);
    const into = keyNames.map((name) => `:${name}`).join(', ');
    const returning = columns.length > 0 ? ` RETURNING ${columns.join(', ')} INTO ${into}` : '';
    const outputs = keyNames.map((name) => [name, { dir: this.oracle.BIND_OUT, type: this.oracle.STRING }]);
    const reply = await this.execute(textOf(statement, values) + returning, {
      ...bindsOf(values),
      ...Object.fromEntries(outputs),
    });
    const count = reply.rowsAffected ?? 0;
    if (count === 0) return { count, keys: EMPTY_OBJECT };
    if (columns.length === 0) return { count, keys: objectOf({ ROWID: reply.lastRowid ?? null }) };
    const keys = columns.map((column, index) => {
      const [key] = reply.outBinds![keyNames[index]!] as (string | null)[];
      return [column.toUpperCase(), /^(0|-?[1-9]\d*)$/.test(key ?? '') ? readNumber(key!) : key];
    });
    return { count, keys: objectOf(Object.fromEntries(keys)) };
  }

  async call({ statement, call, parameters, results }: CallRequest): Promise<Map<string, Value>> {
    const names = [...parameters.keys()];
    const bindName = (name: string): string => `p${names.indexOf(name)}`;
    const result = call?.result ? `:${bindName(call.result)} := ` : '';
    const sql = call ? withArguments(`BEGIN ${result}${call.routine}(`, call.args, '); END;') : statement;
    const text = render(sql, (index) => {
      const name = sql.names[index]!;
      const { value, isOutput } = parameters.get(name)!;
      return placeholder(bindName(name), isOutput ? null : value);
    });
    const binds = [...parameters].map(([name, { value, type, isInput, isOutput }]) => {
      if (!isOutput) return [bindName(name), rawOf(value)];
      const dir = isInput ? this.oracle.BIND_INOUT : this.oracle.BIND_OUT;
      const val = value === null || value instanceof Binary ? rawOf(value) : sqlText(value);
      return [bindName(name), { dir, val, type: this.outputType(type), maxSize: LONGEST_OUTPUT }];
    });
    const reply = await this.execute(text, Object.fromEntries(binds));
    for (const set of reply.implicitResults ?? []) await this.read(set, results);
    const outputs = new Map<string, Value>();
    for (const name of names.filter((name) => parameters.get(name)!.isOutput)) {
      outputs.set(name, await this.outputValue(reply.outBinds![bindName(name)]));
    }
    return outputs;
  }

  async begin(): Promise<void> {
    this.autoCommit = false;
  }

  async commit(): Promise<void> {
    await this.guarded(this.client.commit());
    this.autoCommit = true;
  }

  async rollback(): Promise<void> {
    await this.guarded(this.client.rollback());
    this.autoCommit = true;
  }

  cancel(): Promise<void> {
    return this.client.break();
  }

  async close(): Promise<void> {
    this.isBroken = true;
    await this.client.close().catch(() => {});
  }

  private outputType(declared = ''): unknown {
    if (declared.endsWith('CURSOR')) return this.oracle.CURSOR;
    if (/^(DATE|TIME)/.test(declared)) return this.oracle.DATE;
    return /BINARY|BLOB/.test(declared) ? this.oracle.BUFFER : this.oracle.STRING;
  }

  private async outputValue(raw: unknown): Promise<Value> {
    if (typeof raw !== 'object' || raw === null || !('getRows' in raw)) return readField(raw ?? null);
    const results = new Results();
    await this.read(raw as ResultSet, results);
    return results.rows();
  }

  private execute(text: string, binds: object): Promise<Reply> {
    const fetchTypeHandler = ({ dbTypeName }: Metadata): object | undefined => {
      if (/^(NUMBER|N?CLOB)$/.test(dbTypeName)) return { type: this.oracle.STRING };
      return dbTypeName === 'BLOB' ? { type: this.oracle.BUFFER } : undefined;
    };
    const options = {
      autoCommit: this.autoCommit,
      resultSet: true,
      fetchArraySize: FETCH_ROWS,
      fetchTypeHandler,
    };
    return this.guarded(this.client.execute(text, binds, options));
  }

  private async read(set: ResultSet, results: Results): Promise<void> {
    const readerOf = (type: string): ColumnReader => (type === 'NUMBER' ? readNumber : readField);
    results.beginSet(set.metaData.map(({ name, dbTypeName }) => ({ name, read: readerOf(dbTypeName) })));
    try {
      for (let count = 0; count < results.maxRows; count += FETCH_ROWS) {
        const rows = await this.guarded(set.getRows(FETCH_ROWS));
        for (const row of rows) results.addRow(row);
        if (rows.length < FETCH_ROWS) break;
      }
    } finally {
      await this.guarded(set.close());
    }
  }

  private guarded<T>(work: Promise<T>): Promise<T> {
    return work.catch((error) => Promise.reject(this.translate(error)));
  }

  private translate(error: unknown): MuleError {
    const description = messageOf(error);
    this.isBroken ||= CONNECTION_CODES.test(description) || !this.client.isHealthy();
    if (this.isBroken) return connectionLost(error);
    return statementFailed(STATES.find(([codes]) => codes.test(description))?.[1] ?? '', description, error);
  }
}

function textOf(sql: Sql, values: readonly Value[]): string {
  return render(sql, (index) => placeholder(`p${index}`, values[index]!));
}

function bindsOf(values: readonly Value[]): object {
  return Object.fromEntries(values.map((value, index) => [`p${index}`, rawOf(value)]));
}

/** Decimals and times go as text, and are converted by the server, since the driver's types would round them. */
function placeholder(name: string, value: Value): string {
  if (value instanceof Decimal) return `TO_NUMBER(:${name})`;
  const isTime =
    value instanceof LocalDate || value instanceof LocalDateTime || value instanceof ZonedDateTime;
  return isTime ? `TO_TIMESTAMP(:${name}, '${TIME_FORMAT}')` : `:${name}`;
}

function rawOf(value: Value): unknown {
  if (value === null || typeof value === 'number') return value;
  if (typeof value === 'boolean') return Number(value);
  return value instanceof Binary ? value.bytes() : sqlText(value, systemZone());
}

function readField(raw: unknown): Value {
  if (raw instanceof Date) return dateTimeAt(raw.getTime()).toLocalDateTime();
  if (Buffer.isBuffer(raw)) return Binary.of(raw);
  return typeof raw === 'object' && raw !== null ? JSON.stringify(raw) : (raw as Value);
}
