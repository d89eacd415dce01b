import { constant, type Dynamic } from '../../../engine/expression.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import { defineRole, type Role } from '../../../engine/spec/element.ts';
import {
  type Reconnection,
  type ReconnectStrategy,
  reconnecting,
} from '../../../engine/spec/reconnection.ts';
import { all, andThen } from '../../../values/maybe-promise.ts';
import { connectionFailed } from '../errors.ts';
import { Database } from './database.ts';
import { type Address, parseJdbcUrl } from './jdbc-url.ts';
import { DEFAULT_POOL, type PoolSettings } from './pool.ts';
import { targetOf, type Warn } from './target.ts';

/** For a configuration whose settings hold expressions. */
const KEPT_DATABASES = 100;

export interface DatabaseConfig {
  /** It depends on the event if the connection's settings hold expressions. */
  readonly database: Dynamic<Database>;
  readonly reconnect: ReconnectStrategy | undefined;
}

export const DATABASE: Role<DatabaseConfig> = defineRole('database configuration');

/** A connection's attributes, worked out for one event. */
export type Attributes = Readonly<Record<string, string | undefined>>;

export interface ConnectionDefinition {
  /** Every connection may have a `url`, which then stands for its other attributes, except the login. */
  readonly attributes: Readonly<Record<string, Dynamic<string> | undefined>>;
  readonly properties: readonly (readonly [key: string, value: Dynamic<string>])[];
  address(attributes: Attributes): Address;
  readonly pool?: PoolSettings | undefined;
  readonly isolation?: string | undefined;
  readonly connectTimeout?: number | undefined;
  readonly reconnection?: Partial<Reconnection> | undefined;
}

export function databaseConfig(definition: ConnectionDefinition, context: BuildContext): DatabaseConfig {
  const { runtime } = context;
  const { attributes, properties, reconnection } = definition;
  const names = Object.keys(attributes).filter((name) => attributes[name] !== undefined);
  const settings = [...names.map((name) => attributes[name]!), ...properties.map(([, value]) => value)];
  /** The least recently used first. */
  const databases = new Map<string, Database>();
  runtime.onStop(async () => {
    await Promise.all([...databases.values()].map((database) => database.close()));
  });

  function newDatabase(texts: readonly string[], warn: Warn): Database {
    const given: Attributes = Object.fromEntries(names.map((name, index) => [name, texts[index]]));
    const address = given.url ? parseJdbcUrl(given.url) : definition.address(given);
    const extra = properties.map(([name], index) => [name, texts[names.length + index]!] as const);
    const parameters = [...extra, ...address.parameters];
    const login = { user: given.user, password: given.password, connectTimeout: definition.connectTimeout };
    const target = targetOf({ ...address, parameters }, login, context, warn);
    return new Database(target, definition.pool ?? DEFAULT_POOL, definition.isolation);
  }

  function databaseFor(texts: readonly string[], warn: Warn): Database {
    const key = JSON.stringify(texts);
    const database = databases.get(key) ?? newDatabase(texts, warn);
    databases.delete(key);
    makeRoom(databases);
    databases.set(key, database);
    return database;
  }

  const reconnect = reconnection?.strategy;
  if (settings.some((setting) => setting.constant === undefined)) {
    const warn: Warn = (message) => runtime.log.warn(message);
    const database: Dynamic<Database> = (event) =>
      andThen(all(settings.map((setting) => setting(event))), (texts) => databaseFor(texts, warn));
    return { database, reconnect };
  }
  const blank = blankAddress(attributes);
  if (blank) {
    const message = `The connection's "${blank}" is empty: give its property a value, for instance with -D`;
    context.warn('empty-property', message);
    return { database: () => Promise.reject(connectionFailed(message)), reconnect: undefined };
  }
  const texts = settings.map((setting) => setting.constant!);
  const database = databaseFor(texts, (message) => context.warn('ignored-parameter', message));
  if (reconnection?.failsDeployment) {
    const test = (): Promise<void> => database.use({}, async () => {});
    runtime.onStart(() => (reconnect ? reconnecting(reconnect, runtime, test) : test()));
  }
  return { database: constant(database), reconnect };
}

function makeRoom(databases: Map<string, Database>): void {
  for (const [key, database] of databases) {
    if (databases.size < KEPT_DATABASES) return;
    if (!database.isDisposable) continue;
    databases.delete(key);
    void database.close();
  }
}

/** Templates ship with empty properties, which are for a deployment to fill. */
function blankAddress({ url, host }: ConnectionDefinition['attributes']): string | undefined {
  if (url?.constant || host?.constant) return undefined;
  return (host && 'host') ?? (url && 'url');
}
