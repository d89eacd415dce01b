// dw::util::Diff.
import type { Key } from '../../../values/key.ts';
import { DwObject, EMPTY_OBJECT, objectOf } from '../../../values/object.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import type { Value } from '../../../values/value.ts';
import { toBoolean } from '../../runtime/coerce.ts';
import { equals, hashKey } from '../../runtime/compare.ts';
import { fieldsAt, positionsOf } from '../../runtime/fields.ts';
import { type NativeModule, native, overload } from '../../runtime/native.ts';
import { typeNameOf } from '../../runtime/type-name.ts';
import { BASIC_TYPES, objectTypeOf } from '../../runtime/types.ts';
import { sourceText } from '../core/io.ts';
import { arrayType, namedTypes } from '../declare.ts';

class Comparison {
  readonly differences: DwObject[] = [];
  private readonly isUnordered: boolean;

  constructor(isUnordered: boolean) {
    this.isUnordered = isUnordered;
  }

  values(actualValue: Value, expectedValue: Value, path: string): void {
    const actual = untag(actualValue);
    const expected = untag(expectedValue);
    if (isArray(actual) && isArray(expected)) this.items(itemsOf(actual), itemsOf(expected), path);
    else if (actual instanceof DwObject && expected instanceof DwObject)
      this.fields(actual, expected, path, this.isUnordered);
    else if (typeNameOf(actual) !== typeNameOf(expected)) {
      this.report(`Type ${typeNameOf(expected)}`, `was ${typeNameOf(actual)}`, path);
    } else if (!equals(actual, expected)) this.report(sourceText(expected), sourceText(actual), path);
  }

  private items(actual: readonly Value[], expected: readonly Value[], path: string): void {
    if (actual.length !== expected.length) {
      this.report(`Array size is ${expected.length}`, `was ${actual.length}`, path);
      return;
    }
    for (const [index, item] of actual.entries()) this.values(item, expected[index]!, `${path}[${index}]`);
  }

  private fields(actualObject: DwObject, expectedObject: DwObject, path: string, inAnyOrder: boolean): void {
    if (actualObject.size !== expectedObject.size) {
      this.report(`Object size is ${expectedObject.size}`, `was ${actualObject.size}`, path);
      return;
    }
    const actual = inAnyOrder ? sortedByKey(actualObject) : actualObject;
    const expected = inAnyOrder ? sortedByKey(expectedObject) : expectedObject;
    for (const [index, value] of actual.values.entries()) {
      const key = actual.keyAt(index);
      const expectedKey = expected.keyAt(index);
      const fieldPath = `${path}.${keyText(key)}`;
      if (equals(key, expectedKey)) {
        this.fields(
          key.attributes ?? EMPTY_OBJECT,
          expectedKey.attributes ?? EMPTY_OBJECT,
          `${fieldPath}.@`,
          true,
        );
        this.values(value, expected.values[index]!, fieldPath);
      } else {
        this.report(
          `Entry ${fieldPath} with type ${typeNameOf(value)}`,
          'was not present in object.',
          fieldPath,
        );
      }
    }
  }

  private report(expected: string, actual: string, path: string): void {
    this.differences.push(objectOf({ expected, actual, path }));
  }
}

function keyText({ name, namespace }: Key): string {
  return namespace ? `${namespace.prefix}#${name}` : name;
}

function sortedByKey(object: DwObject): DwObject {
  const keys = positionsOf(object).map((index) => `${hashKey(object.keyAt(index))}`);
  const byKey = (a: number, b: number): number => Number(keys[a]! > keys[b]!) - Number(keys[a]! < keys[b]!);
  return fieldsAt(object, positionsOf(object).sort(byKey));
}

export function diff(
  actual: Value,
  expected: Value,
  settings: DwObject = EMPTY_OBJECT,
  path = '(root)',
): DwObject {
  const comparison = new Comparison(toBoolean(settings.get('unordered') ?? false));
  comparison.values(actual, expected, path);
  return objectOf({ matches: comparison.differences.length === 0, diffs: comparison.differences });
}

export function diffModule(): NativeModule {
  const { Boolean: flag, String: text } = BASIC_TYPES;
  const difference = objectTypeOf({ expected: text, actual: text, path: text });
  return {
    diff: native(overload(['Any', 'Any', 'Object?', 'String?'], diff)),
    ...namedTypes({
      Diff: objectTypeOf({ matches: flag, diffs: arrayType(difference) }),
      Difference: difference,
    }),
  };
}
