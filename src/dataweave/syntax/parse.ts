import { parseMember } from './collections.ts';
import { parseExpression, parseUnary } from './expression.ts';
import { takeDeclaration } from './header.ts';
import { Scanner, SyntaxFault } from './scanner.ts';
import type { Source } from './source.ts';
import {
  type Declaration,
  type Document,
  type Expression,
  type FormatDirective,
  literal,
  type Member,
  type Version,
} from './tree.ts';
import { parseType } from './types.ts';

const FORMAT = /[\w*][\w.+*]*(?:-[\w.+]+)*(?:\/[\w*][\w.+*]*(?:-[\w.+]+)*)?/y;
const OPTION_NAME = /(?:\w+|"\w+"|'\w+')(?=\s*=(?!=))/y;
const DIRECTIVE = /(?:input|output)(?=\s+[\w*]|\s*:\s*\w+\s+\w+\/|\s*\/[*/])/y;
const LEGACY_DIRECTIVE = /%(?:input|output)\b/y;

/** A script, mapping or module. `version` holds unless the source has a `%dw` line. */
export function parseDocument(source: Source, version: Version): Document {
  try {
    return parseWhole(new Scanner(source.text, version));
  } catch (fault) {
    if (fault instanceof SyntaxFault) throw source.error(fault.code, fault.reason, fault.at);
    throw fault;
  }
}

function parseWhole(scanner: Scanner): Document {
  const declarations: Declaration[] = [];
  const inputs = new Map<string, FormatDirective | undefined>();
  let output: FormatDirective | undefined;
  const isWrapped = scanner.take('#[');
  const start = scanner.at;
  if (scanner.peek(/%(?!dw)/y)) scanner.version = 1;
  for (;;) {
    if (takeVersion(scanner) || takeDeclaration(scanner, declarations)) continue;
    const { at } = scanner;
    const directive = scanner.read(scanner.version === 1 ? LEGACY_DIRECTIVE : DIRECTIVE);
    if (directive === undefined) break;
    if (directive.endsWith('input')) {
      const name = scanner.peek(/\w+\//y) ? 'payload' : scanner.word('the name of an input');
      inputs.set(name, parseInputFormat(scanner));
    } else {
      if (scanner.take(':')) parseType(scanner);
      const earlier = output;
      output = parseFormat(scanner);
      if (earlier && earlier.type !== output.type) scanner.fail('A script may have only one output type', at);
    }
  }
  const hasHeader = scanner.at > start && (output || inputs.size + declarations.length > 0 || scanner.isDone);
  const hasBody = scanner.take('---') || !hasHeader;
  if (!hasBody && !scanner.isDone) scanner.expected('a declaration or `---`');
  const body = hasBody ? parseBody(scanner) : undefined;
  if (isWrapped) scanner.expect(']');
  if (!scanner.isDone) scanner.expected('an operator or the end of the script');
  return { version: scanner.version, output, inputs, declarations, body };
}

function takeVersion(scanner: Scanner): boolean {
  if (!scanner.take('%dw')) return false;
  const version = scanner.read(/[12](?:\.\d+)*/y) ?? scanner.expected('a version such as 2.0 or 1.0');
  scanner.version = version.startsWith('1') ? 1 : 2;
  return true;
}

function parseInputFormat(scanner: Scanner): FormatDirective | undefined {
  if (scanner.take(':')) parseType(scanner);
  return scanner.isOnNewLine || !scanner.peek(FORMAT) ? undefined : parseFormat(scanner);
}

function parseFormat(scanner: Scanner): FormatDirective {
  const { at } = scanner;
  let type = scanner.read(FORMAT) ?? scanner.expected('a MIME type such as application/json');
  type += scanner.read(/(?:;[ \t]*[\w-]+=(?:"[^"\n]*"|[\w.-]+))*/y);
  const formatId = scanner.take('with') ? scanner.word('a format such as json') : undefined;
  const members: Member[] = [];
  for (scanner.take(','); scanner.peek(OPTION_NAME); scanner.take(',')) {
    const name = literal(scanner.at, scanner.read(OPTION_NAME)!.replace(/["']/g, ''));
    scanner.expect('=');
    members.push({ key: { name }, value: parseUnary(scanner) });
  }
  return { at, type, formatId, options: { kind: 'object', at, members } };
}

function parseBody(scanner: Scanner): Expression {
  let body = parseExpression(scanner);
  if (body.kind === 'object' && body.bare && scanner.version === 1) {
    const members = [...body.members];
    while (scanner.take(',') && !scanner.isDone) members.push(...parseMember(scanner));
    body = { ...body, members };
  }
  return body;
}
