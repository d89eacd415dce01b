import { sleepUnlessAborted } from '../../../engine/concurrency/sleep.ts';
import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { CORRELATION, getHeader } from '../../../engine/message-properties.ts';
import { MuleError } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import type { Runtime } from '../../../engine/runtime.ts';
import { lockKey } from '../../../engine/stores/cluster-locks.ts';
import type { Variables } from '../../../engine/variables.ts';
import { integer } from '../../../mel/runtime/convert.ts';
import { type Change, entriesOf } from '../../../state/store.ts';
import type { KeptEvents } from './kept-events.ts';
import { Split } from './splitters.ts';

export interface GroupRules {
  /** In milliseconds from a group's first part. 0 is none. */
  readonly timeout: number;
  readonly failOnTimeout: boolean;
  /** The events that a group's parts become. */
  combine(parts: MuleEvent[], beforeSplit?: Variables): MuleEvent[];
}

interface StoredGroup {
  count: number;
  /** The group's parts are taken in one at a time. */
  turn: Promise<unknown>;
  readonly ended: AbortController;
}

export function numberIn(event: MuleEvent, header: string): number {
  return integer(getHeader(event, header) ?? -1);
}

/**
 * An aggregator's incomplete groups. The parts of a split in the same run wait in memory. Those that came
 * through a transport are stored, since their sources let go of them.
 */
export class Groups {
  private readonly inRuns = new WeakMap<Split, Map<string, MuleEvent[]>>();
  private readonly stored = new Map<string, StoredGroup>();
  private readonly rules: GroupRules;
  private readonly rest: Processor;
  private readonly kept: KeptEvents;
  private readonly runtime: Runtime;

  constructor(rules: GroupRules, rest: Processor, kept: KeptEvents, runtime: Runtime) {
    this.rules = rules;
    this.rest = rest;
    this.kept = kept;
    this.runtime = runtime;
  }

  /** Takes up the groups that an earlier run left. */
  async start(): Promise<void> {
    const { state } = this.runtime;
    const prefix = this.spaceOf('');
    for (const space of await state.spaces(prefix)) {
      this.open(space.slice(prefix.length)).count = await state.count(space);
    }
    this.kept.retries(this.rest).start();
  }

  /** The event goes on as the whole group if it completes one, and ends here otherwise. */
  async add(id: string, event: MuleEvent): Promise<void> {
    const split = Split.of(event);
    if (!split || this.stored.has(id)) return this.addStored(id, event);
    const groups = this.groupsIn(split);
    const parts = groups.get(id) ?? [];
    groups.set(id, parts);
    event.halted = parts.push(event.fork()) !== numberIn(event, CORRELATION.groupSize);
    if (event.halted) return undefined;
    groups.delete(id);
    return this.release(parts, event);
  }

  private groupsIn(split: Split): Map<string, MuleEvent[]> {
    const known = this.inRuns.get(split);
    if (known) return known;
    const groups = new Map<string, MuleEvent[]>();
    this.inRuns.set(split, groups);
    split.endings.push(async () => {
      for (const [id, parts] of groups) await this.inTurn(id, (group) => this.store(id, group, parts));
    });
    return groups;
  }

  private addStored(id: string, event: MuleEvent): Promise<void> {
    return this.inTurn(id, async (group) => {
      const { state } = this.runtime;
      const sequence = numberIn(event, CORRELATION.sequence);
      const isRepeat = sequence > 0 && (await state.get(this.spaceOf(id), keyOf(sequence))) !== undefined;
      if (isRepeat || group.count + 1 !== numberIn(event, CORRELATION.groupSize)) {
        if (!isRepeat) await this.store(id, group, [event]);
        event.halted = true;
        return;
      }
      // If this fails, the stored parts stay, and the last one's source keeps that.
      await this.release([...(await this.partsOf(id)), event.fork()], event);
      await state.commit([this.clearing(id)]);
      this.close(id, group);
    });
  }

