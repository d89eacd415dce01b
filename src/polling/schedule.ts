import type { Clock } from '../state/clock.ts';

/** All times are in milliseconds since the epoch. `undefined` means that the schedule has ended. */
export interface Schedule {
  first(now: number): number | undefined;
  /** The tick that follows `previous`. Ticks that are already past are left out. */
  next(previous: number, now: number): number | undefined;
  /** Whether ticks are times of day, which a change of the system clock must not move. */
  readonly followsWallClock: boolean;
  /** How many ticks it has, if they are limited. */
  readonly times?: number;
}

export interface Tick {
  readonly due: number;
  /** Counts from 1. */
  readonly number: number;
}

/** A timer does not notice a suspended machine or a corrected clock, so long waits look at the time again. */
const LONGEST_NAP_MS = 60_000;

/** From start to start, however long each run takes. */
export function fixedRate(period: number, startDelay = 0): Schedule {
  return {
    followsWallClock: false,
    first: (now) => now + startDelay,
    next(previous, now) {
      const clockWentBack = now < previous - period;
      if (clockWentBack) return now + period;
      return previous + Math.max(Math.ceil((now - previous) / period), 1) * period;
    },
  };
}

/** Calls `fire` on schedule until `signal` is aborted. Ticks that fall while it is awaited are dropped. */
export async function follow(
  schedule: Schedule,
  first: Tick,
  clock: Clock,
  signal: AbortSignal,
  fire: (tick: Tick) => Promise<void>,
  announce: (due: number) => void,
): Promise<void> {
  const { times = Number.POSITIVE_INFINITY } = schedule;
  let due: number | undefined = first.due;
  for (let { number } = first; due !== undefined && number <= times; number++) {
    announce(due);
    if (schedule.followsWallClock) await sleepUntil(due, clock, signal);
    else await clock.sleep(Math.max(due - clock.now(), 0), signal);
    if (signal.aborted) return;
    await fire({ due, number });
    due = schedule.next(due, clock.now());
  }
}

async function sleepUntil(time: number, clock: Clock, signal: AbortSignal): Promise<void> {
  while (clock.now() < time && !signal.aborted) {
    await clock.sleep(Math.min(time - clock.now(), LONGEST_NAP_MS), signal);
  }
}
