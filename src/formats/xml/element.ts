import type { Key } from '../../values/key.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import { Tagged } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import { type Scope, TEXT_KEY } from './names.ts';
import { PageList, type PageStore } from './pages.ts';

export type NullValueOn = 'blank' | 'empty' | 'none';

const CDATA_SCHEMA = objectOf({ cdata: true });

/** An element that is being read. One is kept for each depth, and used again. */
export class OpenElement {
  name = '';
  /** Present if the element has a namespace or attributes. */
  key: Key | undefined = undefined;
  scope: Scope | undefined = undefined;
  isNil = false;
  /** Where in the input the children that are now held began. */
  pageStart = 0;
  private text = '';
  private hasCdata = false;
  private count = 0;
  private names: string[] = [];
  private values: Value[] = [];
  private keys: (Key | undefined)[] = [];
  private hasKeys = false;
  private lastKeys: readonly (Key | undefined)[] = [];
  private lastShape: Shape | undefined = undefined;
  private pages: PageList | undefined = undefined;

  addText(text: string): void {
    if (!this.hasCdata || !isWhiteSpace(text)) this.text += text;
  }

  /** The indentation around a CDATA section is not part of the value. */
  addCdata(text: string): void {
    this.text = !this.hasCdata && isWhiteSpace(this.text) ? text : this.text + text;
    this.hasCdata = true;
  }

  addChild(name: string, key: Key | undefined, value: Value): void {
    if (this.text !== '') this.keepText();
    this.add(name, key, value);
  }

  /** Puts the children so far aside. */
  turnPage(store: PageStore): void {
    this.pages ??= new PageList();
    if (this.count > 0) this.pages.add(this.takeFields(), store);
  }

  close(nullValueOn: NullValueOn, store: PageStore | undefined): Value {
    if (this.count === 0 && this.pages === undefined) {
      if (!this.hasCdata && this.text !== '' && this.text.charCodeAt(0) > 32) return this.takeText();
      const isEmpty = this.text === '';
      const isBlank = isEmpty || (!this.hasCdata && isWhiteSpace(this.text));
      const text = this.takeText();
      const isNull = this.isNil || nullValueOn === 'blank' ? isBlank : nullValueOn === 'empty' && isEmpty;
      return isNull && (typeof text === 'string' || this.isNil) ? null : text;
    }
    this.keepText();
    if (this.pages === undefined) return this.takeFields();
    this.turnPage(store!);
    const paged = this.pages.build();
    this.pages = undefined;
    return paged;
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
    const { count, names } = this;
    if (!this.lastShape || !areKnown(names, count, this.lastShape.names)) {
      this.lastShape = Shape.of(names.slice(0, count));
    }
    if (this.hasKeys && !areKnown(this.keys, count, this.lastKeys)) this.lastKeys = this.keys.slice(0, count);
    const keys = this.hasKeys ? this.lastKeys : undefined;
    this.count = 0;
    this.hasKeys = false;
    return new DwObject(this.lastShape, this.values.slice(0, count), keys);
  }
}

/** Whether the first `count` items are just the known ones, which like elements can then share. */
export function areKnown<T>(items: readonly T[], count: number, known: readonly T[]): boolean {
  if (known.length !== count) return false;
  for (let index = 0; index < count; index++) if (items[index] !== known[index]) return false;
  return true;
}

function isWhiteSpace(text: string): boolean {
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 32) return false;
  return true;
}
