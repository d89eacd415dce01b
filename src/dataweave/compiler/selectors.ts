import { DwObject } from '../../values/object.ts';
import { Tagged } from '../../values/tagged.ts';
import { valueAt } from '../runtime/fields.ts';
import { selectData, selectInputMetadata, selectMetadata } from '../runtime/metadata.ts';
import * as select from '../runtime/select.ts';
import { selectIndex, selectWhere } from '../runtime/select-index.ts';
import { attributeSelector, qualifiedSelector, type XmlSelector } from '../runtime/select-xml.ts';
import { callWaiting } from '../runtime/waiting.ts';
import {
  constantText,
  type Expression,
  type ExpressionOf,
  type QualifiedName,
  type Selector,
} from '../syntax/tree.ts';
import { awaited, type Code, js, quote } from './code.ts';
import { constantKey, emitKey } from './collections.ts';
import { emit } from './expression.ts';
import { emitFunctionArgument } from './lambda.ts';
import { emitLookUp } from './look-up.ts';
import { resolve } from './names.ts';
import type { InputBinding, Scope } from './scope.ts';

type Select = ExpressionOf<'select'>;

const SELECTIONS = {
  field: select.selectField,
  fields: select.selectFields,
  pairs: select.selectPairs,
  attribute: select.selectAttribute,
  attributes: select.selectAttributes,
};

/** The name in `.name` or `["name"]`. */
function plainName(selector: Selector): string | undefined {
  if (selector.kind === 'index') return constantText(selector.index);
  const isPlain = selector.kind === 'field' && !selector.deep && !selector.key?.prefix;
  return isPlain ? constantText(selector.key?.name) : undefined;
}

function inputNamed(scope: Scope, node: Expression): InputBinding | undefined {
  const binding = node.kind === 'name' ? resolve(scope, node) : undefined;
  return binding?.kind === 'input' ? binding : undefined;
}

/** For `vars.name`: its data, or `undefined` if there is no such variable. */
function emitVariable(scope: Scope, { target, selector }: Select): Code | undefined {
  const name = plainName(selector);
  if (name === undefined || !inputNamed(scope, target)?.isVariables) return undefined;
  scope.program.variablesUsed.add(name);
  return js`${scope.program.inputs}.bindings.variable(${quote(name)})`;
}

/** For `payload` or `vars.name`: its data, unparsed. */
export function emitInputData(scope: Scope, node: Expression): Code | undefined {
  if (node.kind !== 'select' || node.check) return inputNamed(scope, node)?.data();
  const variable = emitVariable(scope, node);
  return variable && js`(${variable} ?? null)`;
}

/** Any expression, left unparsed if it names content, as `message.payload` or a part's `content` does. */
export function emitData(scope: Scope, node: Expression): Code {
  const name = node.kind === 'select' && !node.check ? plainName(node.selector) : undefined;
  const input = emitInputData(scope, node);
  if (input || node.kind !== 'select' || name === undefined) return input ?? emit(scope, node);
  return scope.callAt(node.at, selectData, emit(scope, node.target), quote(name));
}

export function emitSelect(scope: Scope, node: Select): Code {
  const variable = emitVariable(scope, node);
  const found = variable ?? emitSelection(scope, node);
  if (node.check === '?') return js`(${found} !== undefined)`;
  const name = 'key' in node.selector ? constantText(node.selector.key?.name) : plainName(node.selector);
  const value = node.check
    ? scope.callAt(node.at, select.required, found, quote(name ?? '…'))
    : js`(${found} ?? null)`;
  if (!variable) return value;
  return scope.at(
    node.at,
    [scope.program.inputs, value],
    (inputs, data) => js`return ${inputs}.read(${data});`,
  );
}

/** Gives `undefined` where nothing matches. */
function emitSelection(scope: Scope, { target, selector, at }: Select): Code {
  if (selector.kind === 'metadata') {
    const input = emitInputData(scope, target);
    const data = input ?? js`${scope.program.inputs}.contentBehind(${emitData(scope, target)})`;
    return scope.callAt(
      at,
      input ? selectInputMetadata : selectMetadata,
      data,
      emitWanted(scope, selector.key),
    );
  }
  const name = plainName(selector);
  if (name !== undefined) {
    const binding = target.kind === 'name' ? resolve(scope, target) : undefined;
    const parameter = binding?.kind === 'value' ? binding.readFor?.(name) : undefined;
    return emitCachedField(scope, at, parameter ?? emit(scope, target), name);
  }
  const value = emit(scope, target);
  const remembering = xmlSelectorFor(scope, selector);
  if (remembering) return scope.callAt(at, remembering, value);
  switch (selector.kind) {
    case 'index':
      return scope.callAt(at, selectIndex, value, emit(scope, selector.index));
    case 'namespace':
      return scope.callAt(at, select.selectNamespace, value);
    case 'descendants':
      return scope.callAt(at, select.selectDescendants, value);
    case 'filter': {
      const { program } = scope;
      const condition = emitLookUp(
        scope,
        selector.condition,
        emitFunctionArgument(scope, selector.condition, 'must'),
      );
      if (!program.isWaiting) return scope.callAt(at, selectWhere, value, condition);
      return awaited(
        program.call(callWaiting, quote('filter'), program.constant(selectWhere), value, condition),
      );
    }
    default: {
      const selection = SELECTIONS[selector.kind];
      return scope.callAt(
        at,
        selector.deep ? select.deep(selection) : selection,
        value,
        emitWanted(scope, selector.key),
      );
    }
  }
}

function xmlSelectorFor(scope: Scope, selector: Selector): XmlSelector | undefined {
  if ((selector.kind !== 'field' && selector.kind !== 'attribute') || selector.deep || !selector.key)
    return undefined;
  if (selector.kind === 'field') {
    const key = constantKey(scope, selector.key);
    return key && qualifiedSelector(key);
  }
  const name = constantText(selector.key.name);
  return name === undefined || selector.key.prefix ? undefined : attributeSelector(name);
}

function emitWanted(scope: Scope, key: QualifiedName | undefined): Code {
  return key ? emitKey(scope, key) : js`undefined`;
}

/** Remembers where the name was in the last object's shape. Subclasses make their shape only on demand. */
function emitCachedField(scope: Scope, at: number, target: Code, name: string): Code {
  const { program } = scope;
  const shape = program.cell(js`null`);
  const index = program.cell(js`0`);
  return scope.at(
    at,
    [target],
    (given) => js`
      const object = ${given}?.constructor === ${program.constant(Tagged)} ? ${given}.value : ${given};
      if (object?.constructor === ${program.constant(DwObject)}) {
        if (object.shape !== ${shape}) {
          ${shape} = object.shape;
          ${index} = ${shape}.indexOf(${quote(name)});
        }
        if (${index} < 0) return undefined;
        return object.keys === undefined ? object.values[${index}] : ${program.call(valueAt, js`object`, index)};
      }
      return ${program.call(select.selectField, given, quote(name))};`,
  );
}
