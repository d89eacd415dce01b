import type { SaxesTag } from 'saxes';
import type { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { Key, Namespace } from '../../values/key.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { finish } from '../../values/steps.ts';
import { Tagged } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import type { Options } from '../options.ts';
import { defineEntities, parseDoctype } from './doctype.ts';
import { areKnown, type NullValueOn, OpenElement } from './element.ts';
import { lookUp, type Scope, XML_NAMESPACE, XSI_NAMESPACE } from './names.ts';
import { PageStore } from './pages.ts';
import { XmlSource } from './parse.ts';

/** In a larger document, long runs of children are put aside on disk. */
const IN_MEMORY_BYTES = 16 << 20;
const PAGE_CHARACTERS = 1 << 17;
const MAX_KNOWN_NAMES = 10_000;
const DECLARED_ENCODING = /^\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-?(?:16|32))([\w.:-]+)/i;

interface Name {
  readonly spelling: string;
  readonly prefix: string;
  readonly local: string;
  /** Shared by like elements. */
  lastKey: Key | undefined;
  /** The name that followed it last time. Comparing with that is quicker than looking a name up. */
  next: Name | undefined;
}

/** Empty input is null. */
export function readXml(content: Content, options: Options): Value {
  if (options.flag('externalEntities', false)) {
    throw new DataError('External XML entities are never fetched. Remove the option externalEntities');
  }
  const { body, mediaType } = content;
  return new XmlReader(new Input(content, 'XML', mediaType.charset ?? declaredCharset(body)), options).read();
}

class XmlReader {
  private readonly source: XmlSource;
  private readonly options: Options;
  private readonly nullValueOn: NullValueOn;
  private readonly maxAttributeSize: number;
  private readonly store: PageStore | undefined;
  private readonly names = new Map<string, Name>();
  /** By depth. The document itself comes first. */
  private readonly elements = [new OpenElement()];
  private lastName: Name | undefined = undefined;
  private depth = 0;
  /** What the start tag that is being read has given so far. */
  private readonly attributeNames: Name[] = [];
  private readonly attributeValues: string[] = [];
  private attributeCount = 0;
  private declaredScope: Scope | undefined = undefined;
  private doctype: DwObject | undefined = undefined;

  constructor(input: Input, options: Options) {
    this.source = new XmlSource(input);
    this.options = options;
    this.nullValueOn = options.choice('nullValueOn', ['blank', 'empty', 'none']) ?? 'blank';
    this.maxAttributeSize = options.count('maxAttributeSize', -1);
    this.store = input.bytes.length > IN_MEMORY_BYTES ? new PageStore() : undefined;
    this.elements[0]!.scope = { namespace: XML_NAMESPACE, outer: undefined };
  }

  read(): Value {
    const { source, elements, options } = this;
    const { parser } = source;
    parser.on('attribute', ({ name, value }) => this.addAttribute(name, value));
    parser.on('opentag', (tag) => this.open(tag));
    parser.on('closetag', () => this.close());
    parser.on('text', (text) => elements[this.depth]!.addText(text));
    parser.on('cdata', (text) => elements[this.depth]!.addCdata(text));
    parser.on('doctype', (declaration) => {
      this.doctype = parseDoctype(declaration);
      if (options.flag('supportDtd', false))
        defineEntities(source, declaration, options.count('maxEntityCount', 1));
    });
    finish(source.parse());
    const document = elements[0]!.close('blank', undefined);
    return this.doctype ? new Tagged(document, objectOf({ docType: this.doctype })) : document;
  }

  private open(tag: SaxesTag): void {
    const { scope } = this.elements[this.depth++]!;
    if (this.depth > MAX_DEPTH) throw this.source.error(TOO_DEEP);
    this.elements[this.depth] ??= new OpenElement();
    const element = this.elements[this.depth]!;
    element.scope = this.declaredScope ?? scope;
    this.declaredScope = undefined;
    element.isNil = false;
    element.pageStart = this.source.parser.position;
    const name = this.nameOf(tag.name);
    const attributes =
      this.attributeCount > 0 ? this.takeAttributes(element, name.lastKey?.attributes) : undefined;
    const namespace = this.namespaceOf(name, element);
    element.name = name.local;
    if (attributes === undefined && namespace === undefined) {
      element.key = undefined;
      return;
    }
    if (name.lastKey?.namespace !== namespace || name.lastKey?.attributes !== attributes) {
      name.lastKey = new Key(name.local, namespace, attributes);
    }
    element.key = name.lastKey;
  }

