import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import { messageOf } from '../mule-error.ts';

const jks = onDemand<typeof import('jks-js')>('jks-js');

export interface StoreFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly password: string | undefined;
  readonly keyPassword?: string | undefined;
}

/** In PEM. */
interface StoreEntry {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** The entries of a JKS or PKCS #12 store, by alias. A PEM file is one entry. */
function entriesOf({ path, bytes, password = '', keyPassword }: StoreFile): Record<string, StoreEntry> {
  const buffer = Buffer.from(bytes);
  if (buffer.includes('-----BEGIN ')) return { pem: { cert: buffer.toString(), key: buffer.toString() } };
  try {
    return jks().toPem(buffer, password, keyPassword);
  } catch (error) {
    throw new DataError(
      `${path} cannot be opened as a JKS or PKCS #12 store. Check its password. (${messageOf(error)})`,
    );
  }
}

export function trustedCertificates(store: StoreFile): string[] {
  const certificates = Object.values(entriesOf(store)).flatMap(({ ca, cert }) => ca ?? cert ?? []);
  if (certificates.length === 0) throw new DataError(`${store.path} holds no certificate`);
  return certificates;
}

export function identityOf(store: StoreFile, alias: string | undefined): { cert: string; key: string } {
  const entries = Object.entries(entriesOf(store)).filter(([, { key, cert }]) => key && cert);
  const found = entries.find(
    ([name]) => alias === undefined || [alias.toLowerCase(), 'pem'].includes(name.toLowerCase()),
  );
  if (!found) {
    throw new DataError(
      `${store.path} holds no private key${alias === undefined ? '' : ` named "${alias}"`}`,
    );
  }
  return { cert: found[1].cert!, key: found[1].key! };
}
