import { Binary } from '../../values/binary.ts';
import { isNumber } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { isArray } from '../../values/sequence.ts';
import type { Steps } from '../../values/steps.ts';
import { untag } from '../../values/tagged.ts';
import type { DwArray, Value } from '../../values/value.ts';
import type { Output } from '../io/output.ts';
import { checkWriteDepth, ITEMS_PER_STEP } from '../limits.ts';
import { eachItem, type NullSkipping } from '../reshape.ts';
import { scalarText, unicodeEscape } from '../scalar-text.ts';

/** Text that is not itself when written bare: it has YAML's punctuation, or spells another type. */
const NOT_BARE = [
  /^$|^[\s?:,[\]{}#&*!|>'"%@`-]|^\.\.\.|[\s:]$|:\s|\s#|[\p{C}\u2028\u2029]/u,
  /^(~|<<|=|null|true|false|yes|no|on|off|[+-]?\.(inf|nan))$/i,
  /^\+?(?=\.?\d)[\d_:]*(\.[\d_]*)?(e[+-]?\d+)?$|^0[xob][\da-f_]+$/i,
];

/** Good for one output. */
export class YamlWriter {
  private readonly output: Output;
  private readonly skipNull: NullSkipping;
  private lineCount = 0;

  constructor(output: Output, skipNull: NullSkipping) {
    this.output = output;
    this.skipNull = skipNull;
  }

  /** `lead` is the key or dash that the value follows; the top value has none. */
  *value(lead: string, value: Value, depth: number): Steps {
    const plain = untag(value);
    const before = lead === '' ? '' : `${lead} `;
    if (!(plain instanceof DwObject || isArray(plain))) return this.line(before + scalar(value), depth);
    checkWriteDepth(lead === '' ? 0 : depth + 1);
    let isEmpty = true;
    for (const [innerLead, item] of this.entries(plain)) {
      if (isEmpty && lead !== '') this.line(lead, depth);
      isEmpty = false;
      yield* this.value(innerLead, item, lead === '' ? depth : depth + 1);
      if (this.lineCount % ITEMS_PER_STEP === 0) yield;
    }
    if (isEmpty) this.line(before + (plain instanceof DwObject ? '{}' : '[]'), depth);
  }

  private *entries(container: DwObject | DwArray): Generator<[lead: string, value: Value]> {
    if (container instanceof DwObject) {
      for (const [name, value] of container.entries()) {
        if (untag(value) !== null || !this.skipNull.inObjects) yield [`${quotedIfNeeded(name)}:`, value];
      }
    } else {
      for (const item of eachItem(container))
        if (untag(item) !== null || !this.skipNull.inArrays) yield ['-', item];
    }
  }

  private line(text: string, depth: number): void {
    this.output.text(`${'  '.repeat(depth)}${text}\n`);
    this.lineCount++;
  }
}

function scalar(value: Value): string {
  const plain = untag(value);
  if (plain instanceof Binary) return `!!binary "${plain.bytes().toString('base64')}"`;
  const isText = plain !== null && typeof plain !== 'boolean' && !isNumber(plain);
  return isText ? quotedIfNeeded(scalarText(value, 'A YAML value')) : scalarText(plain, 'A YAML value');
}

function quotedIfNeeded(text: string): string {
  if (!NOT_BARE.some((pattern) => pattern.test(text))) return text;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, unicodeEscape);
}
