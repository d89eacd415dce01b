// ActiveMQ's broker URLs: `vm://name`, `tcp://host:port`, `ssl://…` and `failover:(…,…)`, each with options.
import type { ValueType } from '../../engine/spec/types.ts';
import { DataError } from '../../values/data-error.ts';

const USUAL_PORT = 61616;
const TLS_BY_SCHEME = new Map([
  ['tcp:', false],
  ['nio:', false],
  ['auto:', false],
  ['ssl:', true],
  ['nio+ssl:', true],
  ['auto+ssl:', true],
]);
const NUMBER_OPTIONS = [
  'connectionTimeout',
  'timeout',
  'maxReconnectAttempts',
  'wireFormat.maxInactivityDuration',
  'wireFormat.maxFrameSize',
  'jms.prefetchPolicy.all',
  'jms.prefetchPolicy.queuePrefetch',
  'jms.prefetchPolicy.topicPrefetch',
  'jms.redeliveryPolicy.maximumRedeliveries',
  'jms.redeliveryPolicy.initialRedeliveryDelay',
  'jms.redeliveryPolicy.redeliveryDelay',
] as const;
const TEXT_OPTIONS = [
  'randomize',
  'verifyHostName',
  'socket.verifyHostName',
  'jms.clientID',
  'jms.userName',
  'jms.password',
] as const;

export type UrlOptions = { [Name in (typeof NUMBER_OPTIONS)[number]]?: number } & {
  [Name in (typeof TEXT_OPTIONS)[number]]?: string;
};

export interface Address {
  readonly host: string;
  readonly port: number;
  readonly isTls: boolean;
}

export interface BrokerUrl {
  /** None for the broker inside the process. */
  readonly addresses: readonly Address[];
  readonly isFailover: boolean;
  readonly options: UrlOptions;
}

export const IN_MEMORY: BrokerUrl = { addresses: [], isFailover: false, options: {} };

export const brokerUrl: ValueType<BrokerUrl> = {
  label: 'ActiveMQ URL: tcp://, ssl://, failover: or vm://',
  standIn: 'tcp://localhost',
  parse(text, { runtime, warn }) {
    const isFailover = /^\s*failover:/.test(text);
    const rest = text.trim().replace(/^failover:(\/\/)?/, '');
    const [, list = rest, outerQuery = ''] = /^\((.*)\)\??(.*)$/s.exec(rest) ?? [];
    const uris = (isFailover ? list.split(',') : [list]).map((uri) => uri.trim());
    const queries = [...uris.map((uri) => uri.split('?')[1] ?? ''), outerQuery];
    const options: Record<string, string | number> = {};
    for (const [written, value] of new URLSearchParams(queries.join('&'))) {
      const name = written.replace(/^nested\./, '');
      if (name === 'jms.password') runtime.secrets.add(value);
      if ((TEXT_OPTIONS as readonly string[]).includes(name)) options[name] = value;
      else if ((NUMBER_OPTIONS as readonly string[]).includes(name)) options[name] = wholeNumber(name, value);
      else if (/enabled(Protocols|CipherSuites)/.test(name)) {
        throw new DataError(`Set ${name} in a <tls:context>, not in the URL`);
      } else if (!name.startsWith('broker.')) {
        warn('no-effect', `The broker URL's option "${name}" has no effect here. It can be removed.`);
      }
    }
    const addresses = uris.every((uri) => uri.startsWith('vm:')) ? [] : uris.map(addressIn);
    return { addresses, isFailover, options };
  },
};

function wholeNumber(name: string, value: string): number {
  if (/^-?\d+$/.test(value)) return Number(value);
  throw new DataError(`The broker URL's option "${name}" must be a whole number`);
}

function addressIn(uri: string): Address {
  const url = URL.canParse(uri) ? new URL(uri) : undefined;
  const isTls = url && TLS_BY_SCHEME.get(url.protocol);
  if (!url?.hostname || isTls === undefined) {
    throw new DataError(
      'A broker URL is written as tcp://host:61616, ssl://host:61617, failover:(tcp://a,tcp://b) or vm://localhost',
    );
  }
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || USUAL_PORT), isTls };
}
