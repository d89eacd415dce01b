import { Decimal, isNumber, numberToText } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { type Cursor, cursorOf, isArray } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import { Tagged, untag } from '../../values/tagged.ts';
import type { DwArray, Value } from '../../values/value.ts';
import { writeNumber } from '../io/number-output.ts';
import { asciiTable, type Output } from '../io/output.ts';
import { checkWriteDepth, ITEMS_PER_STEP } from '../limits.ts';
import { attributesAsFields, isLong, mergeDuplicates, type NullSkipping } from '../reshape.ts';
import { scalarText } from '../scalar-text.ts';
import { LeadCache, type Leads } from './leads.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './scanner.ts';

export interface JsonStyle {
  readonly indent: boolean;
  /** No space after a colon. DataWeave keeps one even without indentation. */
  readonly tight?: boolean;
  readonly skipNull: NullSkipping;
  readonly duplicateKeyAsArray: boolean;
  readonly writeAttributes: boolean;
}

const NEEDS_ESCAPE = asciiTable((character) => character < ' ' || character === '"' || character === '\\');
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

const INDENTED_LEADS = new LeadCache(true, ': ');
const FLAT_LEADS = new LeadCache(false, ': ');
const TIGHT_LEADS = new LeadCache(false, ':');

/** Good for one output. `depth` counts the containers around a value. */
export class JsonWriter {
  private readonly output: Output;
  private readonly style: JsonStyle;
  private readonly leads: LeadCache;
  /** Whether the container that is being written has nothing in it yet. */
  private isEmpty = true;

  constructor(output: Output, style: JsonStyle) {
    this.output = output;
    this.style = style;
    const unindented = style.tight ? TIGHT_LEADS : FLAT_LEADS;
    this.leads = style.indent ? INDENTED_LEADS : unindented;
  }

  /** As `value`, with pauses inside long arrays and objects. */
  *steps(value: Value, depth: number): Steps {
    if (!isLong(value)) return this.value(value, depth);
    const plain = untag(value);
    if (plain instanceof DwObject) {
      const object = this.prepare(plain);
      const leads = this.leads.get(object.shape, depth);
      this.open(OPEN_OBJECT, depth);
      for (let index = 0; index < object.size; index++) {
        if (this.startField(object, index, leads, depth)) yield* this.steps(object.values[index]!, depth + 1);
        if (index % ITEMS_PER_STEP === ITEMS_PER_STEP - 1) yield;
      }
      this.close(CLOSE_OBJECT, depth);
    } else {
      const cursor = cursorOf(plain as DwArray);
      this.open(OPEN_ARRAY, depth);
      while (this.someItems(cursor, depth)) yield;
      this.close(CLOSE_ARRAY, depth);
    }
  }

  value(value: Value, depth: number): void {
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') writeNumber(this.output, value);
    else if (value instanceof DwObject) this.object(this.prepare(value), depth);
    else this.other(value, depth);
  }

  private other(value: Value, depth: number): void {
    if (value === null || typeof value === 'boolean' || value instanceof Decimal)
      this.output.text(`${value}`);
    else if (isArray(value)) this.array(value, depth);
    else if (value instanceof Tagged) this.tagged(value, depth);
    else this.string(scalarText(value, 'A JSON value'));
  }

  private tagged(tagged: Tagged, depth: number): void {
    const { value } = tagged;
    const isUnformatted = tagged.schema === undefined || value === null || typeof value === 'boolean';
    if (isUnformatted || value instanceof DwObject || isArray(value)) {
      this.value(value, depth);
      return;
    }
    const text = scalarText(tagged, 'A JSON value');
    if (isNumber(value)) this.output.text(JSON_NUMBER.test(text) ? text : numberToText(value));
    else this.string(text);
  }

  private string(text: string): void {
    if (!this.output.plainText(text, NEEDS_ESCAPE, QUOTE)) this.output.text(JSON.stringify(text));
  }

  private prepare(object: DwObject): DwObject {
    const { writeAttributes, duplicateKeyAsArray } = this.style;
    const expanded = writeAttributes ? attributesAsFields(object) : object;
    return duplicateKeyAsArray ? mergeDuplicates(expanded, (values) => values) : expanded;
  }

  private object(object: DwObject, depth: number): void {
    const leads = this.leads.get(object.shape, depth);
    const { values } = object;
    this.open(OPEN_OBJECT, depth);
    for (let index = 0; index < values.length; index++) {
      if (this.startField(object, index, leads, depth)) this.value(values[index]!, depth + 1);
    }
    this.close(CLOSE_OBJECT, depth);
  }

  /** Writes the key, unless the field is to be left out. */
  private startField(object: DwObject, index: number, leads: Leads | undefined, depth: number): boolean {
    if (this.style.skipNull.inObjects && untag(object.values[index]!) === null) return false;
    if (leads !== undefined) {
      this.output.phrase((this.isEmpty ? leads.first : leads.following)[index]!);
      this.isEmpty = false;
    } else {
      this.key(object.shape.names[index]!, depth);
    }
    return true;
  }

  /** Starts a field of the object that is open. */
  key(name: string, depth: number): void {
    this.separate(depth);
    this.string(name);
    this.output.text(this.style.tight ? ':' : ': ');
  }

  /** Adds to the array that is open. */
  item(item: Value, depth: number): void {
    if (this.style.skipNull.inArrays && untag(item) === null) return;
    this.separate(depth);
    this.value(item, depth + 1);
  }

  private array(array: DwArray, depth: number): void {
    const cursor = cursorOf(array);
    this.open(OPEN_ARRAY, depth);
    while (this.someItems(cursor, depth));
    this.close(CLOSE_ARRAY, depth);
  }

  /** Says whether there may be more. */
  private someItems(cursor: Cursor, depth: number): boolean {
    for (let count = 0; count < ITEMS_PER_STEP; count++) {
      const item = cursor.next();
      if (item === undefined) return false;
      this.item(item, depth);
    }
    return true;
  }

  open(bracket: number, depth: number): void {
    checkWriteDepth(depth);
    this.output.byte(bracket);
    this.isEmpty = true;
  }

  private separate(depth: number): void {
    if (!this.isEmpty) this.output.byte(COMMA);
    this.isEmpty = false;
    if (this.style.indent) this.output.newLine(depth + 1);
  }

  /** Mule leaves an indented blank line in an empty container. */
  close(bracket: number, depth: number): void {
    if (this.style.indent) {
      if (this.isEmpty) this.output.newLine(depth + 1);
      this.output.newLine(depth);
    }
    this.output.byte(bracket);
    this.isEmpty = false;
  }
}
