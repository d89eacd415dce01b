import type { Lease } from '../../state/store.ts';
import type { Flow } from '../flow.ts';
import type { Runtime } from '../runtime.ts';
import type { Source } from '../source.ts';

export const STANDBY_CHECK_MS = 1000;

type Control = Pick<Source, 'start' | 'stop'>;

/** Runs a listener on whichever node has the lease for `subject`, as Mule does on its primary node. */
export function onOneNode(listener: Control, subject: string, runtime: Runtime): Control {
  let stopper = new AbortController();
  let lease: Lease | undefined;

  async function tryToLead(flow: Flow, stopped: AbortSignal): Promise<void> {
    // The store reports its own absence.
    const won = await runtime.state.acquire(`listener/${flow.name}/${subject}`).catch(() => undefined);
    if (!won || stopped.aborted) return won?.release();
    lease = won;
    won.lost.addEventListener('abort', () => {
      lease = undefined;
      void listener.stop();
    });
    await listener.start(flow);
  }

  async function standBy(flow: Flow, stopped: AbortSignal): Promise<void> {
    for (;;) {
      await runtime.clock.sleep(STANDBY_CHECK_MS, stopped);
      if (stopped.aborted) return;
      if (!lease) await tryToLead(flow, stopped).catch((error) => runtime.reportFault(error, flow.name));
    }
  }

  return {
    async start(flow) {
      if (!runtime.state.isShared) return listener.start(flow);
      stopper = new AbortController();
      const { signal } = stopper;
      await tryToLead(flow, signal);
      if (!lease) runtime.log.info(`Another process listens to ${subject}, so this one stands by`, flow.name);
      void standBy(flow, signal);
    },
    stop() {
      stopper.abort();
      return runtime.state.isShared ? lease?.release() : listener.stop();
    },
  };
}
