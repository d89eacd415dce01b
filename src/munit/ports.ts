import { type AddressInfo, createServer, type Server } from 'node:net';
import { DataError } from '../values/data-error.ts';

export interface PortRequest {
  readonly property: string;
  readonly min?: number | undefined;
  readonly max?: number | undefined;
}

/** A free port for each property. All are held until the last is found, so that no two are the same. */
export async function freePorts(requests: readonly PortRequest[]): Promise<Record<string, string>> {
  const held: [string, Server][] = [];
  try {
    for (const request of requests) held.push([request.property, await holdPort(request)]);
    return Object.fromEntries(
      held.map(([name, server]) => [name, `${(server.address() as AddressInfo).port}`]),
    );
  } finally {
    await Promise.all(held.map(([, server]) => new Promise((closed) => server.close(closed))));
  }
}

async function holdPort({ property, min, max }: PortRequest): Promise<Server> {
  const [first, last] = min || max ? [min ?? 1024, Math.min(max ?? 65_535, 65_535)] : [0, 0];
  for (let port = first; port <= last; port++) {
    const server = await new Promise<Server | undefined>((resolve) => {
      const candidate: Server = createServer()
        .once('error', () => resolve(undefined))
        .listen(port, () => resolve(candidate));
    });
    if (server) return server;
  }
  throw new DataError(`No port from ${first} to ${last} is free for "${property}"`);
}
