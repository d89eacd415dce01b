export interface TemplatePart {
  readonly kind: 'text' | 'expression';
  /** An expression's text is what stands between `#[` and `]`. */
  readonly text: string;
  /** Where that text starts in the whole. */
  readonly offset: number;
}

const OPENING = /\\?#\[/g;
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const COMMENT = String.raw`(?<!\S)//[^\n]*\n|/\*.*?\*/`;
const REGEX = String.raw`(?<=(?:[(,]|\b(?:replace|match|matches|scan|splitBy|find|contains))\s{0,9})/(?:[^/\\\n]|\\.)+/`;
const CAREFUL_PIECES = new RegExp(`${STRING}|${COMMENT}|${REGEX}|[[\\]]`, 'gs');
const BRACKETS = /[[\]]/g;

/** The literal and `#[…]` parts of an attribute. `\#[`, and a `#[` that is never closed, are literal. */
export function splitTemplate(text: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let pending = '';
  let pendingOffset = 0;
  let done = 0;
  const flush = (): void => {
    if (pending !== '') parts.push({ kind: 'text', text: pending, offset: pendingOffset });
    pending = '';
  };
  for (const { 0: opening, index } of text.matchAll(OPENING)) {
    if (index < done) continue;
    pending += text.slice(done, index);
    done = index;
    const offset = index + opening.length;
    if (opening.startsWith('\\')) {
      done++;
      continue;
    }
    const end = closingBracket(text, offset, CAREFUL_PIECES) ?? closingBracket(text, offset, BRACKETS);
    if (end === undefined) break;
    flush();
    parts.push({ kind: 'expression', text: text.slice(offset, end), offset });
    done = end + 1;
    pendingOffset = done;
  }
  pending += text.slice(done);
  flush();
  return parts;
}

function closingBracket(text: string, start: number, pieces: RegExp): number | undefined {
  let depth = 0;
  pieces.lastIndex = start;
  for (let piece = pieces.exec(text); piece; piece = pieces.exec(text)) {
    if (piece[0] === '[') depth++;
    else if (piece[0] === ']' && depth-- === 0) return piece.index;
  }
  return undefined;
}
