import { Binary } from '../../values/binary.ts';
import { DataError } from '../../values/data-error.ts';
import { type Key, Namespace } from '../../values/key.ts';
import { DwObject } from '../../values/object.ts';
import { cursorOf, isArray } from '../../values/sequence.ts';
import { finish, type Steps } from '../../values/steps.ts';
import { StreamedObject } from '../../values/streamed-object.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import { isMoment } from '../../values/time.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { writeNumber } from '../io/number-output.ts';
import type { Output } from '../io/output.ts';
import { Phrase } from '../io/phrase.ts';
import { checkWriteDepth, ITEMS_PER_STEP } from '../limits.ts';
import { isLong } from '../reshape.ts';
import { kindOf, scalarText, schemaText } from '../scalar-text.ts';
import { doctypeText } from './doctype.ts';
import { checkName, escapeXml, MAY_NEED_ESCAPE, SPECIAL_IN_ATTRIBUTE, withoutInvalid } from './escape.ts';
import { lookUp, type Scope, TEXT_KEY, XML_NAMESPACE, XSI_NAMESPACE } from './names.ts';
import type { XmlStyle } from './style.ts';

const XSD_NAMESPACE = new Namespace('xsd', 'http://www.w3.org/2001/XMLSchema');
const NO_NAMESPACE = new Namespace('', '');
const MAX_KNOWN_NAMES = 10_000;
const [SLASH, LESS_THAN, GREATER_THAN] = [47, 60, 62];

/** What was written last: a start tag that still lacks its `>`, text, or the end of an element. */
type Last = 'start' | 'text' | 'end' | 'nothing';

interface Tag {
  readonly name: Phrase;
  readonly outerScope: Scope | undefined;
}

/** Good for one output. */
export class XmlWriter {
  private readonly output: Output;
  private readonly style: XmlStyle;
  private readonly open: Tag[] = [];
  private scope: Scope | undefined = { namespace: XML_NAMESPACE, outer: undefined };
  private last: Last = 'nothing';
  private hasRoot = false;

  constructor(output: Output, style: XmlStyle) {
    this.output = output;
    this.style = style;
  }

