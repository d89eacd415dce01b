/** A Mule error type, `NAMESPACE:IDENTIFIER`. A handler for a type also catches its descendants. */
export class ErrorType {
  readonly namespace: string;
  readonly identifier: string;
  readonly parent: ErrorType | undefined;

  constructor(namespace: string, identifier: string, parent: ErrorType | undefined) {
    this.namespace = namespace;
    this.identifier = identifier;
    this.parent = parent;
  }

  /** A type as an app writes it: one of Mule's own, or a new child of ANY. */
  static parse(text: string): ErrorType {
    const [namespace, identifier] = splitTypeName(text);
    const known = namespace === 'MULE' ? CORE_TYPES.get(identifier) : undefined;
    return known ?? new ErrorType(namespace, identifier, ANY);
  }

  /** The same, but a type of a connector that has been loaded keeps its place under its parents. */
  static known(text: string): ErrorType {
    return CONNECTOR_TYPES.get(splitTypeName(text).join(':')) ?? ErrorType.parse(text);
  }

  /** Whether this type or an ancestor has that namespace and identifier. Either may be `*`. */
  matches(namespace: string, identifier: string): boolean {
    const same =
      (namespace === '*' || namespace === this.namespace) &&
      (identifier === '*' || identifier === this.identifier);
    return same || (this.parent?.matches(namespace, identifier) ?? false);
  }

  isA(other: ErrorType): boolean {
    return this.matches(other.namespace, other.identifier);
  }

  toString(): string {
    return `${this.namespace}:${this.identifier}`;
  }
}

export function splitTypeName(text: string): [namespace: string, identifier: string] {
  const [first = '', second] = text.trim().toUpperCase().split(':');
  return second === undefined ? ['MULE', first] : [first.trim(), second.trim()];
}

const CORE_TYPES = new Map<string, ErrorType>();
const CONNECTOR_TYPES = new Map<string, ErrorType>();

function core(identifier: string, parent: ErrorType | undefined): ErrorType {
  const type = new ErrorType('MULE', identifier, parent);
  CORE_TYPES.set(identifier, type);
  return type;
}

const ANY = core('ANY', undefined);
const CRITICAL = core('CRITICAL', undefined);
const CONNECTIVITY = core('CONNECTIVITY', ANY);
const ROUTING = core('ROUTING', ANY);
const SECURITY = core('SECURITY', ANY);
const CLIENT_SECURITY = core('CLIENT_SECURITY', SECURITY);
const VALIDATION = core('VALIDATION', ANY);

export const CoreErrors = {
  ANY,
  /** No handler catches it. */
  CRITICAL,
  CONNECTIVITY,
  RETRY_EXHAUSTED: core('RETRY_EXHAUSTED', CONNECTIVITY),
  ROUTING,
  COMPOSITE_ROUTING: core('COMPOSITE_ROUTING', ROUTING),
  SECURITY,
  CLIENT_SECURITY,
  NOT_PERMITTED: core('NOT_PERMITTED', CLIENT_SECURITY),
  SERVER_SECURITY: core('SERVER_SECURITY', SECURITY),
  VALIDATION,
  DUPLICATE_MESSAGE: core('DUPLICATE_MESSAGE', VALIDATION),
  EXPRESSION: core('EXPRESSION', ANY),
  TRANSFORMATION: core('TRANSFORMATION', ANY),
  TRANSACTION: core('TRANSACTION', ANY),
  TIMEOUT: core('TIMEOUT', ANY),
  REDELIVERY_EXHAUSTED: core('REDELIVERY_EXHAUSTED', ANY),
  STREAM_MAXIMUM_SIZE_EXCEEDED: core('STREAM_MAXIMUM_SIZE_EXCEEDED', ANY),
  SOURCE_RESPONSE: core('SOURCE_RESPONSE', ANY),
  UNKNOWN: core('UNKNOWN', ANY),
} as const;

/**
 * A connector's error types, each with its parent: a type, or the name of an earlier one in the same list.
 * Every connector also has CONNECTIVITY and RETRY_EXHAUSTED.
 */
export function defineErrors<const Name extends string>(
  namespace: string,
  parents: Record<Name, ErrorType | NoInfer<Name> | 'CONNECTIVITY'>,
): Record<Name | 'CONNECTIVITY' | 'RETRY_EXHAUSTED', ErrorType> {
  const types: Record<string, ErrorType> = {};
  const all: Record<string, ErrorType | string> = {
    CONNECTIVITY,
    RETRY_EXHAUSTED: CoreErrors.RETRY_EXHAUSTED,
    ...parents,
  };
  for (const [name, parent] of Object.entries(all)) {
    types[name] = new ErrorType(namespace, name, typeof parent === 'string' ? types[parent] : parent);
    CONNECTOR_TYPES.set(`${namespace}:${name}`, types[name]);
  }
  return types as Record<Name | 'CONNECTIVITY' | 'RETRY_EXHAUSTED', ErrorType>;
}
