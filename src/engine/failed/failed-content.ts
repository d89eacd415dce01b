// How the content of a failed item is stored. A large payload goes in pieces, so it is never all in memory.
import { decodeData, encodeData } from '../../formats/index.ts';
import { type Change, entriesOf, type StateStore } from '../../state/store.ts';
import { Binary, BinaryBuilder, IN_MEMORY_BYTES } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import type { Data } from '../../values/value.ts';
import type { Secrets } from '../settings/secrets.ts';

const FAILED_CONTENT_SPACE = 'failed-content';
/** An item's id follows, to make the name of the space that has its pieces. */
export const PIECES_PREFIX = 'failed-pieces/';

export interface FailedContent {
  readonly payload: Data;
  readonly attributes: Data;
  /** An object of the variables. */
  readonly vars: Data;
  /** Whatever else the origin needs in order to resume the item. */
  readonly resume: Data;
}

export interface StoredContent extends FailedContent {
  /** The app's secrets that the content holds, so that they can be masked when it is shown. */
  readonly secrets: readonly string[];
}

export function largeBodyOf(payload: Data): Binary | undefined {
  const body = payload instanceof Content ? payload.body : payload;
  return body instanceof Binary && body.length > IN_MEMORY_BYTES ? body : undefined;
}

export async function storePieces(state: StateStore, space: string, body: Binary): Promise<void> {
  let number = 0;
  try {
    for (const value of body.chunks(IN_MEMORY_BYTES)) {
      await state.commit([{ kind: 'put', space, key: String(number++).padStart(9, '0'), value }]);
    }
  } catch (error) {
    await state.commit([{ kind: 'clear', space }]);
    throw error;
  }
}

export async function readPieces(state: StateStore, space: string): Promise<Binary> {
  const body = new BinaryBuilder();
  for await (const { value } of entriesOf(state, space, 4)) body.append(value);
  return body.build();
}

export function storingContent(
  id: string,
  content: FailedContent,
  inPieces: boolean,
  secrets: Secrets,
): Change {
  const payload = inPieces ? withBody(content.payload, Binary.of(new Uint8Array())) : content.payload;
  const fields = [payload, content.attributes, content.vars, content.resume, inPieces];
  const bytes = encodeData(fields);
  const found = secrets.foundIn(bytes);
  if (inPieces) found.push(...secrets.foundIn(largeBodyOf(content.payload)!.bytes(0, IN_MEMORY_BYTES)));
  const value = found.length > 0 ? encodeData([...fields, found]) : bytes;
  return { kind: 'put', space: FAILED_CONTENT_SPACE, key: id, value };
}

export function removingContent(id: string): Change[] {
  return [
    { kind: 'remove', space: FAILED_CONTENT_SPACE, key: id },
    { kind: 'clear', space: PIECES_PREFIX + id },
  ];
}

export async function readFailedContent(state: StateStore, id: string): Promise<StoredContent | undefined> {
  const entry = await state.get(FAILED_CONTENT_SPACE, id);
  if (!entry) return undefined;
  const [payload = null, attributes = null, vars = null, resume = null, inPieces, found] = decodeData(
    entry.value,
  );
  const secrets = (found ?? []) as string[];
  if (!inPieces) return { payload, attributes, vars, resume, secrets };
  const body = await readPieces(state, PIECES_PREFIX + id);
  // It may have been dropped while it was being read.
  if (!(await state.get(FAILED_CONTENT_SPACE, id))) return undefined;
  return { payload: withBody(payload, body), attributes, vars, resume, secrets };
}

export function withBody(payload: Data, body: Binary): Data {
  return payload instanceof Content ? new Content(body, payload.mediaType, payload.origin) : body;
}
