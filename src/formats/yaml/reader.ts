import type { Document, Node, Scalar, YAMLMap } from 'yaml';
import { Binary } from '../../values/binary.ts';
import type { DataError } from '../../values/data-error.ts';
import { fromBigInt, parseNumber } from '../../values/decimal.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Value } from '../../values/value.ts';
import type { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import { scalarText } from '../scalar-text.ts';

const library = onDemand<typeof import('yaml')>('yaml');

/** How many values aliases may stand for in all. */
const MAX_ALIASED_VALUES = 1_000_000;

/** Several documents make an array. */
export function readYaml(input: Input, maxAliases: number): Value {
  return new YamlReader(input, maxAliases).read();
}

/** Works from the library's tree, which still has every digit and every repeated key. */
class YamlReader {
  private readonly input: Input;
  private readonly lines = new (library().LineCounter)();
  private readonly anchors = new Map<string, { value: Value; size: number }>();
  private aliasesLeft: number;
  private valueCount = 0;
  private aliasedCount = 0;

  constructor(input: Input, maxAliases: number) {
    this.input = input;
    this.aliasesLeft = maxAliases;
  }

  read(): Value {
    const options = { uniqueKeys: false, intAsBigInt: true, prettyErrors: false, lineCounter: this.lines };
    const text = this.input.text().replace(/\r\n?/g, '\n');
    const values = library()
      .parseAllDocuments(text, options)
      .map((document) => this.document(document));
    return values.length > 1 ? values : (values[0] ?? null);
  }

  private document({ errors: [error], contents }: Document): Value {
    if (error === undefined) return this.value(contents, 0);
    throw this.error(
      error.pos[0],
      /call stack/.test(error.message) ? 'data is nested too deeply' : error.message,
    );
  }

  private value(node: Node | null, depth: number): Value {
    if (node === null) return null;
    const yaml = library();
    const offset = node.range?.[0] ?? 0;
    if (depth > MAX_DEPTH) throw this.error(offset, TOO_DEEP);
    if (yaml.isAlias(node)) return this.alias(node.source, offset);
    const countBefore = this.valueCount++;
    let value: Value;
    if (yaml.isMap(node)) value = this.object(node, depth + 1);
    else if (yaml.isSeq(node)) value = node.items.map((item) => this.value(item as Node, depth + 1));
    else value = scalarValue(node);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.valueCount - countBefore });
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

  private object(node: YAMLMap, depth: number): DwObject {
    const fields = new ObjectBuilder();
    const merged: DwObject[] = [];
    const names = new Set<string>();
    for (const pair of node.items) {
      const key = pair.key as Node | null;
      const parsedKey = this.value(key, depth);
      const name = (library().isScalar(key) ? key.source : undefined) ?? scalarText(parsedKey, 'A YAML key');
      const value = this.value(pair.value as Node | null, depth);
      const sources = name === '<<' && (key as Scalar).type === 'PLAIN' ? [value].flat() : [null];
      if (sources.every((source) => source instanceof DwObject)) {
        merged.push(...sources);
      } else {
        fields.add(name, value);
        names.add(name);
      }
    }
    for (const [name, value] of merged.flatMap((source) => source.entries())) {
      if (!names.has(name)) fields.add(name, value);
      names.add(name);
    }
    return fields.build();
  }

  private error(offset: number, problem: string): DataError {
    const { line, col } = this.lines.linePos(offset);
    return this.input.error(problem, line, col);
  }
}

function scalarValue({ value, source = '' }: Scalar): Value {
  if (typeof value === 'bigint') return fromBigInt(value);
  if (typeof value === 'number') return parseNumber(source.replaceAll('_', '')) ?? source;
  if (value instanceof Uint8Array) return Binary.of(value);
  return value === null || typeof value === 'boolean' || typeof value === 'string' ? value : source;
}
