import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Role,
} from '../../engine/spec/element.ts';
import { child, required, withDefault } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { RECONNECTION } from '../../engine/spec/reconnection.ts';
import { integerFrom, oneOf, text } from '../../engine/spec/types.ts';
import { type CorrelationMode, correlationMode } from '../../messaging/correlation.ts';
import { VmBroker, type VmQueue } from './queues.ts';

interface VmConfig {
  readonly queues: ReadonlyMap<string, VmQueue>;
  readonly sendCorrelationId: CorrelationMode;
}

export const CONFIG: Role<VmConfig> = defineRole('VM configuration');

const queueDefinition = defineElement({
  name: 'vm:queue',
  summary: 'A queue. It is persistent unless it says TRANSIENT.',
  fields: {
    queueName: required(text),
    queueType: withDefault(oneOf(['PERSISTENT', 'TRANSIENT']), 'PERSISTENT'),
    maxOutstandingMessages: withDefault(integerFrom(0), '0'),
  },
  create: ({ queueName: name, queueType, maxOutstandingMessages }, { runtime }): VmQueue => ({
    name,
    queue: runtime.service(VmBroker).queue(name),
    isPersistent: queueType === 'PERSISTENT',
    capacity: maxOutstandingMessages,
  }),
});

export const config: ElementSpec<VmConfig> = defineElement({
  name: 'vm:config',
  summary: 'Declares queues inside the app.',
  role: CONFIG,
  global: true,
  fields: {
    name: required(text),
    sendCorrelationId: withDefault(correlationMode, 'AUTO'),
    connection: child(
      defineElement({
        name: 'vm:connection',
        summary: 'There is nothing to connect to.',
        fields: { reconnection: child(RECONNECTION) },
        create: () => undefined,
      }),
    ),
    queues: child(listElement('vm:queues', queueDefinition, 'The queues of a configuration.')),
  },
  create: ({ queues = [], sendCorrelationId }): VmConfig => ({
    queues: new Map(queues.map((queue) => [queue.name, queue])),
    sendCorrelationId,
  }),
});

export function queueNamed({ queues }: VmConfig, name: string): VmQueue {
  const queue = queues.get(name);
  if (queue) return queue;
  const declared = [...queues.keys()].join(', ') || 'none';
  throw new ConfigError(`The configuration has no queue "${name}". It has: ${declared}`, {
    field: 'queueName',
  });
}

/** A name that is written out is checked now, unless a missing property leaves it open. */
export function checkName(settings: VmConfig, name: string | undefined): void {
  if (name !== undefined && ![name, ...settings.queues.keys()].some((each) => each.includes('${'))) {
    queueNamed(settings, name);
  }
}
