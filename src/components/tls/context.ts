import type { SecureVersion } from 'node:tls';
import { identityOf, trustedCertificates } from '../../engine/settings/key-stores.ts';
import { TLS_CONTEXT, type TlsContext, type TlsOptions } from '../../engine/settings/tls.ts';
import { ConfigError, defineElement, type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { child, inert, optional, withDefault } from '../../engine/spec/fields.ts';
import { flag, mapped, resource, secret, text } from '../../engine/spec/types.ts';

const VERSIONS: readonly SecureVersion[] = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];

const storeFile = mapped(text, (path, context) => ({ path, bytes: resource.parse(path, context) }));

const STORE_FIELDS = {
  password: optional(secret),
  type: inert('The kind of store is read from the file.'),
  algorithm: inert("It names one of Java's certificate managers."),
};

const trustStore = defineElement({
  name: 'tls:trust-store',
  summary: "The certificates to trust, in place of the system's.",
  fields: { path: optional(storeFile), ...STORE_FIELDS, insecure: withDefault(flag, 'false') },
  create({ path, password, insecure }, { warn }): () => TlsOptions {
    if (!insecure) return () => (path ? { ca: trustedCertificates({ ...path, password }) } : {});
    warn(
      'insecure-tls',
      'With insecure="true" any server is trusted. Remove it, and name a trust store if need be.',
    );
    return () => ({ rejectUnauthorized: false });
  },
});

const keyStore = defineElement({
  name: 'tls:key-store',
  summary: 'The certificate and private key to present.',
  fields: {
    path: optional(storeFile),
    ...STORE_FIELDS,
    keyPassword: optional(secret),
    alias: optional(text),
  },
  create:
    ({ path, alias, ...passwords }) =>
    (): TlsOptions =>
      path ? identityOf({ ...path, ...passwords }, alias) : {},
});

const protocols = mapped(text, (list): TlsOptions => {
  const enabled = VERSIONS.filter((version) => list.split(/[\s,]+/).includes(version));
  if (enabled.length === 0) throw new ConfigError(`"${list}" names none of ${VERSIONS.join(', ')}`);
  return { minVersion: enabled[0], maxVersion: enabled.at(-1) };
});

/** From Java's names, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, to OpenSSL's. TLS 1.3's are the same. */
const cipherSuites = mapped(text, (list) =>
  (list.match(/[^\s,]+/g) ?? [])
    .map((name) => {
      if (!name.includes('_WITH_')) return name;
      return name
        .replace(/^(TLS|SSL)_(RSA_WITH_)?|WITH_|CBC_|(?<=POLY1305)_SHA256/g, '')
        .replace(/AES_(\d+)/, 'AES$1')
        .replaceAll('_', '-');
    })
    .join(':'),
);

const context: ElementSpec<TlsContext> = defineElement({
  name: 'tls:context',
  summary: 'Certificates and keys for TLS, from JKS, PKCS #12 or PEM files.',
  role: TLS_CONTEXT,
  global: true,
  fields: {
    name: optional(text),
    enabledProtocols: optional(protocols),
    enabledCipherSuites: optional(cipherSuites),
    trust: child(trustStore),
    identity: child(keyStore),
  },
  create({ enabledProtocols, enabledCipherSuites: ciphers, trust, identity }) {
    let options: TlsOptions | undefined;
    return {
      options() {
        options ??= { ...enabledProtocols, ...(ciphers && { ciphers }), ...trust?.(), ...identity?.() };
        return options;
      },
    };
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  context,
  refusedElement(
    'tls:revocation-check',
    'Certificates are not checked for revocation. Remove it, or end TLS in a proxy that checks.',
  ),
];
