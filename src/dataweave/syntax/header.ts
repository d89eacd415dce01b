// Declarations: in a script's header, a module or a `do` block.
import { parseExpression } from './expression.ts';
import { parseString, seesString } from './literals.ts';
import { parseSignature, parseUntil } from './primary.ts';
import type { Scanner } from './scanner.ts';
import { constantText, type Declaration, type Expression, fullName, type Name } from './tree.ts';
import { parseType, parseTypeParameters } from './types.ts';

const KEYWORD = /(?:private\s+)?(?:var|fun|type|ns|import|annotation)(?=\s+[\w*+-]|\s*\/\*|\*)/y;
const LEGACY_KEYWORD = /%(?:var|function|type|namespace)\b/y;

/** Annotations inform tools and the type checker; none changes a result. */
export function skipAnnotations(scanner: Scanner): void {
  while (scanner.read(/@(?=[A-Za-z])/y)) {
    scanner.name();
    if (!scanner.isAdjacent || !scanner.take('(')) continue;
    scanner.list(')', () => {
      scanner.read(/\w+\s*=(?!=)/y);
      return parseExpression(scanner);
    });
  }
}

/** Adds the declaration that stands here, and says whether there was one. */
export function takeDeclaration(scanner: Scanner, declarations: Declaration[]): boolean {
  skipAnnotations(scanner);
  const { at } = scanner;
  const keyword = scanner.read(scanner.version === 1 ? LEGACY_KEYWORD : KEYWORD)?.replace(/^private\s+/, '');
  if (keyword === 'annotation') {
    scanner.word();
    parseSignature(scanner);
  } else if (keyword !== undefined) {
    declarations.push(parseDeclaration(scanner, keyword, at));
  }
  return keyword !== undefined;
}

function parseDeclaration(scanner: Scanner, keyword: string, at: number): Declaration {
  switch (keyword) {
    case 'import':
      return parseImport(scanner, at);
    case 'var':
    case '%var':
      return parseVariable(scanner, at);
    case 'fun':
    case '%function':
      return parseFunction(scanner, at);
    case 'type':
    case '%type': {
      const name = (scanner.version === 1 ? ':' : '') + scanner.word();
      const typeParameters = parseTypeParameters(scanner);
      scanner.expect('=');
      return { kind: 'type', at, name, typeParameters, type: parseType(scanner) };
    }
    default: {
      const name = scanner.read(/[A-Za-z_][\w-]*/y) ?? scanner.expected('a prefix');
      const uri = seesString(scanner) ? constantText(parseString(scanner)) : scanner.read(/\S+/y);
      return { kind: 'ns', at, name, uri: uri ?? scanner.expected('a URI') };
    }
  }
}

function parseVariable(scanner: Scanner, at: number): Declaration {
  const name = scanner.word();
  if (scanner.take(':')) parseType(scanner);
  scanner.expect('=');
  return { kind: 'var', at, name, value: parseExpression(scanner) };
}

function parseFunction(scanner: Scanner, at: number): Declaration {
  const name = scanner.read(/\+\+|--/y) ?? scanner.word();
  const typeParameters = parseTypeParameters(scanner);
  const parameters = parseSignature(scanner);
  if (!scanner.take('=') && scanner.version === 2) scanner.expected('`=`');
  const body = parseExpression(scanner);
  return { kind: 'fun', at, name, lambda: { kind: 'lambda', at, typeParameters, parameters, body } };
}

function parseImport(scanner: Scanner, at: number): Declaration {
  const parseAliased = (): { name: Name; alias: string } => {
    const name = scanner.name();
    return { name, alias: scanner.take('as') ? scanner.word() : name.name };
  };
  const members = scanner.take('*') ? '*' : [parseAliased()];
  if (members !== '*') {
    while (scanner.take(',')) members.push(parseAliased());
    const [{ name, alias }] = members as [{ name: Name; alias: string }];
    if (members.length === 1 && !scanner.sees('from'))
      return { kind: 'import', at, module: fullName(name), alias };
  }
  scanner.expect('from');
  const module = scanner.name('a module');
  return { kind: 'import', at, module: fullName(module), alias: module.name, members };
}

export function parseDoBlock(scanner: Scanner, at: number): Expression {
  scanner.expect('{');
  const declarations: Declaration[] = [];
  while (scanner.enclosed(() => takeDeclaration(scanner, declarations)));
  if (!scanner.take('---') && declarations.length > 0) scanner.expected('`---`');
  return { kind: 'block', at, declarations, body: parseUntil(scanner, '}') };
}
