import { DwObject } from '../../../values/object.ts';
import { cached } from '../../../values/patterns/cache.ts';
import { Shape } from '../../../values/shape.ts';
import { LocalDateTime } from '../../../values/time.ts';
import type { Value } from '../../../values/value.ts';
import type { FileEntry } from './file-system.ts';

const COMMON_NAMES = ['size', 'regularFile', 'directory', 'symbolicLink', 'path', 'fileName', 'name'];
const LOCAL_SHAPE = Shape.of(['lastModifiedTime', 'lastAccessTime', 'creationTime', ...COMMON_NAMES]);
const REMOTE_SHAPE = Shape.of(['timestamp', ...COMMON_NAMES]);

/** A file's `attributes` in a Mule 4 message. */
export function attributesOf(entry: FileEntry): DwObject {
  const { size, kind, isLink, path, name, local } = entry;
  const modified = wallTime(entry.modified);
  const values: Value[] = local ? [modified, wallTime(local.accessed), wallTime(local.created)] : [modified];
  values.push(size, kind === 'file', kind === 'directory', isLink, path, name, name);
  return new DwObject(local ? LOCAL_SHAPE : REMOTE_SHAPE, values);
}

/** A file's three times are often one, and files that arrive together share theirs. */
const rememberedWallTime = cached(toWallTime);

function wallTime(epochMillis: number): LocalDateTime {
  return rememberedWallTime(Math.floor(epochMillis));
}

/** In this machine's zone. `Date` knows that zone's rules without a table of zones being loaded. */
function toWallTime(epochMillis: number): LocalDateTime {
  const time = new Date(epochMillis);
  return LocalDateTime.of(
    time.getFullYear(),
    time.getMonth() + 1,
    time.getDate(),
    time.getHours(),
    time.getMinutes(),
    time.getSeconds(),
    time.getMilliseconds() * 1e6,
  );
}
