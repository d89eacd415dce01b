import { vi } from 'vitest';
import { withState } from '../../src/app/state-actions/with-state.ts';
import { CoreErrors } from '../../src/engine/error-type.ts';
import { MuleError } from '../../src/engine/mule-error.ts';
import { defineElement } from '../../src/engine/spec/element.ts';
import { PROCESSOR, SOURCE } from '../../src/engine/spec/roles.ts';
import type { PollSource } from '../../src/polling/poll-source.ts';
import { pollingSource } from '../../src/polling/poller.ts';
import { fixedRate } from '../../src/polling/schedule.ts';
import { systemClock } from '../../src/state/clock.ts';
import { openState } from '../../src/state/open.ts';
import { StateUnavailable } from '../../src/state/store.ts';
import { loadFolder, projectFolder } from '../support/app.ts';

export const NEVER = fixedRate(1e12, 1e12);

/** Back-off passes a hundred times as fast. */
const hastyClock = { now: Date.now, sleep: (ms, signal) => systemClock.sleep(ms / 100, signal) };

export const outage = () => new MuleError(CoreErrors.CONNECTIVITY, 'The target is down');

/** The numbers from 1, as a table whose mark is the highest one read. */
export function numbers(count: number, pageSize = 10) {
  const table = {
    kind: 'row',
    subject: 'numbers.id',
    count,
    idOf: (number) => String(number),
    async *poll({ mark }) {
      for (let last = Number(mark?.value ?? 0); last < table.count; ) {
        const page = range(last + 1, Math.min(last + pageSize, table.count));
        last = page.at(-1);
        const items = page.map((number) => ({ id: table.idOf(number), payload: number, attributes: null }));
        yield { items, mark: { value: last, cursor: null } };
      }
    },
  };
  return table;
}

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
export const sorted = (values) => values.toSorted((a, b) => a - b);

/** A state store on a disk that can fill up, in a process that can die. */
export function faultyMachine() {
  const machine = {
    full: false,
    dead: false,
    /** Called before each commit. */
    onCommit() {},
    async openState(location, options) {
      const store = await openState(location, options);
      const commit = store.commit.bind(store);
      store.commit = async (changes) => {
        if (changes.length > 0) machine.onCommit();
        if (changes.length > 0 && (machine.full || machine.dead))
          throw new StateUnavailable('The disk is full');
        return commit(changes);
      };
      return store;
    },
  };
  return machine;
}

/** An app of one flow, from `source` to `target`. Each `load` is a new process on the same state. */
export function rig(source: PollSource, target, flowAttributes = '') {
  const flowXml = (name) => `<flow name="${name}" ${flowAttributes}><test-source/><test-target/></flow>`;
  const folder = projectFolder(flowXml('sync'));
  async function load({ schedule = NEVER, machine = faultyMachine(), name = 'sync' } = {}) {
    const elements = [
      defineElement({
        name: 'test-source',
        summary: '',
        role: SOURCE,
        fields: {},
        create: (_, { runtime }) => pollingSource(source, schedule, runtime),
      }),
      defineElement({
        name: 'test-target',
        summary: '',
        role: PROCESSOR,
        fields: {},
        create: () => (event) => target(event.payload, event),
      }),
    ];
    const options = { elements, clock: hastyClock, openState: machine.openState, state: `${folder}/.hinny` };
    return loadFolder(name === 'sync' ? folder : projectFolder(flowXml(name)), options);
  }
  return {
    folder,
    load,
    async start(options = {}) {
      const loaded = await load(options);
      await loaded.app.start();
      return loaded;
    },
    once: async (options = {}) => (await load(options)).app.runOnce(),
    admin: (work) => withState(folder, undefined, work),
  };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });

/** For an app's `elements`: `<probe/>` calls `work` with the event. */
export function probe(work) {
  return [defineElement({ name: 'probe', summary: '', role: PROCESSOR, fields: {}, create: () => work })];
}
