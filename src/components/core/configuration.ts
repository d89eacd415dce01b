import { readPropertiesFile } from '../../engine/settings/property-files.ts';
import {
  defineElement,
  type ElementSpec,
  type Field,
  inertElement,
  refusedElement,
} from '../../engine/spec/element.ts';
import { inert, optional, required } from '../../engine/spec/fields.ts';
import { NO_LISTENERS, NO_THREADS, NO_TRACKING } from '../../engine/spec/inert-reasons.ts';
import { PROPERTY_SOURCE, type PropertySource, propertiesFile } from '../../engine/spec/property-source.ts';
import { ERROR_HANDLER } from '../../engine/spec/roles.ts';
import { bareExpression, integerFrom, lateRef, text } from '../../engine/spec/types.ts';

/** The text as written: its placeholders are filled in when the property is used. */
const unfilled: Field<string> = {
  description: { kind: 'value', type: 'text', required: true },
  read: (reader, key) => reader.unfilledAttribute(key) ?? '',
};

export const globalProperty: ElementSpec<PropertySource> = defineElement({
  name: 'global-property',
  summary: 'A default for a property.',
  role: PROPERTY_SOURCE,
  global: true,
  fields: { name: required(text), value: unfilled },
  create: ({ name, value }) => ({
    isDefault: true,
    get: (asked: string) => (asked === name ? value : undefined),
  }),
});

const configurationProperties: ElementSpec<PropertySource> = defineElement({
  name: 'configuration-properties',
  summary: 'Properties from a .properties or YAML file.',
  role: PROPERTY_SOURCE,
  global: true,
  fields: { file: required(propertiesFile), encoding: optional(text) },
  create: ({ file, encoding }) => readPropertiesFile(file.path, file.bytes, encoding),
});

const REPEATABLE = 'Every stream is repeatable, and spills to disk when it is large.';

const configuration = defineElement({
  name: 'configuration',
  summary: 'Settings for the whole app.',
  global: true,
  fields: {
    'defaultErrorHandler-ref': optional(lateRef(ERROR_HANDLER)),
    shutdownTimeout: optional(integerFrom(0)),
    correlationIdGeneratorExpression: optional(bareExpression),
    defaultResponseTimeout: inert('Each connector has a time-out of its own.'),
    defaultTransactionTimeout: inert('It applies only to XA transactions.'),
    maxQueueTransactionFilesSize: inert(NO_THREADS),
    inheritIterableRepeatability: inert(REPEATABLE),
  },
  create(settings, { runtime }) {
    runtime.defaultErrorHandler = settings['defaultErrorHandler-ref'] ?? runtime.defaultErrorHandler;
    runtime.correlationIds = settings.correlationIdGeneratorExpression;
    runtime.extendGracePeriod(settings.shutdownTimeout ?? 0);
  },
});

/** The same in both versions of Mule. */
export const annotationElements: readonly ElementSpec<unknown>[] = [
  inertElement('description', 'It is for readers.'),
  inertElement('annotations', 'It is for Studio.'),
  inertElement('doc:description', 'It is for readers.'),
  inertElement('tracking:custom-event', NO_TRACKING),
  inertElement('tracking:custom-event-template', NO_TRACKING),
  inertElement('tracking:transaction', NO_TRACKING),
];

export const configurationElements: readonly ElementSpec<unknown>[] = [
  globalProperty,
  configurationProperties,
  configuration,
  ...annotationElements,
  inertElement('expiration-policy', 'Idle connections close by themselves.'),
  inertElement('dynamic-config-expiration', 'Idle connections close by themselves.'),
  inertElement('pooling-profile', NO_THREADS),
  inertElement('ee:scheduler-pools', NO_THREADS),
  inertElement('notifications', NO_LISTENERS),
  ...[
    'non-repeatable-stream',
    'non-repeatable-iterable',
    'repeatable-in-memory-stream',
    'repeatable-in-memory-iterable',
    'repeatable-file-store-stream',
    'repeatable-file-store-iterable',
    'ee:repeatable-file-store-stream',
    'ee:repeatable-file-store-iterable',
  ].map((name) => inertElement(name, REPEATABLE)),
  refusedElement(
    'object',
    'Java classes cannot run without a JVM. Rewrite it in JavaScript, loaded with --plugin.',
  ),
];
