import type { Algorithms } from 'ssh2';
import { escapeForRegex } from '../engine/name-patterns.ts';

const SETTINGS: Readonly<Record<string, keyof Algorithms>> = {
  kexalgorithms: 'kex',
  ciphers: 'cipher',
  hostkeyalgorithms: 'serverHostKey',
  macs: 'hmac',
};

const RSA_SIGNATURES = ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'];

/**
 * `config` is in the form of sshd_config. A server with several host keys shows the first kind that we name,
 * so the kinds that we know come first.
 */
export function algorithmsFor(config: string, knownKeyTypes: readonly string[]): Algorithms {
  const known = knownKeyTypes.flatMap((type) => (type === 'ssh-rsa' ? RSA_SIGNATURES : [type]));
  const chosen: Record<string, unknown> = {};
  if (known.length > 0) {
    chosen.serverHostKey = { remove: patterns(known), prepend: patterns(known.toReversed()) };
  }
  for (const line of config.split('\n')) {
    const [, setting, list = ''] = /^\s*([^#\s=]+)[\s=]*(.*)/.exec(line) ?? [];
    if (setting === undefined) continue;
    const kind = SETTINGS[setting.toLowerCase()];
    if (!kind) {
      throw new Error(
        `sshConfigOverride can set KexAlgorithms, Ciphers, HostKeyAlgorithms and MACs, but not ${setting}`,
      );
    }
    const names: string[] = list.match(/[^\s,+^-][^\s,]*/g) ?? [];
    const ordered = names.toSorted((a, b) => Number(known.includes(b)) - Number(known.includes(a)));
    if (list.startsWith('-')) chosen[kind] = { remove: patterns(names) };
    else chosen[kind] = { ...(/^[+^]/.test(list) ? {} : { remove: [/./] }), append: patterns(ordered) };
  }
  return chosen;
}

/** The driver passes over a pattern that it has no algorithm for, where a plain name would be an error. */
function patterns(names: readonly string[]): RegExp[] {
  return names.map((name) => new RegExp(`^${escapeForRegex(name).replaceAll('\\*', '.*')}$`));
}
