import { readPropertiesFile } from '../../engine/settings/property-files.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { PROPERTY_SOURCE, type PropertySource, propertiesFile } from '../../engine/spec/property-source.ts';
import { flag, oneOf, secret, text } from '../../engine/spec/types.ts';
import { ALGORITHMS, CIPHER_MODES, type Cipher } from './decryption.ts';
import { type Decryption, decrypting, decryptText } from './secure-source.ts';

const PREFIX = 'secure::';
const DEFAULT_CIPHER: Cipher = { algorithm: 'AES', mode: 'CBC', useRandomIVs: false };

const encrypt: ElementSpec<Cipher> = defineElement({
  name: 'secure-properties:encrypt',
  summary: 'How the values were encrypted.',
  fields: {
    algorithm: withDefault(oneOf(ALGORITHMS), DEFAULT_CIPHER.algorithm),
    mode: withDefault(oneOf(CIPHER_MODES), DEFAULT_CIPHER.mode),
    useRandomIVs: withDefault(flag, 'false'),
  },
  create: (cipher) => cipher,
});

const config: ElementSpec<PropertySource> = defineElement({
  name: 'secure-properties:config',
  summary: 'A file of properties, some of them encrypted, whose names take the prefix `secure::`.',
  role: PROPERTY_SOURCE,
  global: true,
  fields: {
    file: required(propertiesFile),
    key: required(secret),
    encoding: optional(text),
    fileLevelEncryption: withDefault(flag, 'false'),
    cipher: child(encrypt),
  },
  create({ file, key, encoding, fileLevelEncryption, cipher = DEFAULT_CIPHER }, { runtime }) {
    const decryption = { ...cipher, key };
    let values: PropertySource | undefined;
    function read(): PropertySource {
      const bytes = fileLevelEncryption ? decryptFile(file, decryption) : file.bytes;
      return decrypting(readPropertiesFile(file.path, bytes, encoding), decryption, runtime.secrets);
    }
    return {
      get(name: string) {
        if (!name.startsWith(PREFIX)) return undefined;
        values ??= read();
        return values.get(name.slice(PREFIX.length));
      },
    };
  },
});

function decryptFile({ path, bytes }: { path: string; bytes: Uint8Array }, decryption: Decryption): Buffer {
  const encrypted = Buffer.from(Buffer.from(bytes).toString(), 'base64');
  return Buffer.from(decryptText(path, encrypted, decryption));
}

export const elements: readonly ElementSpec<unknown>[] = [config];
