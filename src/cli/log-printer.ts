import { styleText } from 'node:util';
import { LOG_LEVELS, type LogEntry, type LogLevel } from '../engine/log.ts';

const COLOURS: Partial<Record<LogLevel, Parameters<typeof styleText>[0]>> = {
  TRACE: 'gray',
  DEBUG: 'gray',
  WARN: 'yellow',
  ERROR: 'red',
  FATAL: 'red',
};
const LABELS = Object.fromEntries(LOG_LEVELS.map((level) => [level, level.padEnd(5)])) as Record<
  LogLevel,
  string
>;
const FLUSH_AT_CHARACTERS = 1 << 15;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is there to find
const CONTROL_CHARACTERS = /\r?\n|[\0-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Writes log entries to standard output. The lines of one turn of the event loop go out in one write. */
export class LogPrinter {
  private readonly format: 'text' | 'json';
  private readonly output: { write(text: string): unknown };
  private readonly inColour = process.stdout.isTTY && process.stdout.hasColors();
  private pending = '';
  private stamp = { time: 0, text: '' };

  constructor(format: 'text' | 'json', output: { write(text: string): unknown } = process.stdout) {
    this.format = format;
    this.output = output;
  }

  print(entry: LogEntry): void {
    if (this.pending === '') setImmediate(() => this.flush());
    this.pending += `${this.format === 'json' ? this.asJson(entry) : this.asText(entry)}\n`;
    if (this.pending.length > FLUSH_AT_CHARACTERS || entry.level === 'ERROR') this.flush();
  }

  flush(): void {
    if (this.pending !== '') this.output.write(this.pending);
    this.pending = '';
  }

  private asJson({ time, level, category, flow, correlationId, message }: LogEntry): string {
    return JSON.stringify({ time: this.timeText(time), level, category, flow, correlationId, message });
  }

  private asText({ time, level, flow, message }: LogEntry): string {
    const colour = this.inColour ? COLOURS[level] : undefined;
    const label = colour ? styleText(colour, LABELS[level]) : LABELS[level];
    return `${this.timeText(time)} ${label} ${flow === undefined ? '' : `[${flow}] `}${asPlainText(message)}`;
  }

  private timeText(time: number): string {
    if (time !== this.stamp.time) this.stamp = { time, text: new Date(time).toISOString() };
    return this.stamp.text;
  }
}

/** Data cannot pose as a log line of its own, or drive the terminal. */
export function asPlainText(text: string): string {
  if (text.search(CONTROL_CHARACTERS) < 0) return text;
  return text.replace(CONTROL_CHARACTERS, (found) =>
    found.endsWith('\n') ? '\n  ' : `\\x${found.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}
