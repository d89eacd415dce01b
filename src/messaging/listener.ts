import { onOneNode } from '../engine/concurrency/one-node.ts';
import type { QueueConsumer } from '../engine/concurrency/queue-consumer.ts';
import type { Flow } from '../engine/flow.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Source } from '../engine/source.ts';
import { FailedMessages } from './failed-messages.ts';
import type { ListenerOptions } from './listener-options.ts';
import { Subscription } from './subscription.ts';

/** Under `--once`, a broker that has sent nothing for this long has nothing more. */
const QUIET_MS = 750;

/** The source behind every connector's listener. */
export function listener<M>(options: ListenerOptions<M>, runtime: Runtime): Source {
  let subscription: Subscription<M> | undefined;
  let retries: QueueConsumer | undefined;

  async function untilQuiet(): Promise<void> {
    for (let taken = -1; runtime.once && subscription && taken !== subscription.taken; ) {
      taken = subscription.taken;
      await runtime.work.idle();
      await runtime.clock.sleep(QUIET_MS, runtime.stopping);
    }
  }

  const source: Source = {
    address: options.address,
    ...(options.isRemote && { fire: untilQuiet }),
    start(flow: Flow) {
      const failed = new FailedMessages(options, flow, runtime);
      // In Mule 3, only a transaction brings a message back to the strategy that counts it.
      const flowCounts =
        source.guard !== undefined || Boolean(options.transactsOn && flow.definition.countsRedeliveries);
      subscription = new Subscription({ options, flow, runtime, failed, flowCounts });
      retries = failed.retries();
      retries.start();
      return subscription.start();
    },
    stop() {
      retries?.stop();
      subscription?.stop();
    },
  };
  runtime.onStop(() => subscription?.end());
  if (options.primaryNodeOnly && options.isRemote) {
    Object.assign(source, onOneNode({ ...source }, options.label, runtime));
  }
  return source;
}
