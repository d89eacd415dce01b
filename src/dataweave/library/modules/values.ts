// dw::util::Values.
import { isNumber } from '../../../values/decimal.ts';
import { Key, type Namespace } from '../../../values/key.ts';
import { DwObject, ObjectBuilder, objectOf } from '../../../values/object.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import type { DwFunction, Value } from '../../../values/value.ts';
import { toNumber, toText, whole } from '../../runtime/coerce.ts';
import { similar } from '../../runtime/compare.ts';
import { valueAt } from '../../runtime/fields.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { countItems, mapItems } from '../../runtime/streams.ts';
import { BASIC_TYPES } from '../../runtime/types.ts';
import { awaitingReplacer } from '../core/text.ts';
import { namedTypes } from '../declare.ts';
import { mapLeaves, pathElementOf, type Step, type StepKind, stepOf } from './paths.ts';

/** A name, an index or a `PathElement`. */
function selectedStep(selector: Value): Step {
  const plain = untag(selector);
  if (plain instanceof DwObject) return stepOf(plain);
  if (isNumber(plain)) return { kind: 'Array', selector: plain, namespace: undefined };
  return { kind: 'Object', selector: toText(plain), namespace: undefined };
}

/** A step with no namespace selects a name in any. */
function selects(wanted: Step, selector: Value, namespace: Namespace | undefined): boolean {
  const isNamed =
    wanted.selector === selector ||
    (typeof wanted.selector !== 'string' && similar(selector, wanted.selector));
  return isNamed && (wanted.namespace === undefined || wanted.namespace.uri === namespace?.uri);
}

function mask(value: Value, wanted: Step, replacer: DwFunction): Value {
  return mapLeaves(value, (leaf, path) => {
    const step = path.at(-1);
    const isMasked = step?.kind === wanted.kind && selects(wanted, step.selector, step.namespace);
    return isMasked ? replacer(leaf, path.map(pathElementOf)) : leaf;
  });
}

/** What the path does not reach is left as it is. A name applies to every item of an array. */
function update(value: Value, path: readonly Step[], replacer: DwFunction, position = 0): Value {
  const [step, ...rest] = path;
  if (step === undefined) return replacer(value, position);
  const plain = untag(value);
  if (plain instanceof DwObject) return updateFields(plain, step, rest, replacer);
  if (!isArray(plain)) return value;
  if (step.kind !== 'Array') return mapItems(plain, (item) => update(item, path, replacer));
  const given = whole(toNumber(step.selector));
  const wanted = given < 0 ? countItems(plain) + given : given;
  return mapItems(plain, (item, index) => (index === wanted ? update(item, rest, replacer, index) : item));
}

function updateFields(object: DwObject, step: Step, rest: readonly Step[], replacer: DwFunction): DwObject {
  const result = new ObjectBuilder();
  // An attribute is on the key of the field before it in the path; alone, it is looked for on every key.
  const attribute = [step, ...rest].find(({ kind }, index) => index < 2 && kind === 'Attribute');
  for (let index = 0; index < object.size; index++) {
    const { name, namespace, attributes } = object.keyAt(index);
    const isSelected = step === attribute || (step.kind === 'Object' && selects(step, name, namespace));
    if (isSelected && !attribute) {
      result.addField(object, index, update(valueAt(object, index), rest, replacer, index));
    } else if (isSelected && attribute && attributes) {
      const updated = updateFields(attributes, { ...attribute, kind: 'Object' }, [], replacer);
      result.add(new Key(name, namespace, updated), object.values[index]!);
    } else result.addField(object, index);
  }
  return result.build();
}

function pathOf(selector: Value): Step[] {
  return (isArray(selector) ? itemsOf(selector) : [selector]).map(selectedStep);
}

function naming(kind: StepKind): NativeFunction {
  const element = (namespace: Value, selector: string): Value => objectOf({ kind, namespace, selector });
  return native(
    overload(['String'], (name) => element(null, name)),
    overload(['Namespace', 'String'], element),
    overload(['Null', 'String'], element),
  );
}

export function valuesModule(): NativeModule {
  return {
    attr: naming('Attribute'),
    field: naming('Object'),
    index: native(overload(['Number'], (selector) => objectOf({ kind: 'Array', namespace: null, selector }))),
    mask: native(
      overload(['Raw', 'Any'], (value, selector) =>
        awaitingReplacer((replacer) => mask(value, selectedStep(selector), replacer)),
      ),
    ),
    update: native(
      overload(['Raw', 'Any'], (value, selector) =>
        awaitingReplacer((replacer) => update(value, pathOf(selector), replacer)),
      ),
    ),
    ...namedTypes({ UpdaterValueProvider: BASIC_TYPES.Function }),
  };
}
