import type { Schema } from 'js-yaml';
import { Binary } from '../../values/binary.ts';
import { fromBigInt, parseNumber } from '../../values/decimal.ts';
import type { Value } from '../../values/value.ts';
import { library } from './parse.ts';

const STANDARD_TAG = /^!!(\w+)$|^!<tag:yaml\.org,2002:(\w+)>$/;
/** These mean the same in every version of YAML. */
const ORDINARY_NUMBER = /^(?:0|-?[1-9]\d*)(?:\.\d+)?$/;

/** Of a scalar with neither quotes nor a tag. */
export function plainValue(source: string, schema: Schema): Value {
  const number = ORDINARY_NUMBER.test(source) ? parseNumber(source) : undefined;
  if (number !== undefined) return number;
  const { value, tag } = schema.resolveImplicitScalarTag(source);
  return exactValue(value, tag.tagName, source);
}

/** A tag that is not known, or does not fit, leaves the text as it is. */
export function taggedValue(source: string, spelling: string, schema: Schema): Value {
  const [, short, long] = STANDARD_TAG.exec(spelling) ?? [];
  const name = `tag:yaml.org,2002:${short ?? long}`;
  const tag = schema.lookupScalarTag(name) ?? library().YAML11_SCHEMA.lookupScalarTag(name);
  return exactValue(tag?.resolve(source, true, name), name, source);
}

/** The library's numbers are doubles, so any that may have lost digits are read again. */
function exactValue(value: unknown, tagName: string, source: string): Value {
  if (typeof value === 'string') return source;
  if (value === null || typeof value === 'boolean') return value;
  if (value instanceof Uint8Array) return Binary.of(value);
  if (typeof value !== 'number') return source;
  const isInteger = tagName.endsWith(':int');
  if (isInteger && Number.isSafeInteger(value)) return value + 0;
  const digits = source.replaceAll('_', '');
  return isInteger && /^0[xob]/.test(digits) ? fromBigInt(BigInt(digits)) : (parseNumber(digits) ?? source);
}
