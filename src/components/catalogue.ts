import type { ElementSpec } from '../engine/spec/element.ts';

/** A component folder's `mule4.ts` or `mule3.ts`. Parts that one of its specs names need not be listed. */
export interface ComponentModule {
  readonly elements: readonly ElementSpec<unknown>[];
  /** Awaited before any of them is built. */
  prepare?(): Promise<void>;
}

export interface CatalogueEntry {
  /** The element prefixes that need it; `core` stands for elements with none. */
  readonly prefixes: readonly string[];
  /** Load it only for these elements, to spare apps that use the namespace but not them. */
  readonly only?: readonly string[];
  load(): Promise<ComponentModule>;
}

/** Each module is imported only when an app uses one of its namespaces. */
export const CATALOGUE: Readonly<Record<3 | 4, readonly CatalogueEntry[]>> = {
  4: [
    { prefixes: ['core', 'ee', 'tracking'], load: () => import('./core/mule4.ts') },
    { prefixes: ['http', 'oauth'], load: () => import('./http/mule4.ts') },
    { prefixes: ['tls'], load: () => import('./tls/context.ts') },
    { prefixes: ['validation'], load: () => import('./validation/mule4.ts') },
    { prefixes: ['xml-module'], load: () => import('./xml/mule4.ts') },
    {
      prefixes: ['xml-module'],
      only: ['xml-module:validate-schema'],
      load: () => import('./xml/mule4-schema.ts'),
    },
    { prefixes: ['json'], load: () => import('./json/mule4.ts') },
    { prefixes: ['compression'], load: () => import('./compression/mule4.ts') },
    { prefixes: ['tracing'], load: () => import('./tracing/mule4.ts') },
    { prefixes: ['json-logger'], load: () => import('./json-logger/mule4.ts') },
    { prefixes: ['email'], load: () => import('./email/mule4.ts') },
    { prefixes: ['secure-properties'], load: () => import('./properties/mule4.ts') },
    { prefixes: ['core'], only: ['scheduler'], load: () => import('./scheduler/mule4.ts') },
    { prefixes: ['os'], load: () => import('./object-store/mule4.ts') },
    {
      prefixes: ['core', 'ee'],
      only: ['idempotent-message-validator', 'ee:cache', 'ee:object-store-caching-strategy'],
      load: () => import('./object-store/mule4.ts'),
    },
    { prefixes: ['batch'], load: () => import('./batch/mule4.ts') },
    { prefixes: ['vm'], load: () => import('./vm/mule4.ts') },
    { prefixes: ['salesforce'], load: () => import('./salesforce/mule4.ts') },
    { prefixes: ['jms'], load: () => import('./jms/mule4.ts') },
    { prefixes: ['amqp'], load: () => import('./amqp/mule4.ts') },
    { prefixes: ['anypoint-mq'], load: () => import('./anypoint-mq/mule4.ts') },
    { prefixes: ['db'], load: () => import('./db/mule4.ts') },
    { prefixes: ['file', 'ftp', 'ftps', 'sftp'], load: () => import('./files/mule4.ts') },
  ],
  3: [
    { prefixes: ['batch'], load: () => import('./batch/mule3.ts') },
    { prefixes: ['vm'], load: () => import('./vm/mule3.ts') },
    { prefixes: ['sfdc'], load: () => import('./salesforce/mule3.ts') },
    { prefixes: ['jms'], load: () => import('./jms/mule3.ts') },
    { prefixes: ['db', 'jdbc'], load: () => import('./db/mule3.ts') },
    { prefixes: ['file', 'ftp', 'sftp'], load: () => import('./files/mule3.ts') },
    { prefixes: ['core', 'dw', 'json', 'mulexml', 'tracking'], load: () => import('./core/mule3.ts') },
    { prefixes: ['http', 'oauth2'], load: () => import('./http/mule3.ts') },
    { prefixes: ['tls'], load: () => import('./tls/context.ts') },
    { prefixes: ['validation'], load: () => import('./validation/mule3.ts') },
    {
      prefixes: ['mulexml'],
      only: ['mulexml:schema-validation-filter'],
      load: () => import('./xml/mule3.ts'),
    },
    { prefixes: ['json'], only: ['json:validate-schema'], load: () => import('./json/mule3.ts') },
    { prefixes: ['smtp', 'smtps'], load: () => import('./email/mule3.ts') },
    { prefixes: ['core'], only: ['poll'], load: () => import('./scheduler/mule3.ts') },
    { prefixes: ['quartz', 'schedulers'], load: () => import('./scheduler/mule3.ts') },
    { prefixes: ['objectstore'], load: () => import('./object-store/mule3.ts') },
    {
      prefixes: ['core', 'ee'],
      only: [
        'managed-store',
        'idempotent-message-filter',
        'idempotent-secure-hash-filter',
        'idempotent-secure-hash-message-filter',
        'ee:cache',
        'ee:object-store-caching-strategy',
      ],
      load: () => import('./object-store/mule3.ts'),
    },
    { prefixes: ['context', 'secure-property-placeholder'], load: () => import('./properties/mule3.ts') },
  ],
};
