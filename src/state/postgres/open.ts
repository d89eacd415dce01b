import type Pg from 'pg';
import { type OpenOptions, type StateStore, StateUnavailable } from '../store.ts';
import { type Address, parseAddress } from './address.ts';
import { Connections, unusable } from './connections.ts';
import { PostgresStore } from './postgres-store.ts';
import { appsIn, migrate, noteFlows } from './schema.ts';

export async function openPostgresStore(url: string, options: OpenOptions): Promise<StateStore> {
  const address = parseAddress(url);
  try {
    const store = new PostgresStore(address, await prepareSchema(address, options), options);
    await store.join();
    return store;
  } catch (error) {
    throw unusable(address, error);
  }
}

/** Resolves to the name of the app. */
async function prepareSchema(address: Address, options: OpenOptions): Promise<string> {
  const connections = new Connections(address, 'public', 'hinny');
  try {
    const client = await connections.connect();
    const app = address.app ?? options.app ?? (await onlyApp(client, address));
    const isNew = await migrate(client, app, address.label);
    if (options.flows && !(await noteFlows(client, app, options.flows, address.app !== undefined))) {
      throw new StateUnavailable(
        `${address.label} holds the state of another app called "${app}", which has none of this one's flows. ` +
          `Add ?app=NAME to the URL: a new name to keep them apart, or "${app}" if it is the same app`,
      );
    }
    const others = isNew ? (await appsIn(client)).filter((name) => name !== app) : [];
    if (others.length > 0) {
      options.warn?.(
        `${address.label} had no state for "${app}", so it starts empty. To use that of ` +
          `${others.join(', ')} instead, add ?app=NAME to the URL.`,
      );
    }
    await client.end();
    return app;
  } finally {
    connections.cut();
  }
}

async function onlyApp(client: Pg.Client, { label }: Address): Promise<string> {
  const apps = await appsIn(client);
  if (apps.length === 1) return apps[0]!;
  const found = apps.length === 0 ? 'no app' : apps.join(', ');
  throw new StateUnavailable(`${label} holds the state of ${found}. Name the app: add ?app=NAME to the URL`);
}
