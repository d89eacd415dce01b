import type { Run } from './run.ts';
import type { Runtime } from './runtime.ts';

export const LOG_LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL', 'OFF'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export type LogSubject = Pick<Run, 'flow' | 'correlationId' | 'loggingVariables'>;

export interface LogEntry {
  readonly time: number;
  readonly level: LogLevel;
  readonly category: string;
  /** With secrets masked. */
  readonly message: string;
  readonly flow: string | undefined;
  readonly correlationId: string | undefined;
}

/** The lowest level that is logged, by category. A category inherits from the one before its last dot. */
export class LogLevels {
  private readonly levels = new Map<string, LogLevel>([['', 'INFO']]);

  /** The empty category is the root. */
  set(category: string, level: LogLevel): void {
    this.levels.set(category, level);
  }

  of(category: string): LogLevel {
    return this.levels.get(category) ?? this.of(category.slice(0, Math.max(category.lastIndexOf('.'), 0)));
  }
}

export class Logger {
  private readonly category: string;
  private readonly runtime: Runtime;
  private readonly threshold: number;

  constructor(category: string, runtime: Runtime) {
    this.category = category;
    this.runtime = runtime;
    this.threshold = LOG_LEVELS.indexOf(runtime.logLevels.of(category));
  }

  isEnabled(level: LogLevel): boolean {
    return LOG_LEVELS.indexOf(level) >= this.threshold;
  }

  /** `about` is the run that the line belongs to, or just the name of a flow. */
  write(level: LogLevel, message: string, about?: LogSubject | string): void {
    if (!this.isEnabled(level)) return;
    const { clock, events, maskLog } = this.runtime;
    const run = typeof about === 'object' ? about : undefined;
    events.emit('log', {
      time: clock.now(),
      level,
      category: this.category,
      message: maskLog(run?.loggingVariables ? withVariables(message, run.loggingVariables) : message),
      flow: typeof about === 'object' ? about.flow : about,
      correlationId: run?.correlationId,
    });
  }

  debug(message: string, about?: LogSubject | string): void {
    this.write('DEBUG', message, about);
  }

  info(message: string, about?: LogSubject | string): void {
    this.write('INFO', message, about);
  }

  warn(message: string, about?: LogSubject | string): void {
    this.write('WARN', message, about);
  }

  error(message: string, about?: LogSubject | string): void {
    this.write('ERROR', message, about);
  }
}

function withVariables(message: string, variables: Readonly<Record<string, string>>): string {
  const pairs = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return pairs.length > 0 ? `{${pairs.join(', ')}} ${message}` : message;
}