  *document(value: Value): Steps {
    const doctype = value instanceof Tagged ? value.schema?.get('docType') : undefined;
    for (const line of [this.style.declaration, doctype ? doctypeText(doctype) : undefined]) {
      if (line === undefined) continue;
      this.startLine();
      this.output.text(line);
      this.last = 'end';
    }
    const plain = untag(value);
    const cursor = cursorOf(isArray(plain) ? plain : [plain]);
    for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
      const root = untag(item);
      if (root instanceof DwObject) yield* this.longFields(root);
      else if (root !== null)
        throw new DataError(`XML is written from an object with one key, not from ${kindOf(root)}`);
    }
  }

  /** As `element` for each field, with pauses. */
  private *longFields(object: DwObject): Steps {
    if (StreamedObject.isUnread(object)) return yield* this.streamedFields(object);
    for (let index = 0; index < object.size; index++) {
      const name = object.shape.names[index]!;
      const key = object.keys?.[index];
      const value = object.values[index]!;
      const plain = untag(value);
      if (!isLong(plain)) {
        this.element(name, key, value);
      } else if (plain instanceof DwObject) {
        this.startTag(name, key, value);
        yield* this.longFields(plain);
        this.endTag();
      } else {
        yield* this.repeat(name, key, plain as DwArray);
      }
      if (index % ITEMS_PER_STEP === ITEMS_PER_STEP - 1) yield;
    }
  }

  private *streamedFields(object: StreamedObject): Steps {
    let count = 0;
    for (const run of object.runs()) {
      this.fields(run);
      if (++count % ITEMS_PER_STEP === 0) yield;
    }
  }

  /** An array repeats its key. */
  private *repeat(name: string, key: Key | undefined, array: DwArray): Steps {
    const cursor = cursorOf(array);
    let count = 0;
    for (let item = cursor.next(); item !== undefined; item = cursor.next()) {
      this.element(name, key, item);
      if (++count % ITEMS_PER_STEP === 0) yield;
    }
  }

  private element(name: string, key: Key | undefined, value: Value): void {
    const plain = untag(value);
    if (typeof plain === 'object' && isArray(plain)) {
      finish(this.repeat(name, key, plain));
    } else if (name === TEXT_KEY && this.open.length > 0) {
      this.text(name, value);
    } else if (plain !== null || !this.style.skipsNullElements || this.hasAttributes(key)) {
      this.startTag(name, key, value);
      if (plain instanceof DwObject) this.fields(plain);
      else if (value instanceof Binary) this.binary(name, value);
      else this.text(name, value);
      this.endTag();
    }
  }

  private hasAttributes(key: Key | undefined): boolean {
    const values = key?.attributes?.values ?? [];
    return values.some((value) => untag(value) !== null || !this.style.skipsNullAttributes);
  }

  private binary(name: string, binary: Binary): void {
    const schema = this.prefixFor(XSD_NAMESPACE, NO_NAMESPACE);
    this.attribute(`${this.prefixFor(XSI_NAMESPACE, NO_NAMESPACE)}:type`, `${schema}:base64Binary`);
    this.text(name, binary.bytes().toString('base64'));
  }

  private fields(object: DwObject): void {
    if (StreamedObject.isUnread(object)) {
      finish(this.streamedFields(object));
      return;
    }
    const { shape, keys, values } = object;
    const { names } = shape;
    for (let index = 0; index < names.length; index++)
      this.element(names[index]!, keys?.[index], values[index]!);
  }

  private startTag(name: string, key: Key | undefined, value: Value): void {
    const { output, style, open } = this;
    checkWriteDepth(open.length);
    if (open.length === 0 && this.hasRoot) {
      throw new DataError(
        `XML has one root element, but "${name}" would be a second. Wrap the output in one key`,
      );
    }
    const given = key?.namespace ?? style.defaultNamespace ?? NO_NAMESPACE;
    const namespace = given.uri === style.defaultNamespace?.uri ? style.defaultNamespace : given;
    const tag = {
      name: encodedName(namespace.prefix ? `${namespace.prefix}:${name}` : name),
      outerScope: this.scope,
    };
    this.startLine();
    open.push(tag);
    output.byte(LESS_THAN);
    output.phrase(tag.name);
    this.declare(namespace);
    if (!this.hasRoot) for (const declared of style.rootNamespaces) this.prefixFor(declared, namespace);
    this.hasRoot = true;
    if (key?.attributes) this.attributes(key.attributes, namespace);
    if (style.writesNil && untag(value) === null && key?.attributes?.get('nil') === undefined) {
      this.attribute(`${this.prefixFor(XSI_NAMESPACE, namespace)}:nil`, 'true');
    }
    this.last = 'start';
  }

  private attributes(attributes: DwObject, own: Namespace): void {
    const written: string[] = [];
    attributes.values.forEach((value, index) => {
      if (this.style.skipsNullAttributes && untag(value) === null) return;
      const namespace = attributes.keys?.[index]?.namespace;
      const local = attributes.shape.names[index]!;
      const name = namespace?.uri ? `${this.prefixFor(namespace, own)}:${local}` : local;
      if (attributes.shape.hasDuplicates && written.includes(name)) {
        throw new DataError(`An XML element cannot have the attribute "${name}" twice`);
      }
      written.push(name);
      this.attribute(name, xmlText(value, `The attribute "${name}"`));
      // `xsiType` gives a prefixed name, with the namespace that the prefix stands for.
      const isType = local === 'type' && namespace?.uri === XSI_NAMESPACE.uri;
      if (isType && value instanceof Tagged && value.key?.namespace) this.prefixFor(value.key.namespace, own);
    });
  }

  private attribute(name: string, text: string): void {
    const { output } = this;
    output.byte(32);
    output.phrase(encodedName(name));
    output.text('="');
    if (!output.plainText(text, MAY_NEED_ESCAPE)) {
      output.text(escapeXml(withoutInvalid(text, this.style.onInvalidChar, name), SPECIAL_IN_ATTRIBUTE));
    }
    output.byte(34);
  }

  /** Declares a namespace on the open tag, under another prefix if its own is missing or taken there. */
  private prefixFor({ prefix, uri }: Namespace, own: Namespace): string {
    let candidate = prefix || 'ns0';
    for (let number = 1; this.isTaken(candidate, uri, own); number++) candidate = `ns${number}`;
    this.declare(new Namespace(candidate, uri));
    return candidate;
  }

  private isTaken(prefix: string, uri: string, own: Namespace): boolean {
    const bound = lookUp(this.scope, prefix);
    if (bound === undefined || bound.uri === uri) return false;
    return prefix === own.prefix || bound !== lookUp(this.open.at(-1)!.outerScope, prefix);
  }

  private declare(namespace: Namespace): void {
    const { prefix, uri } = namespace;
    if ((lookUp(this.scope, prefix)?.uri ?? '') === uri) return;
    this.attribute(prefix ? `xmlns:${prefix}` : 'xmlns', uri);
    this.scope = { namespace, outer: this.scope };
  }

  private text(name: string, value: Value): void {
    const { output, style } = this;
    if (untag(value) === null) return;
    if (typeof value === 'number') {
      this.startText();
      writeNumber(output, value);
      return;
    }
    const text = typeof value === 'string' ? value : xmlText(value, 'The text of an XML element');
    const isCdata = typeof value !== 'string' && schemaText(value, 'cdata') === 'true';
    if (text === '' && !isCdata) return;
    this.startText();
    if (!isCdata && output.plainText(text, MAY_NEED_ESCAPE)) return;
    const valid = withoutInvalid(text, style.onInvalidChar, name);
    if (isCdata) output.text(`<![CDATA[${valid.replaceAll(']]>', ']]]]><![CDATA[>')}]]>`);
    else output.text(escapeXml(valid, style.specialInText));
  }

  private startText(): void {
    if (this.last === 'start') this.output.byte(GREATER_THAN);
    this.last = 'text';
  }

  private endTag(): void {
    const { output, last } = this;
    const tag = this.open.pop()!;
    this.scope = tag.outerScope;
    if (last === 'start' && this.style.closesInline) {
      output.byte(SLASH);
    } else {
      if (last === 'start') output.byte(GREATER_THAN);
      else this.startLine();
      output.byte(LESS_THAN);
      output.byte(SLASH);
      output.phrase(tag.name);
    }
    output.byte(GREATER_THAN);
    this.last = 'end';
  }

  /** Indentation beside text would become part of it. */
  private startLine(): void {
    const { last } = this;
    if (last === 'start') this.output.byte(GREATER_THAN);
    if (this.style.indent && (last === 'start' || last === 'end')) this.output.newLine(this.open.length);
  }
}

const knownNames = new Map<string, Phrase>();

function encodedName(name: string): Phrase {
  let phrase = knownNames.get(name);
  if (phrase === undefined) {
    if (knownNames.size === MAX_KNOWN_NAMES) knownNames.clear();
    phrase = new Phrase(checkName(name));
    knownNames.set(name, phrase);
  }
  return phrase;
}

/** As on Mule, XML has dates and times in ISO form, whatever `format` they were read with. */
function xmlText(value: Value, place: string): string {
  const plain = untag(value);
  return scalarText(isMoment(plain) ? plain : value, place);
}
