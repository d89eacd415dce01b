import type { App } from '../app/app.ts';
import { LogPrinter } from './log-printer.ts';
import { ProgressBar } from './progress.ts';

/** What `hinny run` prints: the log and, on a terminal, the progress of long jobs. */
export class RunOutput {
  private readonly format: 'text' | 'json';
  private bar: ProgressBar | undefined = undefined;
  private printer: LogPrinter | undefined = undefined;

  constructor(format: 'text' | 'json') {
    this.format = format;
    process.on('exit', () => this.printer?.flush());
  }

  attach(app: App): void {
    this.close();
    this.bar =
      this.format === 'text' && process.stdout.isTTY
        ? new ProgressBar(app.events, process.stdout)
        : undefined;
    this.printer = new LogPrinter(this.format, this.bar);
    app.events.on('log', (entry) => this.printer!.print(entry));
    for (const { file, line, message } of app.warnings) app.runtime.log.warn(`${file}:${line}: ${message}`);
  }

  close(lastWords?: string): void {
    this.bar?.close();
    this.printer?.flush();
    if (lastWords) process.stdout.write(`${lastWords}\n`);
  }
}
