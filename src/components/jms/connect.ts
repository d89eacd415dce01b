import type { Runtime } from '../../engine/runtime.ts';
import type { Redelivery } from '../../messaging/listener-options.ts';
import { MemoryBroker } from './memory-broker.ts';
import type { JmsBroker } from './message.ts';
import { ActiveMq, type ActiveMqSettings } from './openwire/active-mq.ts';

const USUAL_REDELIVERY_DELAY_MS = 1000;

export interface JmsConnection {
  readonly broker: JmsBroker;
  readonly redelivery: Redelivery;
}

export interface RedeliverySettings {
  /** -1 for no limit. */
  readonly maxRedelivery?: number | undefined;
  readonly initialRedeliveryDelay?: number | undefined;
  readonly redeliveryDelay?: number | undefined;
  /** Each delay is so many times the one before, up to `longestDelay`. */
  readonly backOffMultiplier?: number | undefined;
  readonly longestDelay?: number | undefined;
}

export function connectionTo(
  settings: ActiveMqSettings & RedeliverySettings,
  runtime: Runtime,
): JmsConnection {
  const { addresses, options } = settings.url;
  const most = settings.maxRedelivery ?? options['jms.redeliveryPolicy.maximumRedeliveries'];
  const first = settings.initialRedeliveryDelay ?? options['jms.redeliveryPolicy.initialRedeliveryDelay'];
  const later = settings.redeliveryDelay ?? options['jms.redeliveryPolicy.redeliveryDelay'];
  return {
    broker: addresses.length === 0 ? runtime.service(MemoryBroker) : new ActiveMq(settings, runtime),
    redelivery: {
      limit: redeliveryLimit(most),
      usualLimit: 0,
      delay(failures) {
        const { backOffMultiplier, longestDelay = Number.POSITIVE_INFINITY } = settings;
        if (!backOffMultiplier) return (failures === 1 ? first : later) ?? USUAL_REDELIVERY_DELAY_MS;
        return Math.min(
          (first || USUAL_REDELIVERY_DELAY_MS) * backOffMultiplier ** (failures - 1),
          longestDelay,
        );
      },
    },
  };
}

export function redeliveryLimit(maxRedelivery: number | undefined): number | undefined {
  return maxRedelivery === -1 ? Number.POSITIVE_INFINITY : maxRedelivery;
}
