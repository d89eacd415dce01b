import type { EventEmitter } from 'node:events';
import type { BatchCounts, LifeCycleEvents } from '../engine/life-cycle.ts';
import { asPlainText } from './log-printer.ts';

/** A job that ends sooner than this never shows a bar. */
const SHOW_AFTER_MS = 900;
/** The rate is that of about this much of the recent past. */
const RATE_WINDOW_MS = 10_000;
const BAR_WIDTH = 20;
const CLEAR_LINE = '\r\x1b[2K';

interface Sample {
  readonly time: number;
  readonly processed: number;
}

interface Terminal {
  readonly columns: number;
  write(text: string): unknown;
}

/** Keeps one line at the foot of a terminal, for the oldest batch instance that is running. */
export class ProgressBar {
  private readonly terminal: Terminal;
  private readonly now: () => number;
  private followed: { readonly instance: string; readonly samples: Sample[] } | undefined = undefined;
  private line = '';

  constructor(events: EventEmitter<LifeCycleEvents>, terminal: Terminal, now = () => performance.now()) {
    this.terminal = terminal;
    this.now = now;
    events.on('batch-progress', (counts) => this.update(counts));
    events.on('batch-end', ({ instance }) => {
      if (instance === this.followed?.instance) this.close();
    });
  }

  /** Writes whole lines above the bar. */
  write(text: string): void {
    this.terminal.write(this.line === '' ? text : `${CLEAR_LINE}${text}${this.line}`);
  }

  close(): void {
    if (this.line !== '') this.terminal.write(CLEAR_LINE);
    this.line = '';
    this.followed = undefined;
  }

  private update(counts: BatchCounts): void {
    const time = this.now();
    // One that has fallen silent was cancelled, or is waiting for a system to come back.
    if (!this.followed || time - this.followed.samples.at(-1)!.time > RATE_WINDOW_MS) {
      this.followed = { instance: counts.instance, samples: [] };
    }
    const { instance, samples } = this.followed;
    if (instance !== counts.instance) return;
    const processed = counts.successful + counts.failed;
    samples.push({ time, processed });
    // Slow blocks are counted seldom, so the window always reaches back to a lower count.
    while (samples[1] && time - samples[1].time > RATE_WINDOW_MS && samples[1].processed < processed) {
      samples.shift();
    }
    const first = samples[0]!;
    if (time - first.time < SHOW_AFTER_MS) return;
    const perSecond = ((processed - first.processed) * 1000) / (time - first.time);
    this.line = describe(counts, perSecond).slice(0, (this.terminal.columns || 80) - 1);
    this.terminal.write(CLEAR_LINE + this.line);
  }
}

function describe({ job, total, successful, failed }: BatchCounts, perSecond: number): string {
  const processed = successful + failed;
  const share = total === 0 ? 1 : processed / total;
  const bar = '█'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  const parts = [`${bar} ${Math.floor(share * 100)}%`, `${figure(processed)}/${figure(total)}`];
  if (perSecond > 0) {
    parts.push(`${figure(perSecond)}/s`, `${duration((total - processed) / perSecond)} left`);
  }
  if (failed > 0) parts.push(`${figure(failed)} failed`);
  return [...parts, asPlainText(job)].join('  ');
}

function figure(number: number): string {
  return number.toLocaleString('en-US', { maximumFractionDigits: number < 10 ? 1 : 0 });
}

function duration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
