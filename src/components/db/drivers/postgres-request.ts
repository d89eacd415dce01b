import type { Connection as Wire } from 'pg';
import { readerOf } from './postgres-values.ts';
import type { Results } from './results.ts';

/** The part of the driver's connection that a request writes to. */
export interface Protocol extends Pick<Wire, 'stream' | 'sync' | 'once'> {
  parse(message: { name: string; text: string; types: readonly number[] }): void;
  describe(message: { type: 'S' | 'P'; name: string }): void;
  execute(message: { rows: number }): void;
  close(message: { type: 'S'; name: string }): void;
  sendCopyFail(reason: string): void;
}

/**
 * One exchange with the server, in the form that `pg` takes custom queries. Unlike its own, this can run a
 * statement many times in one round trip, and hands over each row without keeping it.
 */
export class Request {
  /** Resolves to each completed command's tag, such as `UPDATE 3`. */
  readonly done: Promise<string[]>;
  private readonly write: (protocol: Protocol) => void;
  private readonly results: Results | undefined;
  private readonly tags: string[] = [];
  private resolve!: (tags: string[]) => void;
  handleError!: (error: unknown) => void;

  constructor(write: (protocol: Protocol) => void, results?: Results) {
    this.write = write;
    this.results = results;
    this.done = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.handleError = reject;
    });
  }

  submit(wire: Wire): void {
    wire.stream.cork();
    this.write(wire as unknown as Protocol);
    wire.sync();
    wire.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: { name: string; dataTypeID: number }[] }): void {
    this.results?.beginSet(fields.map(({ name, dataTypeID }) => ({ name, read: readerOf(dataTypeID) })));
  }

  handleDataRow({ fields }: { fields: unknown[] }): void {
    this.results?.addRow(fields);
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.tags.push(text);
  }

  handleReadyForQuery(): void {
    this.resolve(this.tags);
  }

  handleCopyInResponse(protocol: Protocol): void {
    protocol.sendCopyFail('there is no standard input to copy from');
    protocol.sync();
  }

  handleCopyData(): void {}

  handleEmptyQuery(): void {}

  handlePortalSuspended(): void {}
}
