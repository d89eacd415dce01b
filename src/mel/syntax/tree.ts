import type { DwNumber } from '../../values/decimal.ts';

/** `at` is an offset in the source. */
type Node<Kind extends string, Parts> = { readonly kind: Kind; readonly at: number } & Readonly<Parts>;

export type Literal = Node<'literal', { value: string | DwNumber | boolean | null }>;
export type Name = Node<'name', { name: string; nullSafe: boolean }>;
/** `nullSafe` is set from a `.?` to the end of its chain. */
export type Member = Node<'member', { target: Expr; name: string; nullSafe: boolean }>;
export type Index = Node<'index', { target: Expr; index: Expr; nullSafe: boolean }>;
export type MethodCall = Node<'method', { target: Expr; name: string; args: Expr[]; nullSafe: boolean }>;
export type Call = Node<'call', { name: string; args: Expr[] }>;
export type Binary = Node<'binary', { operator: string; left: Expr; right: Expr }>;
/** `x++` is an assignment of `x + 1` that `yieldsOld`. */
export type Assignment = Node<'assign', { target: Name | Member | Index; value: Expr; yieldsOld: boolean }>;
/** `(item.name in users if item.active)` */
export type Projection = Node<'projection', { select: Expr; source: Expr; filter: Expr | undefined }>;

export type Expr =
  | Literal
  | Name
  | Member
  | Index
  | MethodCall
  | Call
  | Binary
  | Assignment
  | Projection
  | Node<'empty', object>
  | Node<'new', { type: string; args: Expr[] }>
  | Node<'newArray', { type: string; length: Expr }>
  | Node<'list', { items: Expr[] }>
  | Node<'map', { entries: [key: Expr, value: Expr][] }>
  | Node<'unary', { operator: string; operand: Expr }>
  | Node<'conditional', { test: Expr; whenTrue: Expr; whenFalse: Expr }>
  | Node<'instanceOf', { operand: Expr; type: string }>
  | Node<'cast', { operand: Expr; type: string }>
  | Node<'isDefined', { name: string }>;

export type Definition = Node<'def', { name: string; parameters: string[]; body: Statement[] }>;
export type Each = Node<'each', { name: string; source: Expr; body: Statement[] }>;
export type Loop = Node<
  'loop',
  { test: Expr | undefined; step: Expr[]; body: Statement[]; testsFirst: boolean }
>;

export type Statement =
  | Definition
  | Loop
  | Node<'expression', { expression: Expr }>
  | Node<'declare', { name: string; type: string | undefined; value: Expr | undefined }>
  | Node<'if', { test: Expr; whenTrue: Statement[]; whenFalse: Statement[] }>
  | Each
  | Node<'return', { value: Expr | undefined }>
  | Node<'import', { type: string }>;

/** `a.b.c` as its names, or `undefined` for any other expression. */
export function dottedName(expression: Expr): string[] | undefined {
  if (expression.kind === 'name') return [expression.name];
  if (expression.kind !== 'member') return undefined;
  const head = dottedName(expression.target);
  return head && [...head, expression.name];
}
