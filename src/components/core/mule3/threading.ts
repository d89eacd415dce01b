import {
  defineElement,
  defineRole,
  type ElementSpec,
  type Field,
  inertElement,
  type Role,
} from '../../../engine/spec/element.ts';
import { child, eachOf, inert, optional } from '../../../engine/spec/fields.ts';
import { NO_THREADS } from '../../../engine/spec/inert-reasons.ts';
import { integerFrom, text, type ValueType } from '../../../engine/spec/types.ts';

/** Of all that a processing strategy says, only its limit on concurrency matters here. */
export interface Threading {
  readonly maxConcurrency: number | undefined;
}

const STRATEGY: Role<Threading> = defineRole('processing strategy');
const STRATEGY_NAMES = [
  'asynchronous',
  'queued-asynchronous',
  'thread-per-processor',
  'queued-thread-per-processor',
  'non-blocking',
];

export const processingStrategy: ValueType<Threading> = {
  label: `synchronous, ${STRATEGY_NAMES.join(', ')}, or the name of a processing strategy`,
  standIn: 'synchronous',
  parse: (name, context) =>
    ['', 'synchronous', ...STRATEGY_NAMES].includes(name)
      ? { maxConcurrency: undefined }
      : context.global(STRATEGY, name),
};

const POOL_FIELDS = eachOf(
  'threadTTL poolExhaustedAction threadWaitTimeout maxBufferSize',
  inert(NO_THREADS),
);

export const threadingProfile: Field<Threading | undefined> = child(
  defineElement({
    name: 'threading-profile',
    summary: 'Limits how much runs at once.',
    fields: {
      maxThreadsActive: optional(integerFrom(1)),
      ...POOL_FIELDS,
      ...eachOf('maxThreadsIdle doThreading', inert(NO_THREADS)),
    },
    create: ({ maxThreadsActive }) => ({ maxConcurrency: maxThreadsActive }),
  }),
);

export const threadingElements: readonly ElementSpec<unknown>[] = [
  ...STRATEGY_NAMES.map((name) =>
    defineElement({
      name: `${name}-processing-strategy`,
      summary: 'Limits how many events a flow works on at once. A source still waits for each to end.',
      role: STRATEGY,
      global: true,
      fields: {
        name: optional(text),
        maxThreads: optional(integerFrom(1)),
        ...POOL_FIELDS,
        ...eachOf('minThreads queueTimeout maxQueueSize', inert(NO_THREADS)),
      },
      create: ({ maxThreads }) => ({ maxConcurrency: maxThreads }),
    }),
  ),
  ...['receiver', 'dispatcher', 'default', 'default-receiver', 'default-dispatcher', 'default-service'].map(
    (kind) => inertElement(`${kind}-threading-profile`, NO_THREADS),
  ),
  ...['default-persistent', 'default-in-memory', 'simple-in-memory', 'file'].map((kind) =>
    inertElement(
      `${kind}-queue-store`,
      'Work waits at its source, or in the state store, and so survives a restart.',
    ),
  ),
];
