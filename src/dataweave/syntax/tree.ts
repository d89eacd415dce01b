// The one tree that DataWeave 2.x and 1.0 both parse to. `at` is an offset into the source.
import type { Value } from '../../values/value.ts';

export type Version = 1 | 2;

export interface Name {
  readonly kind: 'name';
  readonly at: number;
  readonly name: string;
  /** What stands before the last `::`. */
  readonly module?: string | undefined;
}

/** The module behind DataWeave 1.0's operators. No script can spell or shadow it. */
export const LEGACY_MODULE = '%dw 1.0';

export interface QualifiedName {
  readonly name: Expression;
  readonly prefix?: Name | undefined;
}

export interface KeyNode extends QualifiedName {
  readonly attributes?: readonly Member[] | undefined;
}

/** A field, or with no key an expression whose fields are spread into the object. */
export interface Member {
  readonly key?: KeyNode;
  readonly value: Expression;
  readonly condition?: Expression | undefined;
}

export interface Parameter {
  readonly name: string;
  readonly type?: TypeNode | undefined;
  readonly fallback?: Expression | undefined;
}

export type NamedSelector = 'field' | 'fields' | 'pairs' | 'attribute' | 'attributes' | 'metadata';

export type Selector =
  | { readonly kind: NamedSelector; readonly key: QualifiedName | undefined; readonly deep?: boolean }
  | { readonly kind: 'index'; readonly index: Expression }
  | { readonly kind: 'filter'; readonly condition: Expression }
  | { readonly kind: 'namespace' | 'descendants' };

export type Pattern =
  | { readonly kind: 'any' | 'emptyArray' | 'emptyObject' }
  | { readonly kind: 'equal' | 'regex'; readonly value: Expression }
  | { readonly kind: 'type'; readonly type: TypeNode }
  /** The names of the head and tail, or of the key, value and rest. */
  | { readonly kind: 'array' | 'object'; readonly names: readonly string[] };

export interface MatchCase {
  readonly pattern: Pattern;
  readonly name?: string | undefined;
  readonly guard?: Expression | undefined;
  readonly body: Expression;
}

export interface UpdateCase {
  /** Of the value and its index. */
  readonly names: readonly string[];
  readonly path: readonly Selector[];
  readonly upsert: boolean;
  readonly guard: Expression | undefined;
  readonly body: Expression;
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '<<' | '>>';
export type ComparisonOperator = '==' | '!=' | '~=' | '<' | '<=' | '>' | '>=';
export type BinaryOperator = ArithmeticOperator | ComparisonOperator | 'and' | 'or' | 'default' | '<~';

interface Expressions {
  literal: { value: Value };
  text: { parts: readonly Expression[] };
  array: { items: readonly Expression[]; rest?: Expression | undefined };
  /** `bare` marks a single pair written with no braces. */
  object: { members: readonly Member[]; bare?: boolean };
  /** `(value) if condition`, which only an array or an object can hold. */
  guarded: { value: Expression; condition: Expression };
  lambda: { typeParameters: readonly string[]; parameters: readonly Parameter[]; body: Expression };
  call: { callee: Expression; args: readonly Expression[] };
  binary: { operator: BinaryOperator; left: Expression; right: Expression };
  not: { value: Expression };
  negate: { value: Expression };
  if: { condition: Expression; whenTrue: Expression; whenFalse: Expression };
  as: { value: Expression; type: TypeNode };
  is: { value: Expression; type: TypeNode };
  type: { type: TypeNode };
  /** `check` is the `?` that asks whether the key is present, or the `!` that insists on it. */
  select: { target: Expression; selector: Selector; check?: '?' | '!' | undefined };
  block: { declarations: readonly Declaration[]; body: Expression };
  match: { value: Expression; cases: readonly MatchCase[] };
  update: { value: Expression; cases: readonly UpdateCase[] };
  unimplemented: object;
}

type Nodes<Kinds> = {
  [Kind in keyof Kinds]: { readonly kind: Kind; readonly at: number } & Readonly<Kinds[Kind]>;
}[keyof Kinds];

export type Expression = Name | Nodes<Expressions>;
export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export interface FieldTypeNode {
  /** `undefined` stands for any key. */
  readonly name: string | undefined;
  readonly prefix: Name | undefined;
  readonly attributes: readonly FieldTypeNode[];
  readonly required: boolean;
  readonly repeated: boolean;
  readonly type: TypeNode;
}

interface Types {
  named: { name: Name; args: readonly TypeNode[] };
  literal: { value: Value };
  object: { fields: readonly FieldTypeNode[]; closed: boolean };
  union: { members: readonly TypeNode[] };
  intersection: { members: readonly TypeNode[] };
  function: { parameters: readonly { type: TypeNode; optional: boolean }[]; result: TypeNode };
  field: { of: TypeNode; name: string; prefix: Name | undefined };
  schema: { of: TypeNode; schema: Expression };
}

export type TypeNode = Nodes<Types>;

interface Declarations {
  var: { name: string; value: Expression };
  fun: { name: string; lambda: ExpressionOf<'lambda'> };
  type: { name: string; typeParameters: readonly string[]; type: TypeNode };
  ns: { name: string; uri: string };
  /** With no `members`, the module itself is imported, under `alias`. */
  import: { module: string; alias: string; members?: '*' | readonly { name: Name; alias: string }[] };
}

export type Declaration = Nodes<Declarations>;
export type DeclarationOf<Kind extends Declaration['kind']> = Extract<Declaration, { kind: Kind }>;

/** What follows `output`, or the name in an `input` directive. */
export interface FormatDirective {
  readonly at: number;
  /** A MIME type, or a format's id such as `json`. */
  readonly type: string;
  /** As in `with json`. */
  readonly formatId: string | undefined;
  readonly options: ExpressionOf<'object'>;
}

export interface Document {
  readonly version: Version;
  readonly output: FormatDirective | undefined;
  readonly inputs: ReadonlyMap<string, FormatDirective | undefined>;
  readonly declarations: readonly Declaration[];
  /** A module has none. */
  readonly body: Expression | undefined;
}

export function literal(at: number, value: Value): Expression {
  return { kind: 'literal', at, value };
}

/** The text of a string literal with no interpolation. */
export function constantText(node: Expression | undefined): string | undefined {
  return node?.kind === 'literal' && typeof node.value === 'string' ? node.value : undefined;
}

export function fullName({ module, name }: Name): string {
  return module === undefined || module === LEGACY_MODULE ? name : `${module}::${name}`;
}
