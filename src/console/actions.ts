import { type BatchSelection, cancelBatches, resumeBatches } from '../app/state-actions/batches.ts';
import { dropFailed, type FailedSelection, retryFailed } from '../app/state-actions/failed.ts';
import { removeEntry, setEntry } from '../app/state-actions/stores.ts';
import { findMark, type MarkPlace, resetWatermark, setWatermark } from '../app/state-actions/watermarks.ts';
import type { EntryAddress } from '../engine/stores/stored-marks.ts';
import type { StateStore } from '../state/store.ts';
import { matcherFor } from './failed-items.ts';
import type { Monitor } from './monitor.ts';
import { type Endpoint, filterOf, stateOf } from './queries.ts';
import { type Input, Refusal } from './request.ts';

/** What POST does, by path. Each answers with how many things it changed. */
export const ACTIONS: ReadonlyMap<string, Endpoint> = new Map<string, Endpoint>([
  ['/api/sources/run', onSource('Run now', runNow)],
  ['/api/sources/pause', onSource('Pause', ({ app }, flow) => app.pause(flow))],
  ['/api/sources/resume', onSource('Resume', ({ app }, flow) => app.resume(flow))],
  onState('failed/retry', (state, input, monitor) => retryFailed(state, failedIn(input, monitor))),
  onState('failed/drop', (state, input, monitor) => dropFailed(state, failedIn(input, monitor))),
  onState('batches/resume', (state, input) => resumeBatches(state, instanceIn(input))),
  onState('batches/cancel', (state, input) => cancelBatches(state, instanceIn(input))),
  onState('watermarks/set', async (state, input) =>
    setWatermark(state, await markIn(input, state), input.text('value')),
  ),
  onState('watermarks/reset', async (state, input) => resetWatermark(state, await markIn(input, state))),
  onState('store/set', (state, input) => setEntry(state, entryIn(input), input.text('value'))),
  onState('store/remove', (state, input) => removeEntry(state, entryIn(input))),
]);

function onSource(name: string, act: (monitor: Monitor, flow: string) => unknown): Endpoint {
  return async (monitor, input) => {
    const flow = input.text('flow');
    const { phase, runtime } = monitor.app;
    if (phase !== 'running') throw new Refusal(503, `The app is ${phase}`);
    if (!monitor.sources.some((source) => source.flow === flow)) {
      throw new Refusal(404, `No flow named "${flow}" has a source`);
    }
    await act(monitor, flow);
    runtime.log.info(`From the console: ${name}`, flow);
    return { changed: 1 };
  };
}

/** The run may have to wait out an outage, so the answer does not wait for it. */
function runNow(monitor: Monitor, flow: string): void {
  const { app } = monitor;
  const phase = monitor.flow(flow).schedule?.phase;
  if (!app.isSourceRunning(flow)) throw new Refusal(409, `"${flow}" is paused`);
  if (phase === undefined) throw new Refusal(409, `"${flow}" has no scheduler or poll`);
  if (phase === 'standby') throw new Refusal(409, `Another node runs "${flow}"`);
  if (phase === 'running') throw new Refusal(409, `"${flow}" is running already`);
  app.fire(flow).catch((error) => app.runtime.reportFault(error, flow));
}

function onState(
  name: string,
  act: (state: StateStore, input: Input, monitor: Monitor) => Promise<unknown>,
): [string, Endpoint] {
  const endpoint: Endpoint = async (monitor, input) => {
    const result = await act(await stateOf(monitor), input, monitor);
    const changed = Array.isArray(result) ? result.length : 1;
    monitor.app.runtime.log.info(`From the console: ${name.replace('/', ' ')} (${changed} changed)`);
    return { changed };
  };
  return [`/api/${name}`, endpoint];
}

/** `upTo` is the newest id that the operator has seen. What has failed since is left alone. */
function failedIn(input: Input, { masking }: Monitor): FailedSelection {
  if (!input.isTrue('all')) return { ids: [input.text('id')] };
  const matches = matcherFor(filterOf(input), masking);
  const upTo = input.optionalText('upTo');
  return { where: (item) => (upTo === undefined || item.id <= upTo) && matches(item) };
}

function instanceIn(input: Input): BatchSelection {
  return { job: input.text('job'), ids: [input.text('id')] };
}

function markIn(input: Input, state: StateStore): Promise<MarkPlace> {
  return findMark(state, { name: input.text('name'), store: input.optionalText('store') });
}

function entryIn(input: Input): EntryAddress {
  return { store: input.text('store'), key: input.text('key') };
}
