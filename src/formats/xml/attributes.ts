import { Key } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { areKnown } from '../shared-lists.ts';
import type { XmlSource } from './parse.ts';
import type { Name } from './vocabulary.ts';

/** The attributes of the start tag that is being read, other than namespace declarations. */
export class AttributeList {
  private readonly source: XmlSource;
  private readonly names: Name[] = [];
  private readonly values: string[] = [];
  private count = 0;
  private hasPrefixes = false;

  constructor(source: XmlSource) {
    this.source = source;
  }

  add(name: Name, value: string): void {
    if (name.prefix.text !== '') this.hasPrefixes = true;
    this.names[this.count] = name;
    this.values[this.count++] = value;
  }

  /** What the last element of this name had is used again as far as it fits. */
  take(element: Name): DwObject | undefined {
    const { count, names, values } = this;
    if (count === 0) return undefined;
    const last = areKnown(names, count, element.attributeNames) ? element.key?.attributes : undefined;
    if (last === undefined) element.attributeNames = names.slice(0, count);
    const keys = this.hasPrefixes ? this.keysOf(element.attributeNames, last?.keys) : undefined;
    this.count = 0;
    this.hasPrefixes = false;
    if (last !== undefined && keys === last.keys && areKnown(values, count, last.values)) return last;
    const shape = last?.shape ?? Shape.of(element.attributeNames.map((name) => name.local));
    return new DwObject(shape, values.slice(0, count), keys);
  }

  /** An attribute with no prefix is in no namespace, whatever the default is. */
  private keysOf(names: readonly Name[], last: DwObject['keys']): DwObject['keys'] {
    const namespaces = names.map((name) =>
      name.prefix.text === '' ? undefined : this.source.namespaceOf(name),
    );
    if (last?.every((key, index) => key?.namespace === namespaces[index])) return last;
    return namespaces.map((namespace, index) => namespace && new Key(names[index]!.local, namespace));
  }
}
