import { typeNameOf } from '../../dataweave/runtime/type-name.ts';
import { mediaTypeOf, readData } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { isArray, sequenceOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, DwArray } from '../../values/value.ts';

export interface Input {
  readonly records: DwArray;
  /** Whether the records are cut from a JSON document, and so are JSON themselves. */
  readonly isJson: boolean;
}

export function recordsOf(payload: Data): Input {
  const { essence } = mediaTypeOf(payload);
  const value = untag(readData(payload));
  if (isArray(value)) return { records: value, isJson: /[/+]json$/.test(essence) };
  if (value instanceof DwObject && /[/+]xml$/.test(essence)) {
    return { records: childrenOfRoot(value), isJson: false };
  }
  const origin = payload instanceof Content && payload.origin ? ` from ${payload.origin}` : '';
  throw new DataError(
    `A batch job needs an Array of records, but its payload${origin} is ${typeNameOf(value)} (${essence})`,
  );
}

/** Each element under an XML document's root, as an object with that one field. */
function childrenOfRoot(document: DwObject): DwArray {
  const root = untag(document.values[0] ?? null);
  if (!(root instanceof DwObject)) return [];
  return sequenceOf(() => {
    let index = 0;
    return {
      next: () => (index < root.size ? new ObjectBuilder().addField(root, index++).build() : undefined),
    };
  });
}
