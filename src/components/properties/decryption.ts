import { createDecipheriv } from 'node:crypto';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';

const blowfishLibrary = onDemand<typeof import('egoroof-blowfish')>('egoroof-blowfish');

export const ALGORITHMS = ['AES', 'Blowfish', 'DESede'] as const;
export const CIPHER_MODES = ['CBC', 'CFB', 'ECB', 'OFB'] as const;

export interface Cipher {
  readonly algorithm: (typeof ALGORITHMS)[number];
  readonly mode: (typeof CIPHER_MODES)[number];
  /** Whether each value starts with its own initialisation vector. If not, the key's first block is used. */
  readonly useRandomIVs: boolean;
}

/** Decrypts what MuleSoft's secure properties tool has encrypted. */
export function decrypt(
  encrypted: Buffer,
  keyText: string,
  { algorithm, mode, useRandomIVs }: Cipher,
): Buffer {
  const key = Buffer.from(keyText);
  const blockSize = algorithm === 'AES' ? 16 : 8;
  const hasOwnVector = useRandomIVs && mode !== 'ECB';
  const vector = Buffer.concat([hasOwnVector ? encrypted : key], blockSize);
  const blocks = encrypted.subarray(hasOwnVector ? blockSize : 0);
  if (algorithm === 'Blowfish') return decryptBlowfish(blocks, key, vector, mode);

  const name = algorithm === 'AES' ? `aes-${key.length * 8}` : 'des-ede3';
  const decipher = createDecipheriv(`${name}-${mode.toLowerCase()}`, key, mode === 'ECB' ? null : vector);
  // Java pads in every mode, where OpenSSL pads only in some.
  decipher.setAutoPadding(false);
  return unpadded(Buffer.concat([decipher.update(blocks), decipher.final()]), blockSize);
}

/** Node's OpenSSL no longer has Blowfish. */
function decryptBlowfish(blocks: Buffer, key: Buffer, vector: Buffer, mode: Cipher['mode']): Buffer {
  if (mode !== 'CBC' && mode !== 'ECB') throw new DataError('Blowfish is supported in CBC and ECB modes');
  const { Blowfish } = blowfishLibrary();
  // Padding is checked here, since a bad one is how a wrong key shows. No valid padding ends in a null.
  const blowfish = new Blowfish(key, Blowfish.MODE[mode], Blowfish.PADDING.NULL);
  blowfish.setIv(vector);
  return unpadded(Buffer.from(blowfish.decode(blocks, Blowfish.TYPE.UINT8_ARRAY)), 8);
}

function unpadded(bytes: Buffer, blockSize: number): Buffer {
  const count = bytes.at(-1) ?? 0;
  const isPadded = count >= 1 && count <= blockSize && bytes.subarray(-count).every((byte) => byte === count);
  if (!isPadded) throw new DataError('the key, algorithm or mode is wrong');
  return bytes.subarray(0, -count);
}
