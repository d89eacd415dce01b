// The parts of operations that both Mule versions have.
import { splitTemplate } from '../../../dataweave/template.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic, Expression } from '../../../engine/expression.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import { dynamic, mapped, text, type ValueType } from '../../../engine/spec/types.ts';
import { readData, toText } from '../../../formats/index.ts';
import { kindOf } from '../../../formats/scalar-text.ts';
import { topOf } from '../../../polling/clock-marks.ts';
import { DwObject, EMPTY_OBJECT } from '../../../values/object.ts';
import { untag } from '../../../values/tagged.ts';
import type { Data } from '../../../values/value.ts';
import { apiName } from '../api/schema.ts';
import { invalidInput } from '../errors.ts';
import { QueryText } from '../query-text.ts';

/** Of an object or a field. */
export const fixedName: ValueType<string> = mapped(
  { ...text, label: 'API name', standIn: 'Account' },
  apiName,
);
export const name: ValueType<Dynamic<string>> = dynamic(fixedName);

export type Query = (event: MuleEvent, parameters?: DwObject) => Promise<string>;

/** SOQL or SOSL. Each `#[…]` in it is put in as a value, unless it is the whole query. */
export const queryText: ValueType<Query> = {
  label: 'query',
  parse(source, context) {
    const parts = splitTemplate(source.trim());
    warnOfHazards(parts, context);
    const pieces = parts.map(({ kind, text }): string | Expression =>
      kind === 'text' ? text : context.template(`#[${text}]`),
    );
    return async (event, parameters) => {
      const query = new QueryText();
      for (const [index, piece] of pieces.entries()) {
        if (typeof piece === 'string') query.write(piece, parameters);
        else if (pieces.length === 1) query.write(toText(await piece.run(event)), parameters);
        else query.insert(await piece.evaluate(event), `#[${parts[index]!.text}]`);
      }
      return query.toString();
    };
  },
};

function warnOfHazards(parts: ReturnType<typeof splitTemplate>, { site, warn }: BuildContext): void {
  const query = new QueryText();
  const pieces = parts.flatMap(({ kind, text }) =>
    kind === 'text' ? text.split(/(:[A-Za-z_]\w*)/) : `#[${text}]`,
  );
  const isFilledIn = (piece: string): boolean => /^(#\[|:[A-Za-z_]\w*$)/.test(piece);
  for (const piece of pieces) {
    if (isFilledIn(piece) && query.place === 'clause') {
      const remedy = 'Make sure that it holds no text from outside, or pass such text as a value in quotes.';
      warn('query-from-text', `${piece} becomes part of the query as it is. ${remedy}`);
    }
    query.write(isFilledIn(piece) ? 'x' : piece);
  }
  const escapesQuotes = topOf(site)
    .written()
    .some(({ attributes, text }) =>
      /replace\b.*\\\\'/i.test(`${text}\n${Object.values(attributes).join('\n')}`),
    );
  if (escapesQuotes && pieces.some(isFilledIn)) {
    const remedy =
      'Hinny escapes each value in a query, so remove that, or its backslashes will be searched for.';
    warn('escaped-twice', `This flow escapes quotes itself. ${remedy}`);
  }
}

export function mapIn(data: Data, what: string): DwObject {
  const value = untag(readData(data)) ?? EMPTY_OBJECT;
  if (value instanceof DwObject) return value;
  throw invalidInput(`The ${what} must be an Object, not ${kindOf(value)}`);
}
