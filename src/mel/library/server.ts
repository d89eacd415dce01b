import { hostname, networkInterfaces, release, tmpdir, userInfo } from 'node:os';
import { sep } from 'node:path';
import { fromBigInt } from '../../values/decimal.ts';
import { objectOf } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import { dateTimeAt, systemZone } from '../../values/zone.ts';
import type { MelHost } from '../host.ts';

export const nanoTime = (): Value => fromBigInt(process.hrtime.bigint());

export function ipAddress(): string {
  const addresses = Object.values(networkInterfaces()).flat();
  return addresses.find((entry) => entry?.family === 'IPv4' && !entry.internal)?.address ?? '127.0.0.1';
}

function locale(): Value {
  const { language, region = '' } = new Intl.Locale(Intl.DateTimeFormat().resolvedOptions().locale);
  return objectOf({ language, country: region });
}

const SYSTEM_PROPERTIES = new Map<string, () => string>([
  ['line.separator', () => '\n'],
  ['file.separator', () => sep],
  ['file.encoding', () => 'UTF-8'],
  ['java.io.tmpdir', tmpdir],
  ['os.name', () => process.platform],
  ['user.dir', () => process.cwd()],
  ['user.home', () => userInfo().homedir],
  ['user.name', () => userInfo().username],
]);

/** The app's properties stand in for the JVM's. */
export function systemProperty(host: MelHost, name: string): string | undefined {
  return host.property(name) ?? SYSTEM_PROPERTIES.get(name)?.();
}

/** The fields of `server`. */
export const SERVER_FIELDS: Record<string, () => Value> = {
  dateTime: () => dateTimeAt(Date.now()),
  nanoTime,
  nanoSeconds: nanoTime,
  env: () => objectOf(process.env as Record<string, string>),
  fileSeparator: () => sep,
  host: hostname,
  ip: ipAddress,
  locale,
  javaVersion: () => process.versions.node,
  javaVendor: () => 'Node.js',
  osName: () => process.platform,
  osArch: () => process.arch,
  osVersion: release,
  timeZone: () => systemZone().id(),
  tmpDir: tmpdir,
  userName: () => userInfo().username,
  userHome: () => userInfo().homedir,
  userDir: () => process.cwd(),
};
