import { CoreErrors } from '../engine/error-type.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Site } from '../engine/location.ts';
import { MuleError, toMuleError } from '../engine/mule-error.ts';
import type { Processor } from '../engine/processor.ts';
import type { Run } from '../engine/run.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Data } from '../values/value.ts';
import type { Selection } from './selection.ts';

export interface Mock {
  readonly site: Site;
  readonly selection: Selection;
  readonly answer: Processor;
}

export interface Spy {
  readonly selection: Selection;
  readonly before: Processor | undefined;
  readonly after: Processor | undefined;
}

/** All that one test sets up and finds out. */
export class TestRecord {
  readonly mocks: Mock[];
  readonly spies: Spy[];
  readonly stored: Map<string, Data>;
  readonly usedMocks = new Set<Mock>();
  /** The event of each call, as it arrived. */
  readonly calls = new Map<Site, MuleEvent[]>();
  /** What fails the test, even if an error handler or a batch job has swallowed it. */
  readonly faults: MuleError[] = [];
  readonly ending = new AbortController();
  /** The calls that have begun and not ended, oldest first. */
  private readonly unfinished = new Set<{ readonly site: Site }>();
  private readonly queues = new Map<string, TestQueue>();

  /** What was set up before the suite holds for each of its tests. */
  constructor(inherited?: TestRecord) {
    this.mocks = [...(inherited?.mocks ?? [])];
    this.spies = [...(inherited?.spies ?? [])];
    this.stored = new Map(inherited?.stored);
  }

  /** The processor that it entered last, of those that it is still in. */
  get busyIn(): Site | undefined {
    return [...this.unfinished].at(-1)?.site;
  }

  track(site: Site, work: () => MaybePromise<void>): MaybePromise<void> {
    const call = { site };
    const end = (): void => void this.unfinished.delete(call);
    this.unfinished.add(call);
    let result: MaybePromise<void> | undefined;
    try {
      result = work();
      return result;
    } finally {
      if (result instanceof Promise) result.then(end, end);
      else end();
    }
  }

  queue(name = ''): TestQueue {
    if (!this.queues.has(name)) this.queues.set(name, { items: [], takers: new Set() });
    return this.queues.get(name)!;
  }
}

export interface TestQueue {
  readonly items: Data[];
  readonly takers: Set<(data: Data) => void>;
}

/** Stands between an app and its processors. One test runs at a time, so background work is that test's too. */
export class Session {
  current: TestRecord = new TestRecord();
  /** MUnit 1's `mock-connectors`. */
  skipsOutboundEndpoints = false;
  /** After a time-out, the only runs that may go on. The rest would outlive their mocks. */
  admitted: Set<Run> | undefined = undefined;

  call(processor: Processor, site: Site, event: MuleEvent): MaybePromise<void> {
    if (this.admitted && !this.admitted.has(event.run)) {
      throw new MuleError(CoreErrors.CRITICAL, 'The test that began this work has ended');
    }
    const { calls, mocks, spies } = this.current;
    if (!calls.has(site)) calls.set(site, []);
    calls.get(site)!.push(event.fork());

    const isSkipped = this.skipsOutboundEndpoints && site.element.endsWith('outbound-endpoint');
    const real: Processor = isSkipped ? () => undefined : processor;
    const isWatched = [...mocks, ...spies].some(({ selection }) => selection.pattern.covers(site));
    return isWatched ? callWatched(this.current, real, site, event) : real(event);
  }
}

async function callWatched(test: TestRecord, real: Processor, site: Site, event: MuleEvent): Promise<void> {
  const spies = await selecting(test.spies, site, event);
  // The mock that names most attributes wins, and of those the latest.
  const mock = (await selecting(test.mocks, site, event))
    .sort((a, b) => a.selection.wanted.length - b.selection.wanted.length)
    .at(-1);
  if (mock) test.usedMocks.add(mock);
  for (const { before } of spies) await watch(test, before, event);
  await (mock?.answer ?? real)(event);
  for (const { after } of spies) await watch(test, after, event);
}

async function selecting<T extends Mock | Spy>(
  all: readonly T[],
  site: Site,
  event: MuleEvent,
): Promise<T[]> {
  const verdicts = await Promise.all(all.map(({ selection }) => selection.includes(site, event)));
  return all.filter((_, index) => verdicts[index]);
}

async function watch(test: TestRecord, steps: Processor | undefined, event: MuleEvent): Promise<void> {
  try {
    await steps?.(event.fork());
  } catch (error) {
    test.faults.push(toMuleError(error));
    throw error;
  }
}
