import { createHash, createHmac } from 'node:crypto';
import { STORE_PREFIX } from '../../../engine/stores/backing.ts';
import { decodeData, encodeData } from '../../../formats/index.ts';
import { StateConflict, type StateStore } from '../../../state/store.ts';
import { wildcardPattern } from '../engine/name-patterns.ts';

/** An object store, so that `hinny store` shows and removes its keys. */
const HOST_KEY_SPACE = `${STORE_PREFIX}ssh-host-keys`;

/** What is known of one server's keys. */
export interface HostKeys {
  /** The kinds of key to ask it for first. */
  readonly types: readonly string[];
  /** Resolves to why the key is refused, if it is. */
  objection(key: Buffer): Promise<string | undefined>;
}

/** An OpenSSH known_hosts file, with hashed names, wildcards and revoked keys. */
export function knownHosts(text: string, fileName: string, host: string, port: number): HostKeys {
  const name = (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
  const lines = text.split('\n').map((line) => line.trim().split(/\s+/));
  const revoked = lines.filter(([marker]) => marker === '@revoked').map((line) => line[3]);
  const linesFor = (wanted: string): string[][] =>
    lines.filter(([hosts = '']) => !/^[#@]/.test(hosts) && namesHost(hosts, wanted));
  // As in OpenSSH, a line with no port serves any port that has no line of its own.
  const known = [linesFor(name), linesFor(host.toLowerCase())].find((found) => found.length > 0) ?? [];
  return {
    types: known.map(([, type = '']) => type),
    async objection(key) {
      const offered = key.toString('base64');
      if (revoked.includes(offered)) return `its key ${fingerprintOf(key)} is revoked in ${fileName}`;
      if (known.some((line) => line[2] === offered)) return undefined;
      return `its key ${fingerprintOf(key)} is not the one that ${fileName} has for ${name}`;
    },
  };
}

/** Trust on first use. */
export async function rememberedKey(state: StateStore, host: string, port: number): Promise<HostKeys> {
  const place = { space: HOST_KEY_SPACE, key: `${host.toLowerCase()}:${port}` };
  async function recall(): Promise<string | undefined> {
    const entry = await state.get(place.space, place.key);
    return entry && (decodeData(entry.value)[0] as string);
  }
  async function remember(description: string): Promise<string | undefined> {
    try {
      await state.commit([
        { kind: 'expect', ...place, value: undefined },
        { kind: 'put', ...place, value: encodeData([description]) },
      ]);
    } catch (error) {
      if (!(error instanceof StateConflict)) throw error;
    }
    return recall();
  }

  const known = await recall();
  return {
    types: known?.split(' ', 1) ?? [],
    async objection(key) {
      const offered = `${key.toString('latin1', 4, 4 + key.readUInt32BE(0))} ${fingerprintOf(key)}`;
      const expected = known ?? (await remember(offered));
      if (expected === offered) return undefined;
      return `its host key has changed from ${expected} to ${offered}. If that is expected, run: hinny store remove APP ${place.key}`;
    },
  };
}

function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

function namesHost(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|')) {
    const [, , salt = '', hash] = hosts.split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  }
  const matching = hosts
    .split(',')
    .filter((pattern) => wildcardPattern(pattern.replace(/^!/, ''), false)(name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}
