import { messageOf } from '../../engine/mule-error.ts';
import type { Secrets } from '../../engine/settings/secrets.ts';
import { type PropertySource, PropertyUnavailable } from '../../engine/spec/property-source.ts';
import { DataError } from '../../values/data-error.ts';
import { type Cipher, decrypt } from './decryption.ts';

export interface Decryption extends Cipher {
  readonly key: string;
}

/** Values written as `![…]` are decrypted when they are first used, and are masked from then on. */
export function decrypting(source: PropertySource, decryption: Decryption, secrets: Secrets): PropertySource {
  return {
    get(name) {
      const value = source.get(name);
      const encrypted = value && /^!\[(.*)\]$/s.exec(value.trim())?.[1];
      if (!encrypted) return value;
      const text = decryptText(`The secure property "${name}"`, Buffer.from(encrypted, 'base64'), decryption);
      secrets.add(text);
      return text;
    },
  };
}

export function decryptText(subject: string, encrypted: Buffer, decryption: Decryption): string {
  // `check` goes on without the key, and has warned of it.
  if (decryption.key.includes('${')) throw new PropertyUnavailable();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(decrypt(encrypted, decryption.key, decryption));
  } catch (error) {
    const reason = error instanceof DataError ? messageOf(error) : 'the key, algorithm or mode is wrong';
    throw new DataError(
      `${subject} cannot be decrypted with ${decryption.algorithm}/${decryption.mode}: ${reason}`,
    );
  }
}
