import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { MuleError } from '../../engine/mule-error.ts';

export const SalesforceErrors = defineErrors('SALESFORCE', {
  INVALID_INPUT: CoreErrors.ANY,
  INVALID_RESPONSE: CoreErrors.ANY,
  LIMIT_EXCEEDED: CoreErrors.ANY,
  NOT_FOUND: CoreErrors.ANY,
  TIMEOUT: CoreErrors.ANY,
});

export const ALL_SALESFORCE_ERRORS = Object.values(SalesforceErrors);

/** The org's allowance of calls is used up. That is no record's fault, so work waits as in an outage. */
export class LimitExceeded extends MuleError {
  constructor(description: string) {
    super(SalesforceErrors.LIMIT_EXCEEDED, description);
  }

  override get isConnectivity(): boolean {
    return true;
  }
}

export class LoginRefused extends MuleError {
  constructor(description: string) {
    super(SalesforceErrors.CONNECTIVITY, description);
  }
}

export function invalidInput(description: string): MuleError {
  return new MuleError(SalesforceErrors.INVALID_INPUT, description);
}

export function connectionFailed(description: string, cause?: unknown): MuleError {
  return new MuleError(SalesforceErrors.CONNECTIVITY, description, { cause });
}
