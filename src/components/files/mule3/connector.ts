import type { BuildContext } from '../../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Field,
  type Fields,
  type Role,
  type Settings,
} from '../../../engine/spec/element.ts';
import { child, inert, optional } from '../../../engine/spec/fields.ts';
import { RECONNECT_STRATEGIES } from '../../../engine/spec/reconnection.ts';
import { integer, ref } from '../../../engine/spec/types.ts';
import { optionalText } from '../specs/settings.ts';

const NO_THREADS = inert('There are no receiver threads.');

/** What every one of the three connectors may say. */
const CONNECTOR_FIELDS = {
  pollingFrequency: optional(integer),
  fileAge: optional(integer),
  outputPattern: optional(optionalText),
  streaming: inert('Large content is always streamed.'),
  validateConnections: inert('A connection that has died is always replaced.'),
  dynamicNotification: inert('There are no notification listeners.'),
  createMultipleTransactedReceivers: NO_THREADS,
  numberOfConcurrentTransactedReceivers: NO_THREADS,
  reconnect: child(RECONNECT_STRATEGIES),
};

export type ConnectorSettings<F extends Fields> = Partial<Settings<typeof CONNECTOR_FIELDS & F>>;

interface ConnectorParts<F extends Fields> {
  readonly element: ElementSpec<unknown>;
  /** For `connector-ref`. Without one, an endpoint uses the app's only connector of that kind. */
  readonly reference: Field<ConnectorSettings<F>>;
}

/** A Mule 3 connector holds defaults for its endpoints. */
export function defineConnector<F extends Fields>(prefix: string, fields: F): ConnectorParts<F> {
  const role: Role<ConnectorSettings<F>> = defineRole(`${prefix}:connector`);
  const element = defineElement<Fields, ConnectorSettings<F>>({
    name: `${prefix}:connector`,
    summary: 'Defaults for the endpoints that use it.',
    role,
    global: true,
    fields: { ...CONNECTOR_FIELDS, ...fields },
    create: (settings) => settings as ConnectorSettings<F>,
  });

  function soleConnector(context: BuildContext): ConnectorSettings<F> {
    const [first = {}, second] = context.globals(role);
    if (!second) return first;
    throw new ConfigError(`The app has several <${prefix}:connector>s, so "connector-ref" must name one`, {
      code: 'missing-value',
    });
  }
  const named = optional(ref(role));
  const reference: Field<ConnectorSettings<F>> = {
    description: named.description,
    read: (reader, key) => named.read(reader, key) ?? soleConnector(reader.context),
  };
  return { element, reference };
}

/** An endpoint's settings, with its connector's wherever it has none of its own. */
export function withDefaults<C extends object, E extends { 'connector-ref': C }>(
  endpoint: E & { 'connector-ref': C },
): C & E {
  const own = Object.entries(endpoint).filter(([, value]) => value !== undefined);
  return { ...endpoint['connector-ref'], ...Object.fromEntries(own) } as C & E;
}
