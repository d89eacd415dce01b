import type { SaxesAttributePlain, SaxesTag } from 'saxes';
import type { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { Key } from '../../values/key.ts';
import { type DwObject, objectOf } from '../../values/object.ts';
import { finish } from '../../values/steps.ts';
import { Tagged } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { Input } from '../io/input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import type { Options } from '../options.ts';
import { AttributeList } from './attributes.ts';
import { defineEntities, parseDoctype } from './doctype.ts';
import { type NullValueOn, OpenElement } from './element.ts';
import { PageStore } from './pages.ts';
import { XmlSource } from './parse.ts';
import { type Name, Vocabulary } from './vocabulary.ts';

/** In a larger document, long runs of children are put aside on disk. */
const IN_MEMORY_BYTES = 16 << 20;
const PAGE_CHARACTERS = 1 << 17;
const MAX_KNOWN_NAMES = 10_000;
/** Names hold on to bits of what was read, so they are kept for the next document only after a small one. */
const MAX_BYTES_FOR_REUSE = 1 << 16;
const MAX_NAMES_FOR_REUSE = 1000;
const DECLARED_ENCODING = /^\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-?(?:16|32))([\w.:-]+)/i;

/**
 * One reader serves until it meets a fault. An app's messages are alike, so it knows their names and shapes,
 * and the engine keeps the code that it has optimised for this parser.
 */
let idleReader: XmlReader | undefined;

/** Empty input is null. */
export function readXml(content: Content, options: Options): Value {
  if (options.flag('externalEntities', false)) {
    throw new DataError('External XML entities are never fetched. Remove the option externalEntities');
  }
  const input = new Input(content, 'XML', content.mediaType.charset ?? declaredCharset(content.body));
  const reader = idleReader ?? new XmlReader();
  idleReader = undefined;
  const document = reader.read(input, options);
  idleReader = reader;
  return document;
}

class XmlReader {
  /** Never read: it does for the parser's tags what `keepSpecimen` does for our classes. */
  rootTag: SaxesTag | undefined = undefined;
  private readonly source = new XmlSource();
  private vocabulary = new Vocabulary();
  private attributes = new AttributeList(this.source);
  /** By depth. The document itself comes first. */
  private elements = [new OpenElement(this.vocabulary.nameOf(''))];
  private depth = 0;
  private options: Options | undefined = undefined;
  private nullValueOn: NullValueOn = 'blank';
  private maxAttributeSize = -1;
  private store: PageStore | undefined = undefined;
  private doctype: DwObject | undefined = undefined;

  constructor() {
    const { source } = this;
    const { parser } = source;
    parser.on('attribute', (attribute) => this.addAttribute(attribute));
    parser.on('opentag', (tag) => this.open(tag));
    parser.on('closetag', () => this.close());
    parser.on('text', (text) => this.elements[this.depth]!.addText(text));
    parser.on('cdata', (text) => this.elements[this.depth]!.addCdata(text));
    parser.on('doctype', (declaration) => {
      this.doctype = parseDoctype(declaration);
      defineEntities(source, declaration, this.options!);
    });
  }

  read(input: Input, options: Options): Value {
    this.options = options;
    this.nullValueOn = options.choice('nullValueOn', ['blank', 'empty', 'none']) ?? 'blank';
    this.maxAttributeSize = options.count('maxAttributeSize', -1);
    this.store = input.bytes.length > IN_MEMORY_BYTES ? new PageStore() : undefined;
    this.doctype = undefined;
    finish(this.source.parse(input));
    const document = this.elements[0]!.close('blank', undefined);
    if (input.bytes.length > MAX_BYTES_FOR_REUSE || this.vocabulary.size > MAX_NAMES_FOR_REUSE) this.forget();
    return this.doctype ? new Tagged(document, objectOf({ docType: this.doctype })) : document;
  }

  private forget(): void {
    this.vocabulary = new Vocabulary();
    this.attributes = new AttributeList(this.source);
    this.elements = [new OpenElement(this.vocabulary.nameOf(''))];
    this.store = undefined;
  }

  /** Comes before the element is opened. */
  private addAttribute(attribute: SaxesAttributePlain): void {
    const { name: spelling, value } = attribute;
    if (this.maxAttributeSize >= 0 && value.length > this.maxAttributeSize) {
      throw this.source.error(`the attribute ${spelling} is longer than the option maxAttributeSize allows`);
    }
    const name = this.vocabulary.nameOf(spelling);
    // The parser goes on to use the name as a property, which is far quicker with the interned copy.
    attribute.name = name.spelling;
    if (name.declares === undefined) this.attributes.add(name, value);
    else this.vocabulary.declare(name.declares, value);
  }

  private open(tag: SaxesTag): void {
    if (++this.depth > MAX_DEPTH) throw this.source.error(TOO_DEEP);
    if (this.depth === 1) this.rootTag = tag;
    const name = this.vocabulary.nameOf(tag.name);
    this.elements[this.depth] ??= new OpenElement(name);
    const element = this.elements[this.depth]!;
    element.name = name;
    element.key = this.keyOf(name);
    element.declarationCount = this.vocabulary.declarationCount;
    if (this.store !== undefined) element.pageStart = this.source.parser.position;
  }

  private keyOf(name: Name): Key | undefined {
    const attributes = this.attributes.take(name);
    const namespace = this.source.namespaceOf(name);
    if (attributes === undefined && namespace === undefined) return undefined;
    if (name.key === undefined || name.key.namespace !== namespace || name.key.attributes !== attributes) {
      name.key = new Key(name.local, namespace, attributes);
    }
    return name.key;
  }

  private close(): void {
    const { store, vocabulary } = this;
    const element = this.elements[this.depth--]!;
    const parent = this.elements[this.depth]!;
    parent.addChild(element.name.local, element.key, element.close(this.nullValueOn, store));
    vocabulary.keepDeclarations(parent.declarationCount);
    if (vocabulary.size > MAX_KNOWN_NAMES + vocabulary.declarationCount) vocabulary.forget();
    if (store === undefined || this.depth === 0) return;
    const { position } = this.source.parser;
    if (position - parent.pageStart > PAGE_CHARACTERS) {
      parent.turnPage(store);
      parent.pageStart = position;
    }
  }
}

/** The encoding that the XML declaration names, where a byte-order mark would not. */
export function declaredCharset(body: Content['body']): string | undefined {
  return typeof body === 'string'
    ? undefined
    : DECLARED_ENCODING.exec(body.bytes(0, 200).toString('latin1'))?.[1];
}
