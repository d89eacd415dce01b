import { ScriptError } from '../../dataweave/script-error.ts';
import { JavaException } from '../../mel/library/exception.ts';
import { JavaError } from '../../mel/runtime/java-object.ts';
import { type MuleError, messageOf } from '../mule-error.ts';

const MESSAGING = 'org.mule.api.MessagingException';

/** By the identifier of the error's type, for errors that name no class of their own. */
const CLASSES = new Map(
  Object.entries({
    EXPRESSION: 'org.mule.api.expression.ExpressionRuntimeException',
    TRANSFORMATION: 'org.mule.api.transformer.TransformerException',
    CONNECTIVITY: 'java.net.ConnectException',
    RETRY_EXHAUSTED: 'org.mule.retry.RetryPolicyExhaustedException',
    REDELIVERY_EXHAUSTED: 'org.mule.api.exception.MessageRedeliveredException',
    ROUTING: 'org.mule.api.routing.RoutingException',
    COMPOSITE_ROUTING: 'org.mule.routing.CompositeRoutingException',
    TIMEOUT: 'java.util.concurrent.TimeoutException',
    VALIDATION: 'org.mule.extension.validation.api.ValidationException',
  }),
);

/** An error as Mule 3 would have thrown it: the particular exception, inside a `MessagingException`. */
export function javaExceptionOf(error: MuleError): JavaException {
  const own = unwrapped(error);
  return own.isA(MESSAGING) ? own : new JavaException(MESSAGING, error.message, own);
}

function unwrapped(error: MuleError): JavaException {
  const { javaClass, suppressed } = error.details;
  const ofType = CLASSES.get(error.isConnectivity && !suppressed ? 'CONNECTIVITY' : error.type.identifier);
  if (suppressed) return new JavaException(ofType ?? MESSAGING, error.message, unwrapped(suppressed));
  const fault = error.cause instanceof ScriptError ? error.cause.cause : error.cause;
  const cause = fault instanceof JavaError ? new JavaException(fault.javaClass, messageOf(fault)) : null;
  const isRefused = error.isConnectivity && javaClass !== undefined && javaClass !== ofType;
  const root = isRefused ? new JavaException(ofType!, error.message) : cause;
  return new JavaException(javaClass ?? ofType ?? MESSAGING, error.message, root);
}
