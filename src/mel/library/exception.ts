import { textArgument } from '../runtime/convert.ts';
import { JavaObject, type Methods, methods, simpleName } from '../runtime/java-object.ts';
import { wildcardMatches } from './wildcard.ts';

/** Each class with its children, by simple name. Any other counts as a child of `Exception`. */
const FAMILIES: Record<string, string> = {
  Throwable: 'Exception Error',
  RuntimeException: `IllegalArgumentException IllegalStateException NullPointerException ArithmeticException
    ClassCastException IndexOutOfBoundsException UnsupportedOperationException NoSuchElementException
    MuleRuntimeException`,
  IllegalArgumentException: 'NumberFormatException',
  MuleRuntimeException: 'ExpressionRuntimeException',
  IOException:
    'SocketException FileNotFoundException UnknownHostException SocketTimeoutException JsonProcessingException',
  JsonProcessingException: 'JsonParseException JsonMappingException',
  SocketException: 'ConnectException',
  SQLException: `SQLSyntaxErrorException SQLIntegrityConstraintViolationException SQLTimeoutException
    BatchUpdateException`,
  SQLSyntaxErrorException: 'MySQLSyntaxErrorException',
  SQLIntegrityConstraintViolationException: 'MySQLIntegrityConstraintViolationException',
  MuleException: 'MessagingException TransformerException ObjectStoreException RetryPolicyExhaustedException',
  ObjectStoreException: 'ObjectDoesNotExistException ObjectAlreadyExistsException',
  MessagingException: `FilterUnacceptedException RoutingException ValidationException CompositeRoutingException
    TransformerMessagingException ResponseValidatorException MessageRedeliveredException`,
  RoutingException: 'DispatchException CouldNotRouteOutboundMessageException ResponseTimeoutException',
};

const PARENTS = new Map(
  Object.entries(FAMILIES).flatMap(([parent, children]) =>
    children.split(/\s+/).map((child) => [child, parent]),
  ),
);

/** An error as `exception` shows it: a chain of causes, each with the class that Mule would have thrown. */
export class JavaException extends JavaObject {
  readonly typeName: string;
  readonly message: string | null;
  readonly cause: JavaException | null;

  constructor(className: string, message: string | null, cause: JavaException | null = null) {
    super();
    this.typeName = className;
    this.message = message;
    this.cause = cause;
  }

  get methods(): Methods<JavaException> {
    return EXCEPTION_METHODS;
  }

  get chain(): JavaException[] {
    return [this, ...(this.cause?.chain ?? [])];
  }

  isA(className: string): boolean {
    const wanted = simpleName(className);
    let name = simpleName(this.typeName);
    while (name !== wanted && name !== 'Throwable') name = PARENTS.get(name) ?? 'Exception';
    return name === wanted;
  }

  toString(): string {
    return this.message === null ? this.typeName : `${this.typeName}: ${this.message}`;
  }
}

const messageOf = (self: JavaException): string | null => self.message;
const rootOf = (self: JavaException): JavaException => self.chain.at(-1)!;

export const EXCEPTION_METHODS: Methods<JavaException> = methods<JavaException>({
  getMessage: messageOf,
  getLocalizedMessage: messageOf,
  getSummaryMessage: messageOf,
  getDetailedMessage: messageOf,
  getVerboseMessage: messageOf,
  getCause: (self) => self.cause,
  getCauseException: rootOf,
  getRootCause: rootOf,
  getStackTrace: () => [],
  causedBy: (self, type) => self.chain.some((link) => link.isA(textArgument(type))),
  causedExactlyBy: (self, type) =>
    self.chain.some(({ typeName }) => simpleName(typeName) === simpleName(textArgument(type))),
  // Mule's documentation calls the pattern a regular expression, and writes both `.*` and `*` in it.
  causeMatches: (self, pattern) => {
    const wildcards = textArgument(pattern).replaceAll('.*', '*').replaceAll('\\', '');
    return self.chain.some(({ typeName }) => wildcardMatches(wildcards, typeName, true));
  },
});