  private async release(parts: MuleEvent[], event: MuleEvent): Promise<void> {
    for (const combined of this.rules.combine(parts, Split.of(event)?.enclosing.pop())) {
      event.adopt(combined);
      await this.rest(event);
    }
  }

  private async store(id: string, group: StoredGroup, parts: readonly MuleEvent[]): Promise<void> {
    const changes = parts.map((part, index): Change => {
      const sequence = numberIn(part, CORRELATION.sequence);
      const key = sequence > 0 ? keyOf(sequence) : `arrived-${keyOf(group.count + index)}`;
      return { kind: 'put', space: this.spaceOf(id), key, value: this.kept.encode(part) };
    });
    await this.runtime.state.commit(changes);
    group.count += parts.length;
  }

  private async partsOf(id: string): Promise<MuleEvent[]> {
    const parts: MuleEvent[] = [];
    for await (const { value } of entriesOf(this.runtime.state, this.spaceOf(id))) {
      parts.push(this.kept.decode(value));
    }
    return parts;
  }

  private inTurn(id: string, work: (group: StoredGroup) => Promise<void>): Promise<void> {
    const group = this.stored.get(id) ?? this.open(id);
    const result = group.turn.then(() =>
      group.ended.signal.aborted ? this.inTurn(id, work) : this.withOtherNodesOut(id, group, work),
    );
    group.turn = result.catch(() => {});
    return result;
  }

  /** Other nodes take in parts of the same group, so what this one has counted is out of date. */
  private async withOtherNodesOut(
    id: string,
    group: StoredGroup,
    work: (group: StoredGroup) => Promise<void>,
  ): Promise<void> {
    const { state } = this.runtime;
    if (!state.isShared) return work(group);
    const lock = await lockKey(this.runtime, this.spaceOf(id));
    try {
      group.count = await state.count(this.spaceOf(id));
      await work(group);
    } finally {
      // Another node may complete it, so it stays open here only for its time-out.
      if (this.rules.timeout === 0) this.close(id, group);
      await lock?.release();
    }
  }

  private open(id: string): StoredGroup {
    const group = { count: 0, turn: Promise.resolve(), ended: new AbortController() };
    this.stored.set(id, group);
    if (this.rules.timeout > 0) {
      const { runtime } = this;
      const timing = (): Promise<void> =>
        this.timeOut(id, group).catch((error) => runtime.reportFault(error, this.kept.flow));
      void runtime.work.track(timing);
    }
    return group;
  }

  private close(id: string, group: StoredGroup): void {
    if (this.stored.get(id) === group) this.stored.delete(id);
    group.ended.abort();
  }

  private async timeOut(id: string, group: StoredGroup): Promise<void> {
    const endings = [group.ended.signal, this.runtime.stopping];
    await sleepUnlessAborted(this.runtime.clock, this.rules.timeout, endings);
    if (endings.some(({ aborted }) => aborted)) return;
    await this.inTurn(id, async (current) => {
      if (current !== group) return;
      const parts = await this.partsOf(id);
      const fail: Processor = () => {
        throw new MuleError(
          CoreErrors.TIMEOUT,
          `Only ${parts.length} parts of group ${id} came in ${this.rules.timeout} ms`,
        );
      };
      const events = parts.length > 0 ? this.rules.combine(parts) : [];
      for (const event of events) {
        await this.kept.finish(
          event,
          this.rules.failOnTimeout ? fail : this.rest,
          event === events.at(-1) ? [this.clearing(id)] : [],
        );
      }
      this.close(id, group);
    });
  }

  private spaceOf(id: string): string {
    return `${this.kept.origin}/${id}`;
  }

  private clearing(id: string): Change {
    return { kind: 'clear', space: this.spaceOf(id) };
  }
}

function keyOf(position: number): string {
  return String(position).padStart(10, '0');
}
