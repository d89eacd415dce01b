// How failures get their place in the script, and leave it as a `ScriptError`.
import { constants } from 'node:buffer';
import { DataError } from '../../values/data-error.ts';
import { ScriptError } from '../script-error.ts';
import type { Source } from '../syntax/source.ts';
import { RuntimeError } from './runtime-error.ts';

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes('call stack');
}

function asRuntimeError(error: unknown): unknown {
  if (error instanceof RuntimeError) return error;
  if (isStackOverflow(error)) {
    const message = 'Stack overflow: a function calls itself too deeply, or a variable depends on itself';
    return new RuntimeError(message, 'StackOverflowException');
  }
  if (error instanceof RangeError && error.message === 'Invalid string length') {
    return new RuntimeError(`A string may have at most ${constants.MAX_STRING_LENGTH} characters`);
  }
  if (!(error instanceof DataError || error instanceof RangeError)) return error;
  return new RuntimeError(error.message, undefined, false, { cause: error });
}

/** The failure of a flow behind `lookup`. `try` can catch it; otherwise it leaves the script as it came. */
class HostFailure extends RuntimeError {}

export function rethrowFromHost(error: unknown): never {
  if (error instanceof DataError || !(error instanceof Error)) throw error;
  throw new HostFailure(error.message, undefined, false, { cause: error });
}

/** The innermost place wins. */
export function located(thrown: unknown, source: Source, offset: number): unknown {
  const error = asRuntimeError(thrown);
  if (error instanceof RuntimeError) error.position ??= source.positionOf(offset);
  return error;
}

export function asScriptError(thrown: unknown): unknown {
  const error = asRuntimeError(thrown);
  if (error instanceof HostFailure) return error.cause;
  if (!(error instanceof RuntimeError)) return error;
  return new ScriptError('runtime', error.message, error.position, { cause: error });
}

/** For the left side of `default`. */
export function nullIfDefaultable(error: unknown): null {
  if (error instanceof RuntimeError && error.defaultable) return null;
  throw error;
}

export function notImplemented(): never {
  throw new RuntimeError('An implementation is missing: `???` was reached', 'NotImplementedException');
}
