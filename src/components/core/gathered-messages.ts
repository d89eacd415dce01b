import { type Message, messageValue } from '../../engine/message.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataObject } from '../../values/data-object.ts';
import { DwObject } from '../../values/object.ts';
import { cursorOf, Sequence, sequenceOf } from '../../values/sequence.ts';
import { SpoolBuilder } from '../../values/spool.ts';
import { untag } from '../../values/tagged.ts';
import { type Data, type DwArray, Opaque, type Value } from '../../values/value.ts';

/** Larger content is, or may be, in a file already. */
const LARGEST_COPY = 64 << 10;
const SCALAR_BYTES = 8;
const NOT_TO_COPY = Number.POSITIVE_INFINITY;

/** The messages of any number of routes, in the routes' order, in bounded memory. */
export class GatheredMessages {
  private readonly spool = new SpoolBuilder();
  /** Those that ended before an earlier route did. */
  private readonly early = new Map<number, Value>();
  /** Those that are not copied to the spool, where a null stands for each. */
  private readonly kept = new Map<number, Value>();

  add(position: number, message: Message): void {
    const { spool, early } = this;
    early.set(position, messageValue(message));
    for (let next = early.get(spool.length); next !== undefined; next = early.get(spool.length)) {
      const size = sizeOfCopy(next);
      early.delete(spool.length);
      if (size === NOT_TO_COPY) {
        this.kept.set(spool.length, next);
        spool.add(null);
      } else {
        spool.add(next, size);
      }
    }
  }

  build(): DwArray {
    const { kept } = this;
    const spooled = this.spool.build();
    if (kept.size === 0) return spooled;
    if (Array.isArray(spooled)) return spooled.map((item, position) => kept.get(position) ?? item);
    return sequenceOf(() => {
      const cursor = cursorOf(spooled);
      let position = 0;
      return {
        next() {
          const item = cursor.next();
          return kept.get(position++) ?? item;
        },
      };
    });
  }
}

/** Roughly, in bytes. A copy must not read a file that a route may have moved, or run a lazy script. */
function sizeOfCopy(data: Data): number {
  if (data instanceof Content) return data.origin === undefined ? sizeOfCopy(data.body) : NOT_TO_COPY;
  const value = untag(data);
  if (typeof value === 'string') return value.length;
  if (value instanceof Binary) return value.length > LARGEST_COPY ? NOT_TO_COPY : value.length;
  if (typeof value === 'function' || value instanceof Opaque || value instanceof Sequence) return NOT_TO_COPY;
  if (value instanceof DwObject) return totalSize(value instanceof DataObject ? value.data : value.values);
  return Array.isArray(value) ? totalSize(value) : SCALAR_BYTES;
}

function totalSize(parts: readonly Data[]): number {
  return parts.reduce((sum: number, part) => sum + sizeOfCopy(part), 0);
}
