import { CoreErrors, ErrorType } from '../error-type.ts';
import { interrupted, MuleError, toMuleError } from '../mule-error.ts';
import type { Runtime } from '../runtime.ts';
import { defineElement, type ElementSpec, inertElement } from './element.ts';
import { child, inert, withDefault } from './fields.ts';
import { flag, integer, integerFrom } from './types.ts';

export interface ReconnectStrategy {
  /** Attempts after the first. */
  readonly count: number;
  readonly frequency: number;
}

export interface Reconnection {
  /** Whether a connection that cannot be made at start stops the app. */
  readonly failsDeployment: boolean;
  readonly strategy: ReconnectStrategy | undefined;
}

const frequency = withDefault(integerFrom(0), '2000');
const blocking = inert('Reconnecting never holds up other work.');
const notifier = child(inertElement('reconnect-notifier', 'Failed connections are logged.'));

/** For `child(RECONNECT_STRATEGIES)`, in an operation, a source or a Mule 3 connector. */
export const RECONNECT_STRATEGIES: readonly ElementSpec<ReconnectStrategy>[] = [
  defineElement({
    name: 'reconnect',
    summary: 'Tries a lost connection again, a number of times.',
    fields: { count: withDefault(integer, '2'), frequency, blocking, notifier },
    create: ({ count, frequency }) => ({ count: count < 0 ? Number.POSITIVE_INFINITY : count, frequency }),
  }),
  defineElement({
    name: 'reconnect-forever',
    summary: 'Tries a lost connection again until it is back.',
    fields: { frequency, blocking, notifier },
    create: ({ frequency }) => ({ count: Number.POSITIVE_INFINITY, frequency }),
  }),
];

/** For `child(RECONNECTION)`, in a connection. */
export const RECONNECTION: ElementSpec<Reconnection> = defineElement({
  name: 'reconnection',
  summary: 'What a connection does when it cannot be made.',
  fields: { failsDeployment: withDefault(flag, 'false'), strategy: child(RECONNECT_STRATEGIES) },
  create: (settings) => settings,
});

/** Runs `work` again after each connectivity error, as far as the strategy allows. */
export async function reconnecting<T>(
  strategy: ReconnectStrategy,
  runtime: Runtime,
  work: () => T | Promise<T>,
): Promise<T> {
  // A single run has to end.
  const count = runtime.once && strategy.count === Number.POSITIVE_INFINITY ? 2 : strategy.count;
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      const failure = toMuleError(error);
      if (!failure.isConnectivity) throw failure;
      if (failures > strategy.count) throw exhausted(failure);
      if (failures > count || runtime.stopping.aborted) throw interrupted(failure);
      runtime.log.warn(`Trying again in ${strategy.frequency} ms: ${failure.message}`);
      await runtime.clock.sleep(strategy.frequency, runtime.stopping);
    }
  }
}

function exhausted(last: MuleError): MuleError {
  const type = new ErrorType(last.type.namespace, 'RETRY_EXHAUSTED', CoreErrors.RETRY_EXHAUSTED);
  return new MuleError(type, last.message, { suppressed: last });
}
