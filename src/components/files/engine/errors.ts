import { CoreErrors, defineErrors, type ErrorType } from '../../../engine/error-type.ts';
import { MuleError } from '../../../engine/mule-error.ts';

const PARENTS = {
  ILLEGAL_PATH: CoreErrors.ANY,
  ILLEGAL_CONTENT: CoreErrors.ANY,
  FILE_LOCK: CoreErrors.ANY,
  FILE_ALREADY_EXISTS: CoreErrors.ANY,
  ACCESS_DENIED: CoreErrors.ANY,
  FILE_DOESNT_EXIST: 'CONNECTIVITY',
  INVALID_CREDENTIALS: 'CONNECTIVITY',
} as const;

type TypeName = keyof typeof PARENTS | 'CONNECTIVITY' | 'RETRY_EXHAUSTED';

/** What can go wrong, and its error type. Faults that heal are CONNECTIVITY, so that a source waits them out. */
const FAULTS = {
  missing: 'ILLEGAL_PATH',
  'bad-path': 'ILLEGAL_PATH',
  'other-device': 'ILLEGAL_PATH',
  'bad-content': 'ILLEGAL_CONTENT',
  exists: 'FILE_ALREADY_EXISTS',
  denied: 'ACCESS_DENIED',
  /** A server said no, and not why. */
  refused: 'ACCESS_DENIED',
  locked: 'FILE_LOCK',
  full: 'CONNECTIVITY',
  connection: 'CONNECTIVITY',
  credentials: 'INVALID_CREDENTIALS',
  'no-working-directory': 'FILE_DOESNT_EXIST',
} as const satisfies Record<string, TypeName>;

export type Fault = keyof typeof FAULTS;

export class FileError extends MuleError {
  readonly fault: Fault;

  constructor(type: ErrorType, fault: Fault, description: string, cause: unknown) {
    super(type, description, { cause });
    this.fault = fault;
  }
}

export function isFault(error: unknown, ...faults: Fault[]): error is FileError {
  return error instanceof FileError && faults.includes(error.fault);
}

/** The error types of one connector. All four have the same names. */
export class FileErrors {
  readonly types: Readonly<Record<TypeName, ErrorType>>;

  constructor(namespace: string) {
    this.types = defineErrors(namespace, PARENTS);
  }

  of(fault: Fault, description: string, cause?: unknown): FileError {
    return new FileError(this.types[FAULTS[fault]], fault, description, cause);
  }
}
