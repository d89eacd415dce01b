// OpenWire version 12: each structure's type number, and its fields in the order that they travel.

export const VERSION = 12;

export interface Failure {
  readonly className: string;
  readonly message: string;
}

/** Any structure, with the fields that its layout names. */
export interface Structure {
  readonly kind: Kind;
  readonly [field: string]: unknown;
}

const COMMAND = { commandId: 'int', responseRequired: 'flag' } as const;
const DESTINATION = { name: 'text' } as const;
const MESSAGE = {
  ...COMMAND,
  producerId: 'nested',
  destination: 'nested',
  transactionId: 'nested',
  originalDestination: 'nested',
  messageId: 'nested',
  originalTransactionId: 'nested',
  groupId: 'text',
  groupSequence: 'int',
  correlationId: 'text',
  persistent: 'flag',
  expiration: 'long',
  priority: 'byte',
  replyTo: 'nested',
  timestamp: 'long',
  type: 'text',
  content: 'bytes',
  properties: 'bytes',
  dataStructure: 'nested',
  targetConsumerId: 'nested',
  compressed: 'flag',
  redeliveryCounter: 'int',
  brokerPath: 'list',
  arrival: 'long',
  userId: 'text',
  receivedByBridge: 'flag',
  droppable: 'flag',
  cluster: 'list',
  brokerInTime: 'long',
  brokerOutTime: 'long',
  isFirstOfGroup: 'flag',
} as const;

export const LAYOUTS = {
  wireFormatInfo: [1, { magic: 'magic', version: 'int', properties: 'bytes' }],
  brokerInfo: [
    2,
    {
      ...COMMAND,
      brokerId: 'nested',
      url: 'text',
      peers: 'list',
      name: 'text',
      isSlave: 'flag',
      isMaster: 'flag',
      faultTolerant: 'flag',
      duplex: 'flag',
      network: 'flag',
      connection: 'long',
      uploadUrl: 'text',
      networkProperties: 'text',
    },
  ],
  connectionInfo: [
    3,
    {
      ...COMMAND,
      connectionId: 'nested',
      clientId: 'text',
      password: 'text',
      userName: 'text',
      brokerPath: 'list',
      masterConnector: 'flag',
      manageable: 'flag',
      clientMaster: 'flag',
      faultTolerant: 'flag',
      failoverReconnect: 'flag',
      clientIp: 'text',
    },
  ],
  sessionInfo: [4, { ...COMMAND, sessionId: 'nested' }],
  consumerInfo: [
    5,
    {
      ...COMMAND,
      consumerId: 'nested',
      browser: 'flag',
      destination: 'nested',
      prefetch: 'int',
      maxPending: 'int',
      dispatchAsync: 'flag',
      selector: 'text',
      clientId: 'text',
      subscriptionName: 'text',
      noLocal: 'flag',
      exclusive: 'flag',
      retroactive: 'flag',
      priority: 'byte',
      brokerPath: 'list',
      predicate: 'nested',
      networkSubscription: 'flag',
      optimizedAcknowledge: 'flag',
      noRangeAcks: 'flag',
      networkPath: 'list',
    },
  ],
  producerInfo: [
    6,
    {
      ...COMMAND,
      producerId: 'nested',
      destination: 'nested',
      brokerPath: 'list',
      dispatchAsync: 'flag',
      windowSize: 'int',
    },
  ],
  transactionInfo: [7, { ...COMMAND, connectionId: 'nested', transactionId: 'nested', step: 'byte' }],
  destinationInfo: [
    8,
    {
      ...COMMAND,
      connectionId: 'nested',
      destination: 'nested',
      isRemoval: 'flag',
      timeout: 'long',
      brokerPath: 'list',
    },
  ],
  keepAlive: [10, COMMAND],
  shutdown: [11, COMMAND],
  remove: [12, { ...COMMAND, objectId: 'nested', lastDelivered: 'long' }],
  connectionError: [16, { ...COMMAND, failure: 'failure', connectionId: 'nested' }],
  consumerControl: [
    17,
    {
      ...COMMAND,
      destination: 'nested',
      close: 'flag',
      consumerId: 'nested',
      prefetch: 'int',
      flush: 'flag',
      start: 'flag',
      stop: 'flag',
    },
  ],
  connectionControl: [
    18,
    {
      ...COMMAND,
      close: 'flag',
      exit: 'flag',
      faultTolerant: 'flag',
      resume: 'flag',
      suspend: 'flag',
      connectedBrokers: 'text',
      reconnectTo: 'text',
      rebalance: 'flag',
      token: 'bytes',
    },
  ],
  pull: [
    20,
    {
      ...COMMAND,
      consumerId: 'nested',
      destination: 'nested',
      timeout: 'long',
      correlationId: 'text',
      messageId: 'nested',
    },
  ],
  dispatch: [
    21,
    { ...COMMAND, consumerId: 'nested', destination: 'nested', message: 'nested', redeliveryCounter: 'int' },
  ],
  ack: [
    22,
    {
      ...COMMAND,
      destination: 'nested',
      transactionId: 'nested',
      consumerId: 'nested',
      ackType: 'byte',
      firstMessageId: 'nested',
      lastMessageId: 'nested',
      count: 'int',
      cause: 'failure',
    },
  ],
  message: [23, MESSAGE],
  bytesMessage: [24, MESSAGE],
  mapMessage: [25, MESSAGE],
  objectMessage: [26, MESSAGE],
  streamMessage: [27, MESSAGE],
  textMessage: [28, MESSAGE],
  blobMessage: [29, { ...MESSAGE, url: 'text', mimeType: 'text', deletedByBroker: 'flag' }],
  response: [30, { ...COMMAND, requestId: 'int' }],
  exceptionResponse: [31, { ...COMMAND, requestId: 'int', failure: 'failure' }],
  queue: [100, DESTINATION],
  topic: [101, DESTINATION],
  temporaryQueue: [102, DESTINATION],
  temporaryTopic: [103, DESTINATION],
  messageId: [110, { textView: 'text', producerId: 'nested', sequence: 'long', brokerSequence: 'long' }],
  localTransactionId: [111, { value: 'long', connectionId: 'nested' }],
  xaTransactionId: [112, { format: 'int', globalId: 'bytes', branch: 'bytes' }],
  connectionId: [120, { value: 'text' }],
  sessionId: [121, { connection: 'text', value: 'long' }],
  consumerId: [122, { connection: 'text', session: 'long', value: 'long' }],
  producerId: [123, { connection: 'text', value: 'long', session: 'long' }],
  brokerId: [124, { value: 'text' }],
} as const;

export type Kind = keyof typeof LAYOUTS;

/** What each type of field holds. One that is left out travels as null, zero or false. */
export interface FieldValues {
  flag: boolean;
  byte: number;
  int: number;
  long: number;
  magic: string;
  text: string | undefined;
  bytes: Buffer | undefined;
  nested: Structure | undefined;
  list: readonly Structure[] | undefined;
  failure: Failure | undefined;
}

type Layout<K extends Kind> = (typeof LAYOUTS)[K][1];

/** A structure of a known kind, as it has been read. */
export type Read<K extends Kind> = { readonly kind: K } & {
  readonly [Name in keyof Layout<K>]: FieldValues[Layout<K>[Name] & keyof FieldValues];
};

export const AckType = { poison: 1, standard: 2, individual: 4, expired: 6 } as const;
export const TransactionStep = { begin: 0, commit: 2, rollback: 4 } as const;
