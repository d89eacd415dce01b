import { readContent } from '../../formats/index.ts';
import { DataObject } from '../../values/data-object.ts';
import { type DwObject, objectOf } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { ErrorType } from '../error-type.ts';
import { describeSite } from '../location.ts';
import { type Message, messageValue } from '../message.ts';
import { type MuleError, messageOf } from '../mule-error.ts';

const MULE_MESSAGE_SHAPE = Shape.of(['payload', 'attributes', 'typedValue', 'typedAttributes']);

/** `error`, as a script sees it. */
export function errorValue(error: MuleError): DwObject {
  const { errorMessage, childErrors = [], suppressed } = error.details;
  const cause = exceptionValue(error);
  return objectOf({
    description: error.message,
    detailedDescription: error.message,
    errorType: errorTypeValue(error.type),
    failingComponent: error.site ? describeSite(error.site) : null,
    cause,
    exception: cause,
    errorMessage: errorMessage ? messageValue(errorMessage) : null,
    muleMessage: errorMessage ? muleMessageValue(errorMessage) : null,
    childErrors: childErrors.map(errorValue),
    suppressedErrors: suppressed ? [errorValue(suppressed)] : [],
  });
}

/** Apps reach into the Java object behind a message, whose payload is its `typedValue`. */
function muleMessageValue({ payload, attributes }: Message): DwObject {
  return new DataObject(MULE_MESSAGE_SHAPE, [payload, attributes, payload, attributes], readContent);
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
