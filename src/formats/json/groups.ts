// Writes the groups of a stream. An item is turned into text as it comes, so that it need not be held.
import { BinaryBuilder } from '../../values/binary.ts';
import type { PendingGroups } from '../../values/groups.ts';
import { cursorOf } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import type { Value } from '../../values/value.ts';
import { Output } from '../io/output.ts';
import { ITEMS_PER_STEP } from '../limits.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, OPEN_ARRAY, OPEN_OBJECT } from './scanner.ts';
import { type JsonStyle, JsonWriter } from './writer.ts';

/** Each takes a buffer, and perhaps a spill file. The items of further groups are held. */
const MAX_WRITTEN_GROUPS = 32;

/** An array that is written aside, to be copied into place later. */
class WrittenGroup {
  private readonly bytes = new BinaryBuilder();
  private readonly output = new Output(this.bytes);
  private readonly writer: JsonWriter;

  constructor(style: JsonStyle) {
    this.writer = new JsonWriter(this.output, style);
    this.writer.open(OPEN_ARRAY, 1);
  }

  push(item: Value): void {
    this.writer.item(item, 1);
  }

  *copyTo(output: Output): Steps {
    this.writer.close(CLOSE_ARRAY, 1);
    this.output.flush();
    for (const chunk of this.bytes.build().chunks()) yield output.append(chunk);
  }
}

export function* writeGroups({ items, nameOf }: PendingGroups, output: Output, style: JsonStyle): Steps {
  const groups = new Map<string, WrittenGroup | Value[]>();
  const cursor = cursorOf(items);
  let index = 0;

  /** Says whether there may be more. */
  const takeSomeItems = (): boolean => {
    for (let count = 0; count < ITEMS_PER_STEP; count++) {
      const item = cursor.next();
      if (item === undefined) return false;
      const name = nameOf(item, index++);
      let group = groups.get(name);
      if (group === undefined) {
        group = groups.size < MAX_WRITTEN_GROUPS ? new WrittenGroup(style) : [];
        groups.set(name, group);
      }
      group.push(item);
    }
    return true;
  };
  while (takeSomeItems()) yield;

  const writer = new JsonWriter(output, style);
  writer.open(OPEN_OBJECT, 0);
  for (const [name, group] of groups) {
    writer.key(name, 0);
    yield* group instanceof WrittenGroup ? group.copyTo(output) : writer.steps(group, 1);
    yield;
  }
  writer.close(CLOSE_OBJECT, 0);
}
