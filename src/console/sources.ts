import { describeSite } from '../engine/location.ts';
import type { Monitor, WatchedSource } from './monitor.ts';
import type { Health, SourceView } from './views.ts';

const STALLED_AFTER_MS = 120_000;
const FAILURES_IN_A_ROW = 3;

interface Verdict {
  readonly health: Health;
  readonly reason?: string | undefined;
}

export function sourceViews(monitor: Monitor): SourceView[] {
  monitor.sample();
  return monitor.sources.map((source) => {
    const { flow, element } = source;
    const { schedule, lastRunAt, runs, failures, history } = monitor.flow(flow);
    const { health, reason } = verdictOn(source, monitor);
    return {
      flow,
      element,
      health,
      reason,
      isScheduled: schedule !== undefined,
      lastRunAt: schedule ? schedule.lastRunAt : lastRunAt,
      nextRunAt: schedule?.nextRunAt,
      runs,
      failures,
      rates: history.rates(monitor.now()),
    };
  });
}

function verdictOn(source: WatchedSource, monitor: Monitor): Verdict {
  if (!monitor.app.isSourceRunning(source.flow)) return { health: 'paused' };
  const { schedule, listenerError, failuresInARow, lastFailure, lastProgressAt } = monitor.flow(source.flow);
  const obstacle = schedule?.error ?? listenerError;
  if (obstacle) return { health: 'failing', reason: monitor.masking.error(obstacle) };

  const quietMs = monitor.now() - lastProgressAt;
  if (quietMs > STALLED_AFTER_MS) return { health: 'stalled', reason: stall(source, monitor, quietMs) };
  if (schedule?.phase === 'standby') return { health: 'standby' };
  if (failuresInARow >= FAILURES_IN_A_ROW) {
    const reason = `Its last ${failuresInARow} runs failed. ${monitor.masking.error(lastFailure)}`;
    return { health: 'failing', reason };
  }
  if (!schedule) return { health: 'listening' };
  return { health: monitor.flow(source.flow).isBusy ? 'running' : 'waiting' };
}

function stall({ parts }: WatchedSource, { meters }: Monitor, quietMs: number): string {
  const innermost = parts.findLast(({ site }) => meters.of(site)?.inFlight);
  const place = innermost ? ` It is waiting in ${describeSite(innermost.site)}.` : '';
  return `Nothing has finished for ${Math.floor(quietMs / 60_000)} minutes.${place}`;
}
