import { readFile } from 'node:fs/promises';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import type { Target } from './driver.ts';

/** Connects as the TLS mode asks. Only `preferred` goes on in the clear, and only if the server has no TLS. */
export async function connectWithTls<T>(
  target: Target,
  connect: (options: ConnectionOptions | undefined) => Promise<T>,
  serverHasNoTls: (error: unknown) => boolean,
): Promise<T> {
  if (target.tls.mode === 'disabled') return connect(undefined);
  try {
    return await connect(await tlsOptions(target));
  } catch (error) {
    if (target.tls.mode === 'preferred' && serverHasNoTls(error)) return connect(undefined);
    throw error;
  }
}

async function tlsOptions({ tls, host }: Target): Promise<ConnectionOptions> {
  const files = Object.entries(tls.files).map(async ([name, path]) => [name, await readFile(path)]);
  return {
    ...Object.fromEntries(await Promise.all(files)),
    passphrase: tls.passphrase,
    rejectUnauthorized: tls.mode.startsWith('verify'),
    checkServerIdentity: (_, certificate) =>
      tls.mode === 'verify-full' ? checkServerIdentity(tls.serverName ?? host, certificate) : undefined,
  };
}
