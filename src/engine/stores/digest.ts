import { createHash } from 'node:crypto';
import { encodeData, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';

export function digestOf(data: Data): string {
  const hash = createHash('sha256');
  const body = data instanceof Content ? data.body : data;
  for (const chunk of body instanceof Binary ? body.chunks() : [encodeData([body])]) hash.update(chunk);
  return hash.digest('hex');
}

/** A key that differs whenever the values do. The text of bytes or of a structure might not. */
export function identityOf(result: Value): string {
  const value = untag(result);
  return value instanceof Binary || value instanceof DwObject || isArray(value)
    ? digestOf(value)
    : toText(value);
}
