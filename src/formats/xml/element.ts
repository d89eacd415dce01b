import type { Key } from '../../values/key.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { Tagged } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { areKnown } from '../shared-lists.ts';
import { TEXT_KEY, XSI_NAMESPACE } from './names.ts';
import { PageList, type PageStore } from './pages.ts';
import type { Name } from './vocabulary.ts';

export type NullValueOn = 'blank' | 'empty' | 'none';

const CDATA_SCHEMA = objectOf({ cdata: true });

/** An element that is being read. One is kept for each depth, and used again. */
export class OpenElement {
  name: Name;
  /** Present if the element has a namespace or attributes. */
  key: Key | undefined = undefined;
  /** How many namespace declarations are in force inside it. */
  declarationCount = 0;
  /** Where in the input the children that are now held began. */
  pageStart = 0;
  private text = '';
  private hasCdata = false;
  private count = 0;
  private readonly names: string[] = [];
  private readonly values: Value[] = [];
  private readonly keys: (Key | undefined)[] = [];
  private hasKeys = false;
  private pages: PageList | undefined = undefined;

  constructor(name: Name) {
    this.name = name;
  }

  addText(text: string): void {
    if (this.hasCdata && isWhiteSpace(text)) return;
    this.text = this.text.length === 0 ? text : this.text + text;
  }

  /** The indentation around a CDATA section is not part of the value. */
  addCdata(text: string): void {
    this.text = !this.hasCdata && isWhiteSpace(this.text) ? text : this.text + text;
    this.hasCdata = true;
  }

  addChild(name: string, key: Key | undefined, value: Value): void {
    if (this.text.length > 0 || this.hasCdata) this.keepText();
    this.add(name, key, value);
  }

  /** Puts the children so far aside. */
  turnPage(store: PageStore): void {
    this.pages ??= new PageList();
    if (this.count > 0) this.pages.add(this.takeFields(), store);
  }

  close(nullValueOn: NullValueOn, store: PageStore | undefined): Value {
    if (this.count === 0 && this.pages === undefined) return this.takeContent(nullValueOn);
    this.keepText();
    if (this.pages === undefined) return this.takeFields();
    this.turnPage(store!);
    const paged = this.pages.build();
    this.pages = undefined;
    return paged;
  }

  /** Of an element with no children. */
  private takeContent(nullValueOn: NullValueOn): Value {
    const { text, hasCdata } = this;
    const value = this.takeText();
    if (hasCdata ? text.length > 0 : !isWhiteSpace(text)) return value;
    if (isNil(this.key?.attributes)) return null;
    const isNull = nullValueOn === 'blank' || (nullValueOn === 'empty' && text === '');
    return isNull && !hasCdata ? null : value;
  }

  private add(name: string, key: Key | undefined, value: Value): void {
    if (key !== undefined) this.hasKeys = true;
    this.keys[this.count] = key;
    this.names[this.count] = name;
    this.values[this.count++] = value;
  }

  private keepText(): void {
    if (this.hasCdata || !isWhiteSpace(this.text)) this.add(TEXT_KEY, undefined, this.takeText());
    this.text = '';
  }

  private takeText(): Value {
    const text = this.hasCdata ? new Tagged(this.text, CDATA_SCHEMA) : this.text;
    this.text = '';
    this.hasCdata = false;
    return text;
  }

  private takeFields(): DwObject {
    const { count, name, names, keys, hasKeys } = this;
    if (!areKnown(names, count, name.childNames)) {
      name.childNames = names.slice(0, count);
      name.childShape = Shape.of(name.childNames);
    }
    if (hasKeys && !areKnown(keys, count, name.childKeys)) name.childKeys = keys.slice(0, count);
    this.count = 0;
    this.hasKeys = false;
    return new DwObject(name.childShape!, this.values.slice(0, count), hasKeys ? name.childKeys : undefined);
  }
}

function isNil(attributes: DwObject | undefined): boolean {
  const index = attributes?.keys?.findIndex(
    (key) => key?.name === 'nil' && key.namespace?.uri === XSI_NAMESPACE.uri,
  );
  const value = index === undefined ? undefined : attributes!.values[index];
  return value === 'true' || value === '1';
}

function isWhiteSpace(text: string): boolean {
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 32) return false;
  return true;
}
