import { DataError } from '../../values/data-error.ts';
import type { ScriptPosition } from '../script-error.ts';

/** A failure of a running script. Emitted code adds the place, so whoever throws gives only the reason. */
export class RuntimeError extends DataError {
  override name = 'RuntimeError';
  /** What `try` reports as `error.kind`, such as `UserException`. */
  readonly kind: string;
  /** Whether `default` takes this failure for a missing value. */
  readonly defaultable: boolean;
  position: ScriptPosition | undefined = undefined;

  constructor(message: string, kind = 'ExecutionException', defaultable = false, options?: ErrorOptions) {
    // No stack is ever shown, and `default` may meet a failure on every row.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message, options);
    Error.stackTraceLimit = stackTraceLimit;
    this.kind = kind;
    this.defaultable = defaultable;
  }
}
