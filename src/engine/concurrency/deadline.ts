import { LONGEST_TIMER_MS } from '../../state/clock.ts';

/** Whether the work ends in time. It rejects if the work does. */
export function endsWithin(milliseconds: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, Math.min(milliseconds, LONGEST_TIMER_MS), false);
  });
  return Promise.race([work.then(() => true), late]).finally(() => clearTimeout(timer));
}
