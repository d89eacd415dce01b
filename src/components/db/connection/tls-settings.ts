// Each Java driver spells TLS in its own way.
import { ConfigError } from '../../../engine/spec/element.ts';
import type { Dialect, TlsSettings } from '../drivers/driver.ts';

type Mode = TlsSettings['mode'];

/** Gives a parameter's value, and notes that it has been understood. */
export type Take = (name: string) => string | undefined;

const MODES: Readonly<Record<string, Mode>> = {
  disable: 'disabled',
  disabled: 'disabled',
  allow: 'preferred',
  prefer: 'preferred',
  preferred: 'preferred',
  require: 'required',
  required: 'required',
  trust: 'required',
  'verify-ca': 'verify-ca',
  'verify-full': 'verify-full',
  'verify-identity': 'verify-full',
  authenticate: 'verify-full',
};

const FILE_PARAMETERS = [
  ['ca', 'sslrootcert'],
  ['ca', 'serversslcert'],
  ['ca', 'servercertificate'],
  ['cert', 'sslcert'],
  ['key', 'sslkey'],
] as const;

export function tlsSettings(dialect: Dialect, take: Take, localPath: (path: string) => string): TlsSettings {
  if (dialect.name === 'SQLite' || dialect.name === 'Oracle') return { mode: 'disabled', files: {} };
  const files: Record<string, string> = {};
  for (const [kind, parameter] of FILE_PARAMETERS) {
    const path = take(parameter);
    if (path && path !== 'system') files[kind] = localPath(path);
  }
  const flag = (name: string): boolean | undefined => toFlag(name, take(name));
  const implied = { MySQL: mysqlMode, PostgreSQL: postgresMode, 'SQL Server': sqlServerMode }[dialect.name];
  const fallback = implied(flag, take);
  const mode = namedMode(take('sslmode')) ?? fallback;
  // Whoever names a certificate authority expects it to be checked.
  const checksAuthority = files.ca !== undefined && (mode === 'required' || mode === 'preferred');
  return {
    mode: checksAuthority ? 'verify-ca' : mode,
    serverName: take('hostnameincertificate'),
    passphrase: take('sslpassword'),
    files,
  };
}

type Flags = (name: string) => boolean | undefined;

function mysqlMode(flag: Flags): Mode {
  const [use, require] = ['usessl', 'requiressl'].map(flag);
  const [verify, trust] = ['verifyservercertificate', 'trustservercertificate'].map(flag);
  if (use === false) return 'disabled';
  if (verify || trust === false) return 'verify-ca';
  return use || require ? 'required' : 'preferred';
}

function postgresMode(flag: Flags, take: Take): Mode {
  const factory = take('sslfactory');
  const trustsAll = factory?.endsWith('.NonValidatingFactory');
  if (factory && !trustsAll && !/\.(DefaultJavaSSL|LibPQ)Factory$/.test(factory)) {
    throw new ConfigError('"sslfactory" names a Java class: use sslmode and sslrootcert', {
      code: 'unsupported',
    });
  }
  if (!flag('ssl')) return 'preferred';
  return trustsAll ? 'required' : 'verify-full';
}

function sqlServerMode(flag: Flags, take: Take): Mode {
  const trustsAll = flag('trustservercertificate');
  if (take('encrypt')?.toLowerCase() === 'strict') return 'verify-full';
  const encrypts = flag('encrypt');
  if (encrypts === undefined) return namedMode(take('ssl')) ?? 'preferred';
  if (!encrypts) return 'disabled';
  return trustsAll ? 'required' : 'verify-full';
}

function namedMode(text: string | undefined): Mode | undefined {
  if (text === undefined) return undefined;
  const name = text.toLowerCase().replace('_', '-');
  if (Object.hasOwn(MODES, name)) return MODES[name];
  throw new ConfigError(
    `"${text}" is not a TLS mode: use disable, prefer, require, verify-ca or verify-full`,
  );
}

function toFlag(name: string, text: string | undefined): boolean | undefined {
  if (text === undefined) return undefined;
  if (/^(true|yes|1|)$/i.test(text)) return true;
  if (/^(false|no|0)$/i.test(text)) return false;
  throw new ConfigError(`The connection parameter "${name}" must be true or false`);
}
