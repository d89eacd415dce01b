import { Binary } from '../../values/binary.ts';
import { isNumber, numberToText } from '../../values/decimal.ts';
import { Key, type Namespace } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import { Tagged } from '../../values/tagged.ts';
import { isTemporal, temporalToText, temporalTypeOf } from '../../values/time.ts';
import { Opaque, type Value } from '../../values/value.ts';
import { checkWriteDepth } from '../limits.ts';
import { eachItem } from '../reshape.ts';

export interface DwStyle {
  /** Empty for everything on one line. */
  readonly indent: string;
  /** Declared in the output, whether or not it uses them. */
  readonly namespaces: readonly Namespace[];
  readonly ignoreSchema: boolean;
  /** Negative for no limit. */
  readonly maxCollectionSize: number;
}

const BARE_KEY = /^[a-zA-Z]\w*$/;
const RESERVED = new Set(
  'if else unless using as is null true false default case fun input output ns type import var and or do match enum async'.split(
    ' ',
  ),
);

/** A value as DataWeave source. */
export function dwText(value: Value, style: DwStyle): string {
  const printer = new Printer(style);
  const body = printer.value(value, 0);
  const header = [...printer.namespaces].map(([prefix, uri]) => `ns ${prefix} ${uri}\n`).join('');
  return header === '' ? body : `${header}---\n${body}`;
}

class Printer {
  /** By prefix. */
  readonly namespaces = new Map<string, string>();
  private readonly style: DwStyle;

  constructor(style: DwStyle) {
    this.style = style;
    for (const { prefix, uri } of style.namespaces) this.namespaces.set(prefix, uri);
  }

  value(value: Value, depth: number): string {
    if (typeof value === 'string') return quoted(value);
    if (isNumber(value)) return numberToText(value);
    if (value instanceof DwObject) return this.block('{', this.fields(value, depth + 1), '}', depth);
    if (isArray(value)) return this.block('[', this.items(eachItem(value), depth + 1), ']', depth);
    if (value instanceof Tagged) return this.tagged(value, depth);
    if (isTemporal(value)) return `|${temporalToText(value)}|`;
    if (value instanceof Binary) return `"${value.bytes().toString('base64')}" as Binary {base: "64"}`;
    if (value instanceof Key) return quoted(value.name);
    if (typeof value === 'function') return '(…) -> ???';
    return value instanceof Opaque && value.typeName === 'Regex' ? `/${value}/` : `${value}`;
  }

  private tagged({ value, schema }: Tagged, depth: number): string {
    const text = this.value(value, depth);
    if (!schema?.size || this.style.ignoreSchema || value instanceof Binary) return text;
    return `${text} as ${typeName(value)} {${[...this.fields(schema, depth + 1)].join(', ')}}`;
  }

  private *items(items: Iterable<Value>, depth: number): Generator<string> {
    for (const item of items) yield this.value(item, depth);
  }

  private *fields(object: DwObject, depth: number): Generator<string> {
    for (let index = 0; index < object.size; index++) {
      const { name, namespace, attributes } = object.keyAt(index);
      const prefix = namespace ? `${this.prefixOf(namespace)}#` : '';
      const suffix = attributes ? ` @(${[...this.fields(attributes, depth + 1)].join(', ')})` : '';
      const key = BARE_KEY.test(name) && !RESERVED.has(name) ? name : quoted(name);
      yield `${prefix}${key}${suffix}: ${this.value(object.values[index]!, depth)}`;
    }
  }

  private block(open: string, entries: Iterable<string>, close: string, depth: number): string {
    checkWriteDepth(depth);
    const { indent, maxCollectionSize } = this.style;
    const lines: string[] = [];
    for (const entry of entries) {
      const isSurplus = lines.length === maxCollectionSize;
      lines.push(isSurplus ? '...' : entry);
      if (isSurplus) break;
    }
    if (lines.length === 0 || indent === '') return open + lines.join(',') + close;
    const margin = `\n${indent.repeat(depth)}`;
    return `${open}${margin}${indent}${lines.join(`,${margin}${indent}`)}${margin}${close}`;
  }

  private prefixOf({ prefix, uri }: Namespace): string {
    let candidate = BARE_KEY.test(prefix) ? prefix : 'ns0';
    for (let number = 1; (this.namespaces.get(candidate) ?? uri) !== uri; number++) candidate = `ns${number}`;
    this.namespaces.set(candidate, uri);
    return candidate;
  }
}

function quoted(text: string): string {
  return JSON.stringify(text).replaceAll('$', '\\$');
}

function typeName(value: Value): string {
  if (value === null) return 'Null';
  if (value instanceof DwObject) return 'Object';
  if (isArray(value)) return 'Array';
  if (isNumber(value)) return 'Number';
  return temporalTypeOf(value) ?? (typeof value === 'boolean' ? 'Boolean' : 'String');
}
