import { splitTemplate, type TemplatePart } from '../../../dataweave/template.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { type Expression, runForText } from '../../../engine/expression.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import type { ValueType } from '../../../engine/spec/types.ts';
import { topOf } from '../../../polling/clock-marks.ts';
import type { DwObject } from '../../../values/object.ts';
import { QueryText } from '../query-text.ts';

export type Query = (event: MuleEvent, parameters?: DwObject) => Promise<string>;

/** SOQL or SOSL. Each `#[…]` in it is put in as a value, unless it is the whole query. */
export const queryText: ValueType<Query> = {
  label: 'query',
  parse(source, context) {
    const parts = splitTemplate(source.trim());
    warnOfClauses(parts, context);
    const keepEscapes = escapesItsValues(context);
    const pieces = parts.map(({ kind, text }): string | Expression =>
      kind === 'text' ? text : context.template(`#[${text}]`),
    );
    return async (event, parameters) => {
      const query = new QueryText(keepEscapes);
      for (const [index, piece] of pieces.entries()) {
        if (typeof piece === 'string') query.write(piece, parameters);
        else if (pieces.length === 1) query.write(`${await runForText(piece, event)}`, parameters);
        else query.insert(await piece.evaluate(event), `#[${parts[index]!.text}]`);
      }
      return query.toString();
    };
  },
};

function warnOfClauses(parts: readonly TemplatePart[], { warn }: BuildContext): void {
  const query = new QueryText();
  const pieces = parts.flatMap(({ kind, text }) =>
    kind === 'text' ? text.split(/(?<!\w)(:[A-Za-z_]\w*)/) : `#[${text}]`,
  );
  for (const piece of pieces) {
    const isFilledIn = /^(#\[|:[A-Za-z_]\w*$)/.test(piece);
    if (isFilledIn && query.place === 'clause') {
      const remedy = 'Make sure that it holds no text from outside, or pass such text as a value in quotes.';
      warn('query-from-text', `${piece} becomes part of the query as it is. ${remedy}`);
    }
    query.write(isFilledIn ? 'x' : piece);
  }
}

/** Mule escapes nothing, so a careful app does, with something like `replace "'" with "\\'"`. */
function escapesItsValues({ site }: BuildContext): boolean {
  return topOf(site)
    .written()
    .flatMap(({ attributes, text }) => [text, ...Object.values(attributes)])
    .some((written) => /replace.*["']\\{2,}'["']/i.test(written));
}
