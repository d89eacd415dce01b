// Every method that an expression can call. Nothing else of a value can be reached.

import { readData, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { isNumber } from '../../values/decimal.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import { isMoment } from '../../values/time.ts';
import type { Data, Value } from '../../values/value.ts';
import { classOf } from '../runtime/classes.ts';
import { describe, text, truth } from '../runtime/convert.ts';
import {
  JavaObject,
  type Method,
  type Methods,
  methods,
  nullPointer,
  simpleName,
} from '../runtime/java-object.ts';
import { order, strictlyEqual } from '../runtime/operators.ts';
import { ATTACHMENT_METHODS, Attachment } from './attachment.ts';
import { CALENDAR_METHODS } from './calendar.ts';
import { ITERATOR_METHODS, LIST_METHODS, MAP_METHODS } from './collections.ts';
import { DATE_METHODS } from './dates.ts';
import { EXCEPTION_METHODS } from './exception.ts';
import { FORMAT_METHODS } from './formatters.ts';
import { MESSAGE_METHODS } from './message.ts';
import { NUMBER_METHODS } from './numbers.ts';
import { MATCHER_METHODS, PATTERN_METHODS } from './patterns.ts';
import { SERVICE_METHODS } from './services.ts';
import { BUILDER_METHODS, STRING_METHODS } from './strings.ts';
import { NODE_METHODS } from './xml-node.ts';

const OBJECT_METHODS = methods<Value>({
  toString: (self: Value) => text(self),
  equals: strictlyEqual,
  compareTo: (self, other) => Math.sign(order(self, other)) || 0,
  booleanValue: truth,
  getClass(self) {
    const name = classOf(self);
    return objectOf({ name, canonicalName: name, simpleName: simpleName(name) });
  },
});

const TABLES: readonly Methods<never>[] = [
  OBJECT_METHODS,
  STRING_METHODS,
  NUMBER_METHODS,
  LIST_METHODS,
  MAP_METHODS,
  DATE_METHODS,
  ATTACHMENT_METHODS,
  BUILDER_METHODS,
  CALENDAR_METHODS,
  EXCEPTION_METHODS,
  FORMAT_METHODS,
  ITERATOR_METHODS,
  MATCHER_METHODS,
  MESSAGE_METHODS,
  NODE_METHODS,
  PATTERN_METHODS,
  SERVICE_METHODS,
];

export const METHOD_NAMES: readonly string[] = [...new Set(TABLES.flatMap((table) => [...table.keys()]))];

/** A connector's result is a map here, where Mule has a Java bean, so its getters read its fields. */
const GETTER = /^(?:get|is)([A-Z]\w*)$/;

function tableFor(target: Value): Methods<never> | undefined {
  if (typeof target === 'string') return STRING_METHODS;
  if (target instanceof DwObject) return MAP_METHODS;
  if (isArray(target)) return LIST_METHODS;
  if (isNumber(target)) return NUMBER_METHODS;
  if (target instanceof JavaObject) return target.methods;
  return isMoment(target) ? DATE_METHODS : undefined;
}

/** The first of the named methods that the target has. */
export function findMethod(target: Value, ...names: string[]): Method<never> | undefined {
  const table = tableFor(target);
  for (const name of names) {
    const method = table?.get(name) ?? OBJECT_METHODS.get(name);
    if (method) return method;
  }
  return undefined;
}

/** A function that calls the method on whatever it is given, or `undefined` if nothing has such a method. */
export function methodCaller(name: string, argumentCount: number): Method<Data> | undefined {
  const field = argumentCount === 0 ? GETTER.exec(name)?.[1] : undefined;
  const isListed = TABLES.some((table) => (table.get(name)?.length ?? -1) > argumentCount);
  if (!isListed && field === undefined) return undefined;
  const common = OBJECT_METHODS.get(name);
  const worksOnText = STRING_METHODS.has(name) || name === 'toString';

  function resolved(target: Data): Value {
    if (target instanceof Content) return worksOnText ? toText(target) : untag(readData(target));
    return target instanceof Binary && worksOnText ? toText(target) : untag(target);
  }

  return (target, ...args) => {
    if (target === null) throw nullPointer(`${name}() cannot be called on null`);
    const ofAttachment = target instanceof Attachment && ATTACHMENT_METHODS.get(name);
    if (ofAttachment) return ofAttachment(target, ...args);
    const self = name === 'getClass' ? (target as Value) : resolved(target);
    const method = tableFor(self)?.get(name) ?? common;
    if (method && method.length > args.length) return method(self as never, ...args);
    const found = field !== undefined && self instanceof DwObject ? beanField(self, field) : undefined;
    if (found !== undefined) return found;
    throw new DataError(`There is no method ${name}() with ${args.length} arguments on ${describe(self)}`);
  };
}

function beanField(bean: DwObject, name: string): Value | undefined {
  const index = bean.shape.indexOf(name.charAt(0).toLowerCase() + name.slice(1));
  return index < 0 ? bean.get(name) : bean.values[index];
}