  private close(): void {
    const { store, source } = this;
    const element = this.elements[this.depth--]!;
    const parent = this.elements[this.depth]!;
    parent.addChild(element.name, element.key, element.close(this.nullValueOn, store));
    if (store === undefined || this.depth === 0) return;
    if (source.parser.position - parent.pageStart > PAGE_CHARACTERS) {
      parent.turnPage(store);
      parent.pageStart = source.parser.position;
    }
  }

  /** Comes before the element is opened. Namespace declarations are not among its attributes. */
  private addAttribute(spelling: string, value: string): void {
    if (this.maxAttributeSize >= 0 && value.length > this.maxAttributeSize) {
      throw this.source.error(`the attribute ${spelling} is longer than the option maxAttributeSize allows`);
    }
    const name = this.nameOf(spelling);
    if (name.prefix === 'xmlns' || spelling === 'xmlns') {
      const outer = this.declaredScope ?? this.elements[this.depth]!.scope;
      this.declaredScope = { namespace: new Namespace(name.prefix && name.local, value), outer };
    } else {
      this.attributeNames[this.attributeCount] = name;
      this.attributeValues[this.attributeCount++] = value;
    }
  }

  /** `last` is what the last element of this name had, and is used again as far as it fits. */
  private takeAttributes(element: OpenElement, last: DwObject | undefined): DwObject {
    const { attributeCount: count, attributeNames, attributeValues } = this;
    this.attributeCount = 0;
    let hasSameNames = last?.size === count && last.keys === undefined;
    for (let index = 0; index < count && hasSameNames; index++) {
      hasSameNames =
        attributeNames[index]!.spelling === last!.shape.names[index] && attributeNames[index]!.prefix === '';
    }
    if (hasSameNames && areKnown(attributeValues, count, last!.values)) return last!;
    const values = attributeValues.slice(0, count);
    if (hasSameNames) return new DwObject(last!.shape, values);
    const names = attributeNames.slice(0, count);
    const shape = Shape.of(names.map((name) => name.local));
    if (names.every((name) => name.prefix === '')) return new DwObject(shape, values);
    const keys = names.map((name) =>
      name.prefix === '' ? undefined : new Key(name.local, this.namespaceOf(name, element)),
    );
    const nil = keys.findIndex((key) => key?.name === 'nil' && key.namespace?.uri === XSI_NAMESPACE.uri);
    element.isNil = values[nil] === 'true' || values[nil] === '1';
    return new DwObject(shape, values, keys);
  }

  private namespaceOf({ prefix }: Name, element: OpenElement): Namespace | undefined {
    const namespace = lookUp(element.scope, prefix);
    if (namespace !== undefined || prefix === '') return namespace;
    throw this.source.error(`the prefix ${prefix} is not declared with xmlns:${prefix}`);
  }

  private nameOf(spelling: string): Name {
    const { lastName } = this;
    const name = lastName?.next?.spelling === spelling ? lastName.next : this.findName(spelling);
    if (lastName) lastName.next = name;
    this.lastName = name;
    return name;
  }

  private findName(spelling: string): Name {
    let name = this.names.get(spelling);
    if (name === undefined) {
      if (this.names.size === MAX_KNOWN_NAMES) this.names.clear();
      const colon = spelling.indexOf(':');
      name = {
        spelling,
        prefix: spelling.slice(0, Math.max(colon, 0)),
        local: spelling.slice(colon + 1),
        lastKey: undefined,
        next: undefined,
      };
      this.names.set(spelling, name);
    }
    return name;
  }
}

/** The encoding that the XML declaration names, where a byte-order mark would not. */
export function declaredCharset(body: Content['body']): string | undefined {
  return typeof body === 'string'
    ? undefined
    : DECLARED_ENCODING.exec(body.bytes(0, 200).toString('latin1'))?.[1];
}
