// dw::Crypto.
import type { Hash, Hmac } from 'node:crypto';
import { Binary } from '../../../values/binary.ts';
import { onDemand } from '../../../values/on-demand.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { invalidArgument } from '../declare.ts';
import { md2 } from './md2.ts';

const DIGESTS = /^(md5|sha1|sha(3-)?(224|256|384|512)|sha512-(224|256))$/;

const nodeCrypto = onDemand<typeof import('node:crypto')>('node:crypto');

/** Node's name for Java's `SHA-256`, `SHA-512/224`, `SHA3-256` or `HmacSHA1`. */
function digestName(algorithm: string): string {
  const name = algorithm
    .toLowerCase()
    .replace(/^hmac/, '')
    .replace(/^sha$/, 'sha1')
    .replace('sha-', 'sha')
    .replace('/', '-');
  if (DIGESTS.test(name)) return name;
  throw invalidArgument(`"${algorithm}" is not a supported algorithm, such as MD5, SHA-256 or HmacSHA256`);
}

function digest(hasher: Hash | Hmac, content: Binary): Buffer {
  for (const chunk of content.chunks()) hasher.update(chunk);
  return hasher.digest();
}

function hash(content: Binary, algorithm = 'SHA-1'): Buffer {
  if (algorithm.toUpperCase() === 'MD2') return md2(content);
  return digest(nodeCrypto().createHash(digestName(algorithm)), content);
}

function hmac(secret: Binary, content: Binary, algorithm = 'HmacSHA1'): Buffer {
  return digest(nodeCrypto().createHmac(digestName(algorithm), secret.bytes()), content);
}

export function cryptoModule(): NativeModule {
  return {
    hashWith: native(overload(['Binary', 'String?'], (...args) => Binary.of(hash(...args)))),
    HMACBinary: native(overload(['Binary', 'Binary', 'String?'], (...args) => Binary.of(hmac(...args)))),
    HMACWith: native(overload(['Binary', 'Binary', 'String?'], (...args) => hmac(...args).toString('hex'))),
    MD5: native(overload(['Binary'], (content) => hash(content, 'MD5').toString('hex'))),
    SHA1: native(overload(['Binary'], (content) => hash(content).toString('hex'))),
  };
}
