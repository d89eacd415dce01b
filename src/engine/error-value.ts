import { type DwObject, objectOf } from '../values/object.ts';
import type { ErrorType } from './error-type.ts';
import { describeSite } from './location.ts';
import { messageValue } from './message.ts';
import { type MuleError, messageOf } from './mule-error.ts';

/** `error`, as a script sees it. */
export function errorValue(error: MuleError): DwObject {
  const { errorMessage, childErrors = [], suppressed } = error.details;
  const message = errorMessage ? messageValue(errorMessage) : null;
  const cause = exceptionValue(error);
  return objectOf({
    description: error.message,
    detailedDescription: error.message,
    errorType: errorTypeValue(error.type),
    failingComponent: error.site ? describeSite(error.site) : null,
    cause,
    exception: cause,
    errorMessage: message,
    muleMessage: message,
    childErrors: childErrors.map(errorValue),
    suppressedErrors: suppressed ? [errorValue(suppressed)] : [],
  });
}

/** The fields that apps read from the Java exception behind an error. */
export function exceptionValue(error: MuleError): DwObject {
  const cause = error.details.suppressed ?? error.cause;
  return objectOf({
    message: error.message,
    localizedMessage: error.message,
    detailMessage: error.message,
    cause: cause === undefined ? null : objectOf({ message: messageOf(cause) }),
  });
}

function errorTypeValue(type: ErrorType): DwObject {
  return objectOf({
    namespace: type.namespace,
    identifier: type.identifier,
    parentErrorType: type.parent ? errorTypeValue(type.parent) : null,
    asString: type.toString(),
  });
}
