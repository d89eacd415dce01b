import { melHost } from '../../../engine/bindings/mel-bindings.ts';
import type { TextContext } from '../../../engine/spec/context.ts';
import {
  defineElement,
  type ElementSpec,
  inertElement,
  refusedElement,
} from '../../../engine/spec/element.ts';
import {
  child,
  children,
  inert,
  optional,
  refused,
  required,
  withDefault,
} from '../../../engine/spec/fields.ts';
import { NO_LISTENERS, NO_THREADS } from '../../../engine/spec/inert-reasons.ts';
import { ERROR_HANDLER } from '../../../engine/spec/roles.ts';
import {
  flag,
  integerFrom,
  mapped,
  ref,
  resource,
  text,
  type ValueType,
} from '../../../engine/spec/types.ts';
import { compileGlobalCall, declareGlobals } from '../../../mel/compile.ts';
import { NO_JVM } from '../../../mel/emit/names.ts';
import { simpleName } from '../../../mel/runtime/java-object.ts';
import { annotationElements, globalProperty } from '../configuration.ts';

/** Every function is compiled once here, so that a fault in it is found even if nothing calls it. */
function declareFunctions(source: string, context: TextContext, file?: string): void {
  const host = melHost(context);
  const earlier = new Set(host.settings.functions.keys());
  declareGlobals(source, host.settings, file);
  for (const name of host.settings.functions.keys()) if (!earlier.has(name)) compileGlobalCall(name, host);
}

const functionsFile: ValueType<void> = mapped(text, (path, context) =>
  declareFunctions(new TextDecoder().decode(resource.parse(path, context)), context, path),
);

const globalFunctions = defineElement({
  name: 'global-functions',
  summary: 'Functions that every MEL expression and DataWeave script can call.',
  fields: {
    file: optional(functionsFile),
    functions: optional(mapped(text, declareFunctions), { in: '#text' }),
  },
  create: () => undefined,
});

const classImport = defineElement({
  name: 'import',
  summary: 'A short name for a class.',
  fields: { name: optional(text), class: required(text) },
  create(settings, context) {
    melHost(context).settings.imports.set(settings.name ?? simpleName(settings.class), settings.class);
  },
});

const alias = defineElement({
  name: 'alias',
  summary: 'A name that stands for an expression.',
  fields: { name: required(text), expression: required(text) },
  create({ name, expression }, context) {
    melHost(context).settings.aliases.set(name, expression.replace(/^\s*#\[(.*)\]\s*$/s, '$1'));
  },
});

const expressionLanguage = defineElement({
  name: 'expression-language',
  summary: 'Settings for MEL.',
  fields: {
    autoResolveVariables: withDefault(flag, 'true'),
    declarations: children([classImport, alias]),
    functions: child(globalFunctions),
  },
  create({ autoResolveVariables }, context) {
    melHost(context).settings.autoResolveVariables = autoResolveVariables;
  },
});

const configuration = defineElement({
  name: 'configuration',
  summary: 'Settings for the whole app.',
  global: true,
  early: true,
  fields: {
    language: child(expressionLanguage),
    'defaultExceptionStrategy-ref': optional(ref(ERROR_HANDLER)),
    shutdownTimeout: optional(integerFrom(0)),
    defaultProcessingStrategy: inert('A source always waits for its flow to end.'),
    defaultResponseTimeout: inert('Each connector has a time-out of its own.'),
    defaultTransactionTimeout: inert('It applies only to XA transactions.'),
    maxQueueTransactionFilesSize: inert(NO_THREADS),
    useExtendedTransformations: inert('No transformer is ever added by itself.'),
    flowEndingWithOneWayEndpointReturnsNull: refused(
      'End the flow with <set-payload value="#[null]"/>.',
      'false',
    ),
    enricherPropagatesSessionVariableChanges: refused(
      "Copy the variable with the enricher's target.",
      'false',
    ),
  },
  create(settings, { runtime }) {
    const strategy = settings['defaultExceptionStrategy-ref'];
    if (strategy) runtime.defaultErrorHandler = () => strategy;
    runtime.extendGracePeriod(settings.shutdownTimeout ?? 0);
  },
});

const NEED_JAVA = `component pooled-component invoke custom-transformer custom-filter custom-processor custom-router
  custom-splitter custom-aggregator custom-aggregation-strategy custom-exception-strategy custom-source
  custom-connector custom-interceptor custom-processing-strategy custom-agent custom-security-filter
  custom-object-store service-overrides notification-listener bean-builder-transformer
  map-to-bean-transformer bean-to-map-transformer mulexml:jaxb-context mulexml:jaxb-object-to-xml-transformer
  mulexml:jaxb-xml-to-object-transformer mulexml:object-to-xml-transformer mulexml:xml-to-object-transformer
  json:mapper json:serialization-mixin json:deserialization-mixin`;

const NO_XA = 'XA needs a transaction manager. Use <transactional>, and make the other writes repeatable.';
const USE_DATAWEAVE = 'Rewrite it in DataWeave.';

export const configurationElements: readonly ElementSpec<unknown>[] = [
  configuration,
  globalProperty,
  ...annotationElements,
  inertElement('notifications', NO_LISTENERS),
  ...NEED_JAVA.split(/\s+/).map((name) => refusedElement(name, `${NO_JVM}.`)),
  ...['xa-transaction', 'ee:xa-transactional', 'ee:multi-transactional', 'ee:multi-transaction'].map((name) =>
    refusedElement(name, NO_XA),
  ),
  ...['mulexml:xslt-transformer', 'mulexml:xquery-transformer', 'json:json-xslt-transformer'].map((name) =>
    refusedElement(name, USE_DATAWEAVE),
  ),
  refusedElement('json:json-schema-validation-filter', 'Use <json:validate-schema>, with a JSON schema.'),
  ...['model', 'service'].map((name) => refusedElement(name, 'Rewrite each service as a flow.')),
  ...['variable', 'session-variable', 'property', 'attachment'].map((name) =>
    refusedElement(
      `${name}-transformer`,
      'Studio leaves this where no operation was chosen. Choose one, or remove it.',
    ),
  ),
  ...['security-manager', 'encrypt-transformer', 'decrypt-transformer', 'encryption-security-filter'].map(
    (name) =>
      refusedElement(
        name,
        "Mule's security providers are Java. Do this in JavaScript, loaded with --plugin.",
      ),
  ),
  ...['serializable-to-byte-array', 'byte-array-to-serializable'].map((name) =>
    refusedElement(`${name}-transformer`, 'Java serialization needs a JVM. Send JSON instead.'),
  ),
  refusedElement('endpoint', "Write it as the transport's own element, such as <vm:endpoint>."),
  refusedElement('recipient-list', 'Use <foreach> around a <flow-ref> whose name is an expression.'),
];
