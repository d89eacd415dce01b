import type {
  AliasEvent,
  DocumentEvent,
  Event,
  MappingEvent,
  ScalarEvent,
  Schema,
  SequenceEvent,
} from 'js-yaml';
import { Binary } from '../../values/binary.ts';
import type { DataError } from '../../values/data-error.ts';
import { fromBigInt, parseNumber } from '../../values/decimal.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { scalarText } from '../scalar-text.ts';
import { errorIn, library, parseYaml } from './parse.ts';

/** How many values aliases may stand for in all. */
const MAX_ALIASED_VALUES = 1_000_000;
const STANDARD_TAG = /^!!(\w+)$|^!<tag:yaml\.org,2002:(\w+)>$/;

type NodeEvent = AliasEvent | MappingEvent | ScalarEvent | SequenceEvent;

/** Several documents make an array. */
export function readYaml(input: Input, maxAliases: number): Value {
  return new YamlReader(input, maxAliases).read();
}

/** Works from the library's events, which still have every digit and every repeated key. */
class YamlReader {
  private readonly yaml = library();
  private readonly eventIds = this.yaml.EVENT_ID;
  private readonly plainStyle = this.yaml.SCALAR_STYLE.PLAIN;
  private readonly input: Input;
  private readonly text: string;
  private readonly events: readonly Event[];
  private readonly anchors = new Map<string, { value: Value; size: number }>();
  private schema: Schema = this.yaml.CORE_SCHEMA;
  private position = 0;
  private aliasesLeft: number;
  private valueCount = 0;
  private aliasedCount = 0;

  constructor(input: Input, maxAliases: number) {
    this.input = input;
    this.aliasesLeft = maxAliases;
    ({ text: this.text, events: this.events } = parseYaml(input));
  }

  read(): Value {
    const values: Value[] = [];
    while (this.position < this.events.length) {
      const { directives } = this.events[this.position++] as DocumentEvent;
      const isOld = directives.some((directive) => directive.kind === 'yaml' && directive.version === '1.1');
      this.schema = isOld ? this.yaml.YAML11_SCHEMA : this.yaml.CORE_SCHEMA;
      values.push(this.items()[0] ?? null);
    }
    return values.length > 1 ? values : (values[0] ?? null);
  }

  /** `undefined` at the end of a collection or document. */
  private nextNode(): NodeEvent | undefined {
    const event = this.events[this.position++]!;
    return event.type === this.eventIds.POP ? undefined : (event as NodeEvent);
  }

  private items(): Value[] {
    const items: Value[] = [];
    for (let node = this.nextNode(); node; node = this.nextNode()) items.push(this.value(node));
    return items;
  }

  private value(node: NodeEvent): Value {
    const { eventIds } = this;
    const anchor = node.anchorStart < 0 ? undefined : this.text.slice(node.anchorStart, node.anchorEnd);
    if (node.type === eventIds.ALIAS) return this.alias(anchor!, node.anchorStart - 1);
    const countBefore = this.valueCount++;
    let value: Value;
    if (node.type === eventIds.SCALAR) value = this.scalar(node);
    else value = node.type === eventIds.MAPPING ? this.object() : this.items();
    if (anchor !== undefined) this.anchors.set(anchor, { value, size: this.valueCount - countBefore });
    return value;
  }

  private alias(name: string, offset: number): Value {
    const target = this.anchors.get(name);
    if (target === undefined) throw this.error(offset, `the alias *${name} has no complete anchor before it`);
    if (this.aliasesLeft-- === 0)
      throw this.error(offset, 'there are more aliases than the option maxEntityCount allows');
    this.valueCount += target.size;
    this.aliasedCount += target.size;
    if (this.aliasedCount > MAX_ALIASED_VALUES)
      throw this.error(offset, `aliases stand for over ${MAX_ALIASED_VALUES} values`);
    return target.value;
  }

  private object(): DwObject {
    const fields = new ObjectBuilder();
    const merged: DwObject[] = [];
    for (let key = this.nextNode(); key; key = this.nextNode()) {
      const name = this.nameOf(key);
      const value = this.value(this.nextNode()!);
      const sources =
        name === '<<' && (key as ScalarEvent).style === this.plainStyle ? [value].flat() : undefined;
      if (sources?.every((source) => source instanceof DwObject)) merged.push(...sources);
      else fields.add(name, value);
    }
    return merged.length > 0 ? withMerged(fields.build(), merged) : fields.build();
  }

  /** A key is as it is spelt, even if that is a number. */
  private nameOf(key: NodeEvent): string {
    if (key.type !== this.eventIds.SCALAR) return scalarText(this.value(key), 'A YAML key');
    if (key.anchorStart >= 0) this.value(key);
    return this.yaml.getScalarValue(this.text, key);
  }

  /** A tag that is not known, or does not fit, leaves the text as it is. */
  private scalar(node: ScalarEvent): Value {
    const source = this.yaml.getScalarValue(this.text, node);
    if (node.tagStart < 0) {
      if (node.style !== this.plainStyle) return source;
      const { value, tag } = this.schema.resolveImplicitScalarTag(source);
      return exactValue(value, tag.tagName, source);
    }
    const [, short, long] = STANDARD_TAG.exec(this.text.slice(node.tagStart, node.tagEnd)) ?? [];
    const name = `tag:yaml.org,2002:${short ?? long}`;
    const tag = this.schema.lookupScalarTag(name) ?? this.yaml.YAML11_SCHEMA.lookupScalarTag(name);
    return exactValue(tag?.resolve(source, true, name), name, source);
  }

  private error(offset: number, problem: string): DataError {
    return errorIn(this.input, this.text, offset, problem);
  }
}

/** The object's own keys win, and then those of earlier sources. */
function withMerged(own: DwObject, sources: readonly DwObject[]): DwObject {
  const fields = new ObjectBuilder().addAll(own);
  const names = new Set(own.shape.names);
  for (const [name, value] of sources.flatMap((source) => source.entries())) {
    if (!names.has(name)) fields.add(name, value);
    names.add(name);
  }
  return fields.build();
}

/** The library's numbers are doubles, so any that may have lost digits are read again. */
function exactValue(value: unknown, tagName: string, source: string): Value {
  if (value instanceof Uint8Array) return Binary.of(value);
  if (typeof value !== 'number') return value === null || typeof value === 'boolean' ? value : source;
  const isInteger = tagName.endsWith(':int');
  if (isInteger && Number.isSafeInteger(value)) return value + 0;
  const digits = source.replaceAll('_', '');
  return isInteger && /^0[xob]/.test(digits) ? fromBigInt(BigInt(digits)) : (parseNumber(digits) ?? source);
}
