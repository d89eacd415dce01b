import { currentBatches } from '../app/state-actions/batches.ts';
import { countFailed, listNodes, listQueues } from '../app/state-actions/status.ts';
import { pageOfEntries, storeSizes } from '../app/state-actions/stores.ts';
import { listWatermarks, type WatermarkReport } from '../app/state-actions/watermarks.ts';
import type { StateStore } from '../state/store.ts';
import { flowViews, processorView } from './diagram.ts';
import { failedPage, failureView } from './failed-items.ts';
import type { Monitor } from './monitor.ts';
import { type Input, Refusal } from './request.ts';
import { sourceViews } from './sources.ts';
import type { FailedFilter, JobView, Overview, OverviewOfState, StateView, StorePage } from './views.ts';

const INSTANCES_OF_EACH_JOB = 10;
const ENTRIES_PER_PAGE = 25;

export type Endpoint = (monitor: Monitor, input: Input) => unknown;

/** What GET gives, by path. */
export const QUERIES: ReadonlyMap<string, Endpoint> = new Map<string, Endpoint>([
  ['/api/overview', overview],
  ['/api/flows', flowViews],
  [
    '/api/processor',
    (monitor, input) => {
      const part = monitor.outline.parts[Number(input.text('id'))];
      if (!part) throw new Refusal(404, 'The app has no such processor');
      return processorView(part, monitor);
    },
  ],
  ['/api/batches', jobViews],
  [
    '/api/failed',
    async (monitor, input) =>
      failedPage(await stateOf(monitor), monitor.masking, filterOf(input), input.optionalText('before')),
  ],
  [
    '/api/failed/item',
    async (monitor, input) => failureView(await stateOf(monitor), monitor.masking, input.text('id')),
  ],
  ['/api/state', stateView],
  ['/api/store', storePage],
]);

export async function stateOf(monitor: Monitor): Promise<StateStore> {
  const state = await monitor.reachableState();
  if (state) return state;
  const { phase } = monitor.app;
  throw new Refusal(503, phase === 'running' ? 'The state cannot be reached' : `The app is ${phase}`);
}

export function filterOf(input: Input): FailedFilter {
  return {
    place: input.optionalText('place'),
    type: input.optionalText('type'),
    search: input.optionalText('search'),
  };
}

async function overview(monitor: Monitor): Promise<Overview> {
  const state = await monitor.reachableState();
  return {
    app: monitor.app.name,
    phase: monitor.app.phase,
    now: monitor.now(),
    loadedAt: monitor.loadedAt,
    memoryBytes: process.memoryUsage.rss(),
    sources: sourceViews(monitor),
    state: state && (await overviewOfState(state, monitor)),
  };
}

async function overviewOfState(state: StateStore, monitor: Monitor): Promise<OverviewOfState> {
  const queues = await listQueues(state, monitor.app.runtime.localQueues);
  return {
    failed: await countFailed(state),
    watermarks: await maskedWatermarks(state, monitor),
    queued: queues.reduce((sum, { depth }) => sum + depth, 0),
    nodes: (await state.nodes()).length,
  };
}

async function maskedWatermarks(state: StateStore, { masking }: Monitor): Promise<WatermarkReport[]> {
  const marks = await listWatermarks(state);
  return marks.map((mark) => ({ ...mark, value: masking.data(mark.value, mark.store && mark.name) }));
}

async function jobViews(monitor: Monitor): Promise<JobView[]> {
  const { jobs, masking } = monitor;
  const instances = (await currentBatches(await stateOf(monitor), INSTANCES_OF_EACH_JOB)).map((instance) => {
    const { error } = instance;
    return { ...instance, error: error && { ...error, message: masking.text(error.message) } };
  });
  const names = new Set([...jobs.keys(), ...instances.map(({ job }) => job)]);
  return [...names].map((name) => ({
    name,
    rates: jobs.get(name)?.history.rates(monitor.now()) ?? [],
    instances: instances.filter(({ job }) => job === name),
  }));
}

async function stateView(monitor: Monitor): Promise<StateView> {
  const state = await stateOf(monitor);
  return {
    watermarks: await maskedWatermarks(state, monitor),
    stores: await storeSizes(state),
    queues: await listQueues(state, monitor.app.runtime.localQueues),
    nodes: await listNodes(state),
    thisNode: state.nodeId,
  };
}

async function storePage(monitor: Monitor, input: Input): Promise<StorePage> {
  const page = { after: input.optionalText('after'), limit: ENTRIES_PER_PAGE + 1 };
  const entries = await pageOfEntries(await stateOf(monitor), input.text('store'), page);
  return {
    entries: entries
      .slice(0, ENTRIES_PER_PAGE)
      .map((entry) => ({ ...entry, value: monitor.masking.data(entry.value, entry.key) })),
    hasMore: entries.length > ENTRIES_PER_PAGE,
  };
}
