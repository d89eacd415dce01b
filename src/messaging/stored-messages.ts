// How a local message lies in the state store. A large payload goes in pieces, so it is never all in memory.
import { randomUUID } from 'node:crypto';
import { largeBodyOf, readPieces, storePieces, withBody } from '../engine/failed/failed-content.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Change, Claim, StateStore } from '../state/store.ts';
import { Binary } from '../values/binary.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { Data } from '../values/value.ts';

/** The name of a space of pieces goes on with the time that it was begun. */
const PIECES_PREFIX = 'message-pieces/';
/** The spaces of pieces that a queued message refers to. */
const OWNED_SPACE = 'message-pieces-owned';
/** Pieces with no message are what a crash left, once they are too old for anyone to be writing them. */
const ABANDONED_AFTER_MS = 3_600_000;
/** No encoded message starts with it. The length and name of the space follow, and then the rest of the message. */
const IN_PIECES = 0;

export interface MessageCodec<M> {
  encode(message: M): Uint8Array;
  decode(bytes: Uint8Array): M;
  payloadOf(message: M): Data;
  withPayload(message: M, payload: Data): M;
}

/** The changes that queue a message. Most of a large one is written before this resolves. */
export function enqueuing<M>(
  queue: string,
  message: M,
  codec: MessageCodec<M>,
  runtime: Runtime,
): MaybePromise<Change[]> {
  const payload = codec.payloadOf(message);
  const body = largeBodyOf(payload);
  if (!body) return [{ kind: 'enqueue', queue, value: codec.encode(message) }];
  const space = `${PIECES_PREFIX}${runtime.clock.now()}-${randomUUID()}`;
  const rest = codec.encode(codec.withPayload(message, withBody(payload, Binary.of(Buffer.alloc(0)))));
  return storePieces(runtime.state, space, body).then(() => [
    {
      kind: 'enqueue',
      queue,
      value: Buffer.concat([Buffer.of(IN_PIECES, space.length), Buffer.from(space), rest]),
    },
    { kind: 'put', space: OWNED_SPACE, key: space, value: Buffer.alloc(0) },
  ]);
}

export function messageIn<M>({ value }: Claim, codec: MessageCodec<M>, state: StateStore): MaybePromise<M> {
  const space = spaceIn(value);
  if (space === undefined) return codec.decode(value);
  const message = codec.decode(value.subarray(2 + space.length));
  return readPieces(state, space).then((body) =>
    codec.withPayload(message, withBody(codec.payloadOf(message), body)),
  );
}

export function dequeuing(claim: Claim): Change[] {
  const space = spaceIn(claim.value);
  if (space === undefined) return [{ kind: 'ack', claim }];
  return [
    { kind: 'ack', claim },
    { kind: 'clear', space },
    { kind: 'remove', space: OWNED_SPACE, key: space },
  ];
}

export async function clearAbandonedPieces({ state, clock }: Runtime): Promise<void> {
  for (const space of await state.spaces(PIECES_PREFIX)) {
    const isOld = clock.now() - Number.parseInt(space.slice(PIECES_PREFIX.length), 10) > ABANDONED_AFTER_MS;
    if (isOld && !(await state.get(OWNED_SPACE, space))) await state.commit([{ kind: 'clear', space }]);
  }
}

function spaceIn(value: Uint8Array): string | undefined {
  return value[0] === IN_PIECES ? Buffer.from(value.subarray(2, 2 + value[1]!)).toString() : undefined;
}
