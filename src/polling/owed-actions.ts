import type { MuleEvent } from '../engine/event.ts';
import { decodeData, encodeData } from '../formats/index.ts';
import { type Change, entriesOf } from '../state/store.ts';
import type { Data, Value } from '../values/value.ts';
import type { Faults } from './faults.ts';
import type { AfterAction, ProcessedItem } from './poll-source.ts';
import type { Recorder } from './recorder.ts';
import { OWED_PREFIX } from './saved-marks.ts';
import type { Term } from './scheduled-source.ts';

export interface OwedAction {
  readonly item: ProcessedItem;
  /** `undefined` if planning failed, and has to be done again. */
  readonly plan: Value | undefined;
}

type StoredAction = [id: string, version: string | null, attributes: Data, succeeded: boolean, plan?: Value];

/** Actions on processed items. Each is stored with "processed", so that only the action is ever repeated. */
export class OwedActions {
  private readonly term: Term;
  private readonly after: AfterAction;
  private readonly recorder: Recorder;
  private readonly faults: Faults;
  private readonly space: string;
  private readonly overdue = new Map<string, OwedAction>();

  constructor(term: Term, after: AfterAction, recorder: Recorder, faults: Faults) {
    this.term = term;
    this.after = after;
    this.recorder = recorder;
    this.faults = faults;
    this.space = OWED_PREFIX + term.flow.name;
  }

  async load(): Promise<void> {
    for await (const { key, value } of entriesOf(this.term.runtime.state, this.space)) {
      const [id, version, attributes, succeeded, plan] = decodeData(value) as StoredAction;
      this.overdue.set(key, { item: { id, version: version ?? undefined, attributes, succeeded }, plan });
    }
  }

  overdueIds(): string[] {
    return [...this.overdue.values()].map(({ item }) => item.id);
  }

  async plan(item: ProcessedItem, event: MuleEvent): Promise<OwedAction | undefined> {
    try {
      const plan = await this.after.plan(item, event);
      return plan === undefined ? undefined : { item, plan };
    } catch (error) {
      this.faults.report(error);
      return { item, plan: undefined };
    }
  }

  storing({ item, plan }: OwedAction): Change {
    const facts = [item.id, item.version ?? null, item.attributes, item.succeeded];
    const value = encodeData(plan === undefined ? facts : [...facts, plan]);
    return { kind: 'put', space: this.space, key: keyOf(item), value };
  }

  /** For an action that has been stored. Returns false if the other system could not be reached. */
  async perform(action: OwedAction): Promise<boolean> {
    const { item } = action;
    const key = keyOf(item);
    try {
      const plan =
        action.plan === undefined
          ? await this.after.plan(item, this.term.flow.newEvent(null, item.attributes))
          : action.plan;
      if (plan !== undefined) await this.after.perform(plan);
    } catch (error) {
      this.overdue.set(key, action);
      return !this.faults.report(error).isConnectivity;
    }
    this.overdue.delete(key);
    void this.recorder.record([{ kind: 'remove', space: this.space, key }]);
    return true;
  }

  async performOverdue(): Promise<void> {
    for (const action of [...this.overdue.values()]) {
      if (this.term.signal.aborted || !(await this.perform(action))) return;
    }
  }
}

function keyOf({ id, version = '' }: ProcessedItem): string {
  return `${id}\0${version}`;
}
