// dw::util::Tree.
import { DwObject } from '../../../values/object.ts';
import { isArray } from '../../../values/sequence.ts';
import { untag } from '../../../values/tagged.ts';
import type { DwFunction, Value } from '../../../values/value.ts';
import { toBoolean, toText } from '../../runtime/coerce.ts';
import { type NativeFunction, type NativeModule, native, overload } from '../../runtime/native.ts';
import { findItem } from '../../runtime/streams.ts';
import { objectTypeOf, unionOf } from '../../runtime/types.ts';
import { arrayType, literalsType, namedTypes } from '../declare.ts';
import {
  changeChildren,
  isLeaf,
  mapLeaves,
  pathElementOf,
  type Step,
  type StepKind,
  stepOf,
  type Visitor,
} from './paths.ts';

function visitor(lambda: DwFunction): Visitor<Value> {
  return (value, path) => lambda(value, path.map(pathElementOf));
}

function condition(lambda: DwFunction): Visitor<boolean> {
  const visit = visitor(lambda);
  return (value, path) => toBoolean(visit(value, path));
}

function filterTree(value: Value, keeps: Visitor<boolean>, path: readonly Step[] = []): Value {
  return changeChildren(value, (child, step) => {
    const childPath = [...path, step];
    return keeps(child, childPath) ? filterTree(child, keeps, childPath) : undefined;
  });
}

function filteringLeaves(kind: StepKind): NativeFunction {
  return native(
    overload(['Raw', 'Function'], (value, lambda) => {
      const keeps = condition(lambda);
      return filterTree(
        value,
        (node, path) => !isLeaf(node) || path.at(-1)!.kind !== kind || keeps(node, path),
      );
    }),
  );
}

function nodeExists(value: Value, holds: Visitor<boolean>, path: readonly Step[] = []): boolean {
  const isFoundAt = (child: Value, step: Step): boolean => {
    const childPath = [...path, step];
    return holds(child, childPath) || nodeExists(child, holds, childPath);
  };
  const plain = untag(value);
  if (isArray(plain)) {
    const found = findItem(plain, (item, selector) =>
      isFoundAt(item, { kind: 'Array', selector, namespace: undefined }),
    );
    return found !== undefined;
  }
  let isFound = false;
  if (plain instanceof DwObject) {
    changeChildren(plain, (child, step) => {
      isFound ||= isFoundAt(child, step);
      return isFound ? undefined : child;
    });
  }
  return isFound;
}

function selectorText({ kind, selector, namespace }: Step): string {
  if (kind === 'Array') return `[${toText(selector)}]`;
  return `.${kind === 'Attribute' ? '@' : ''}${namespace ? `${namespace.prefix}#` : ''}${toText(selector)}`;
}

function endsIn(kind: StepKind): NativeFunction {
  return native(overload(['Items'], (path) => path.length > 0 && stepOf(path.at(-1)!).kind === kind));
}

export function treeModule(): NativeModule {
  const pathElement = objectTypeOf({
    kind: literalsType('Object', 'Attribute', 'Array'),
    selector: unionOf('String', 'Number'),
    namespace: unionOf('Namespace', 'Null'),
  });
  return {
    ARRAY_TYPE: 'Array',
    ATTRIBUTE_TYPE: 'Attribute',
    OBJECT_TYPE: 'Object',
    asExpressionString: native(overload(['Items'], (path) => path.map(stepOf).map(selectorText).join(''))),
    filterArrayLeafs: filteringLeaves('Array'),
    filterObjectLeafs: filteringLeaves('Object'),
    filterTree: native(overload(['Raw', 'Function'], (value, keeps) => filterTree(value, condition(keeps)))),
    isArrayType: endsIn('Array'),
    isAttributeType: endsIn('Attribute'),
    isObjectType: endsIn('Object'),
    mapLeafValues: native(
      overload(['Raw', 'Function'], (value, mapper) => mapLeaves(value, visitor(mapper))),
    ),
    nodeExists: native(overload(['Raw', 'Function'], (value, holds) => nodeExists(value, condition(holds)))),
    ...namedTypes({ Path: arrayType(pathElement), PathElement: pathElement }),
  };
}
