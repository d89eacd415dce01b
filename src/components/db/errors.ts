import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';

const DbErrors = defineErrors('DB', {
  BAD_SQL_SYNTAX: CoreErrors.ANY,
  QUERY_EXECUTION: CoreErrors.ANY,
});

export const ALL_DB_ERRORS = Object.values(DbErrors);

const INTEGRITY_VIOLATION = 'java.sql.SQLIntegrityConstraintViolationException';

/** The server undid the work to break a deadlock, so the same work may well succeed now. */
export class DeadlockError extends MuleError {
  constructor(description: string, cause: unknown) {
    super(DbErrors.QUERY_EXECUTION, description, {
      cause,
      javaClass: 'java.sql.SQLTransactionRollbackException',
    });
  }
}

export function badSql(description: string, cause?: unknown): MuleError {
  const javaClass = 'java.sql.SQLSyntaxErrorException';
  return new MuleError(DbErrors.BAD_SQL_SYNTAX, description, { cause, javaClass });
}

export function queryFailed(description: string, cause?: unknown): MuleError {
  return new MuleError(DbErrors.QUERY_EXECUTION, description, { cause, javaClass: 'java.sql.SQLException' });
}

export function connectionFailed(description: string, cause?: unknown): MuleError {
  const javaClass = 'org.mule.runtime.api.connection.ConnectionException';
  return new MuleError(DbErrors.CONNECTIVITY, description, { cause, javaClass });
}

export function connectionLost(cause: unknown): MuleError {
  return connectionFailed(`The connection to the database was lost: ${messageOf(cause)}`, cause);
}

/** The error for a statement that the server refused, by the class of its SQLSTATE. */
export function statementFailed(state: string, description: string, cause: unknown): MuleError {
  if (state.startsWith('42')) return badSql(description, cause);
  if (state.startsWith('40')) return new DeadlockError(description, cause);
  if (!state.startsWith('23')) return queryFailed(description, cause);
  return new MuleError(DbErrors.QUERY_EXECUTION, description, { cause, javaClass: INTEGRITY_VIOLATION });
}
