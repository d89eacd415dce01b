// Finds values by the names before them. It parses nothing, since what fails is often malformed, or cut short.
import { MASK, SECRET } from './secret-names.ts';

type Span = readonly [start: number, end: number];

interface Rule {
  /** What stands before a secret. */
  readonly lead: RegExp;
  /** Where the secret lies, given that the lead ends at `start`. */
  secretAt(text: string, start: number, lead: RegExpExecArray): Span | undefined;
}

const QUOTE = String.raw`\\{0,7}["']`;
const LABEL = String.raw`\b(?:name|key)${QUOTE}?\s*[:=]\s*${QUOTE}?[^\s"'<>]{0,80}${SECRET}\]?${QUOTE}?`;

/** JSON, DataWeave, XML attributes, query strings and Java's maps. */
const ASSIGNMENT = rule(
  String.raw`(?<listed>[{,] {0,9}[\w.-]{0,80})?${SECRET}(?<quoted>${QUOTE})?(?:\]|%5D)?\s*(?<sign>[:=])\s*`,
  assignedValue,
);
/** As in `<property name="password" value="…"/>`. */
const LABELLED_VALUE = rule(
  String.raw`${LABEL}(?<listed>[\s,]+)${QUOTE}?value${QUOTE}?\s*(?<sign>[:=])\s*`,
  assignedValue,
);
const ELEMENT = rule(String.raw`<(?<tag>[\w:.-]{0,80}${SECRET})(?:\s[^<>]{0,999})?(?<!/)>`, elementContent);
const LABELLED_ELEMENT = rule(
  String.raw`<(?<tag>[\w:.-]{1,80})\s[^<>]{0,200}?${LABEL}(?![\w.-])[^<>]{0,200}(?<!/)>`,
  elementContent,
);
const FORM_PART = rule(
  String.raw`; ?name="?[^\s"]{0,80}${SECRET}\]?"?(?:;.{0,999})?\r?\n(?:.{1,999}\r?\n){0,9}\r?\n`,
  (text, start) => [start, indexOrEnd(text, /\r?\n--/g, start)],
);
/** YAML, properties and headers. In text of no known format, a name with spaces is more likely a sentence. */
const LINE = lineRule(String.raw`[\w.-]{0,200}`, '[ \\t]*[:=][ \\t]*');
const LINES_BY_FORMAT: ReadonlyMap<string | undefined, Rule> = new Map([
  ['yaml', lineRule('[^\\n:]{0,200}', '[ \\t]*:[ \\t]*')],
  ['properties', lineRule(String.raw`(?:[^\s:=\\]|\\.){0,200}`, '[ \\t]*[:= \\t][ \\t]*', true)],
]);

const QUOTED_CONTENT: Readonly<Record<string, RegExp>> = {
  '"': /[^"\\]*(?:\\.[^"\\]*)*/sy,
  "'": /[^'\\]*(?:(?:\\.|'')[^'\\]*)*/sy,
};
/** What stands in the place of a secret: a placeholder, an expression, nothing, `-D name=VALUE`, or the mask. */
const NO_SECRET = /["']?(?:\$\{|#\[)|null\b|VALUE\b|\*{4}(?![^\s,;&}"'\\])/y;

/** `format` is the id of the text's format, if that is known. */
export function maskNamedValues(text: string, format?: string): string {
  const line = LINES_BY_FORMAT.get(format) ?? LINE;
  return [FORM_PART, line, ELEMENT, LABELLED_ELEMENT, LABELLED_VALUE, ASSIGNMENT].reduce(applyRule, text);
}

function applyRule(text: string, { lead, secretAt }: Rule): string {
  let masked = '';
  let done = 0;
  lead.lastIndex = 0;
  for (let found = lead.exec(text); found; found = lead.exec(text)) {
    const [start = 0, end = 0] = secretAt(text, lead.lastIndex, found) ?? [];
    if (end <= start) continue;
    masked += text.slice(done, start) + MASK;
    done = end;
    lead.lastIndex = end;
  }
  return masked + text.slice(done);
}

function rule(lead: string, secretAt: Rule['secretAt']): Rule {
  return { lead: new RegExp(lead, 'gim'), secretAt };
}

function lineRule(name: string, sign: string, quotesAreText = false): Rule {
  return rule(
    String.raw`^\uFEFF?(?<indent>[ \t-]{0,200})["']?${name}${SECRET}["']?${sign}`,
    (text, start, lead) => {
      if (!quotesAreText && (/["'{[]/.test(text.charAt(start)) || matchAt(NO_SECRET, text, start)))
        return undefined;
      return [start, endOfBlock(text, start, lead.groups!.indent!.length)];
    },
  );
}

/** A value goes on after a backslash, and over the lines and list items that are nested under its name. */
function endOfBlock(text: string, start: number, indent: number): number {
  let end = start + matchAt(/.*/y, text, start).length;
  for (;;) {
    const line = matchAt(/(?:[ \t]*\r?\n)+.*/y, text, end);
    const depth = /[ \t]*(?:- )?(?=\S)/.exec(line.slice(line.lastIndexOf('\n') + 1))?.[0].length ?? 0;
    if (line === '' || (depth <= indent && text[end - 1] !== '\\')) return end;
    end += line.length;
  }
}

function assignedValue(text: string, start: number, lead: RegExpExecArray): Span | undefined {
  if (matchAt(NO_SECRET, text, start)) return undefined;
  const opening = matchAt(/\\*["']/y, text, start);
  if (opening) return quotedValue(text, start + opening.length, opening);
  if (/[{[]/.test(text.charAt(start))) return [start, endOfBrackets(text, start)];

  const { listed, quoted, sign } = lead.groups!;
  if (listed || quoted) return [start, indexOrEnd(text, /[,}\r\n]/g, start)];
  // After a bare word, a colon is that of a sentence.
  return sign === '=' ? [start, indexOrEnd(text, /[\s&;"']/g, start)] : undefined;
}

/** A document inside a JSON string has its quotes escaped. */
function quotedValue(text: string, start: number, opening: string): Span {
  const content = QUOTED_CONTENT[opening];
  if (content) return [start, start + matchAt(content, text, start).length];
  return [
    start,
    indexOrEnd(text, new RegExp(String.raw`(?<!\\)${opening.replaceAll('\\', '\\\\')}`, 'g'), start),
  ];
}

function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const character = text[index]!;
    if (character === '\\') index++;
    else if (character === '"') index = quotedValue(text, index + 1, character)[1];
    else if ('{['.includes(character)) depth++;
    else if ('}]'.includes(character) && --depth === 0) return index + 1;
  }
  return text.length;
}

function elementContent(text: string, start: number, lead: RegExpExecArray): Span | undefined {
  // A message may name an element in passing.
  if (matchAt(/ [a-z]+ [^<]{0,999}$/y, text, start)) return undefined;
  const end = text.indexOf(`</${lead.groups!.tag}`, start);
  return [start, end < 0 ? text.length : end];
}

function matchAt(sticky: RegExp, text: string, start: number): string {
  sticky.lastIndex = start;
  return sticky.exec(text)?.[0] ?? '';
}

function indexOrEnd(text: string, global: RegExp, start: number): number {
  global.lastIndex = start;
  return global.exec(text)?.index ?? text.length;
}
