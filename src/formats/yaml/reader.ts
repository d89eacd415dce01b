import type {
  AliasEvent,
  DocumentEvent,
  Event,
  MappingEvent,
  ScalarEvent,
  Schema,
  SequenceEvent,
} from 'js-yaml';
import type { DataError } from '../../values/data-error.ts';
import { DwObject, EMPTY_OBJECT, ObjectBuilder } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import { scalarText } from '../scalar-text.ts';
import { areKnown } from '../shared-lists.ts';
import { errorIn, library, parseYaml } from './parse.ts';
import { plainValue, taggedValue } from './scalars.ts';

/** How many values aliases may stand for in all. A long text counts as several. */
const MAX_ALIASED_VALUES = 1_000_000;
const CHARACTERS_PER_VALUE = 100;

/** Where the objects of one depth are gathered, one after another. */
interface Level {
  readonly names: string[];
  readonly values: Value[];
  shape: Shape;
}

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
  private readonly levels: Level[] = [];
  private position = 0;
  private depth = 0;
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
    const value = node.type === eventIds.SCALAR ? this.scalar(node) : this.collection(node);
    if (anchor !== undefined) this.anchors.set(anchor, { value, size: this.valueCount - countBefore });
    return value;
  }

  private collection(node: MappingEvent | SequenceEvent): Value {
    if (++this.depth > MAX_DEPTH) throw this.error(node.start, TOO_DEEP);
    const value = node.type === this.eventIds.MAPPING ? this.object() : this.items();
    this.depth--;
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
    this.levels[this.depth] ??= { names: [], values: [], shape: EMPTY_OBJECT.shape };
    const level = this.levels[this.depth]!;
    const { names, values } = level;
    let merged: DwObject[] | undefined;
    let count = 0;
    for (let key = this.nextNode(); key; key = this.nextNode()) {
      const name = this.nameOf(key);
      const value = this.value(this.nextNode()!);
      const isMerge = name === '<<' && (key as ScalarEvent).style === this.plainStyle;
      const sources = isMerge ? [value].flat() : undefined;
      if (sources?.every((source) => source instanceof DwObject)) {
        merged ??= [];
        for (const source of sources) merged.push(source);
      } else {
        names[count] = name;
        values[count++] = value;
      }
    }
    if (!areKnown(names, count, level.shape.names)) level.shape = Shape.of(names.slice(0, count));
    const own = new DwObject(level.shape, values.slice(0, count));
    return merged ? withMerged(own, merged) : own;
  }

  /** A key is as it is spelt, even if that is a number. */
  private nameOf(key: NodeEvent): string {
    if (key.type !== this.eventIds.SCALAR) return scalarText(this.value(key), 'A YAML key');
    if (key.anchorStart >= 0) this.value(key);
    return this.textOf(key);
  }

  private scalar(node: ScalarEvent): Value {
    const { text, schema } = this;
    const source = this.textOf(node);
    if (node.tagStart >= 0) return taggedValue(source, text.slice(node.tagStart, node.tagEnd), schema);
    return node.style === this.plainStyle ? plainValue(source, schema) : source;
  }

  private textOf(node: ScalarEvent): string {
    const text = this.yaml.getScalarValue(this.text, node);
    this.valueCount += Math.floor(text.length / CHARACTERS_PER_VALUE);
    return text;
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
