import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  inertElement,
  type Role,
} from '../../engine/spec/element.ts';
import { child, optional, required, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { RECONNECTION, type ReconnectStrategy } from '../../engine/spec/reconnection.ts';
import { integerFrom, ref, secret, text, type ValueType } from '../../engine/spec/types.ts';
import { connectAtStart } from '../../messaging/link.ts';
import { DataError } from '../../values/data-error.ts';
import { MqClient } from './client.ts';

export interface MqConfig {
  readonly client: MqClient;
  readonly reconnect: ReconnectStrategy | undefined;
}

export const CONFIG: Role<MqConfig> = defineRole('Anypoint MQ configuration');

const USUAL_URL = 'https://mq-us-east-1.anypoint.mulesoft.com/api/v1';
const PROPERTY_CALL = /^\s*#\[\s*(?:Mule::)?p\(\s*(['"])(.+?)\1\s*\)\s*\]\s*$/;

/** Apps read a property with `#[p('name')]` here. Any other expression would need a connection for each event. */
function fixed<T>(type: ValueType<T>): ValueType<T> {
  return {
    ...type,
    parse(value, context) {
      const name = PROPERTY_CALL.exec(value)?.[2];
      if (name === undefined && value.includes('#[')) {
        throw new DataError('A connection cannot depend on the event. Use a property');
      }
      if (name === undefined) return type.parse(value, context);
      const found = context.project.property(name);
      if (found !== undefined) return type.parse(found, context);
      const problem = `The property "${name}" has no value`;
      context.warn('missing-property', problem);
      context.runtime.onStart(() => {
        throw new DataError(problem);
      });
      return type.parse(type.standIn ?? value, context);
    },
  };
}

const url: ValueType<URL> = {
  label: 'URL',
  standIn: USUAL_URL,
  parse(value) {
    if (/^https?:\/\//.test(value) && URL.canParse(value)) return new URL(value);
    throw new DataError(`"${value}" is not a URL such as ${USUAL_URL}`);
  },
};

const proxy = defineElement({
  name: 'anypoint-mq:proxy-config',
  summary: 'An HTTP proxy.',
  fields: {
    host: required(text),
    port: required(integerFrom(1)),
    username: optional(text),
    password: optional(secret),
  },
  create: ({ host, port, username, password = '' }) => ({
    uri: `http://${host}:${port}`,
    token: username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`,
  }),
});

const connection = defineElement({
  name: 'anypoint-mq:connection',
  summary: 'The login of a client app or a connected app.',
  fields: {
    url: withDefault(fixed(url), USUAL_URL),
    clientId: required(fixed(text)),
    clientSecret: required(fixed(secret)),
    connectionTimeout: withDefault(integerFrom(0), '30000'),
    tlsContext: optional(ref(TLS_CONTEXT)),
    ownTlsContext: child(TLS_CONTEXT),
    reconnection: child(RECONNECTION),
    proxy: child(proxy),
    socket: child(
      inertElement(
        'anypoint-mq:tcp-client-socket-properties',
        'The system sizes its buffers, and a silent server is given up on after a minute.',
      ),
    ),
  },
  create({ reconnection, ...settings }, { runtime }): MqConfig {
    const client = new MqClient({ ...settings, tls: settings.ownTlsContext ?? settings.tlsContext }, runtime);
    connectAtStart(() => client.logIn(), reconnection, runtime);
    return { client, reconnect: reconnection?.strategy };
  },
});

export const config: ElementSpec<MqConfig> = defineElement({
  name: 'anypoint-mq:config',
  summary: 'An Anypoint MQ environment.',
  role: CONFIG,
  global: true,
  fields: { name: required(text), connection: requiredChild(connection) },
  create: ({ connection }) => connection,
});
