import { appliedIfFunction, asFunction, conformed, type Signature, withDefaults } from '../runtime/calls.ts';
import { withFields } from '../runtime/lambda.ts';
import { BASIC_TYPES } from '../runtime/types.ts';
import type { Expression, ExpressionOf } from '../syntax/tree.ts';
import { arrow, awaited, type Code, js, lines, quote, returning } from './code.ts';
import { emit } from './expression.ts';
import { findValue } from './names.ts';
import type { FunctionBinding, Scope, ValueBinding } from './scope.ts';
import { resolveType, withTypeArguments } from './types.ts';

const DOLLAR_NAMES = ['$', '$$', '$$$'];

/** Notes which fields a lambda selects from its first argument, so that a reader can pass over the others. */
class FieldUse {
  private readonly names = new Set<string>();
  isWhole = false;

  /** For the first parameter. */
  binding(read: () => Code): ValueBinding {
    return {
      kind: 'value',
      read: () => {
        this.isWhole = true;
        return read();
      },
      readFor: (name) => {
        this.names.add(name);
        return read();
      },
    };
  }

  attachTo({ program }: Scope, lambda: Code): Code {
    return this.isWhole || this.names.size === 0
      ? lambda
      : program.call(withFields, lambda, program.constant(this.names));
  }
}

export function signatureOf(outer: Scope, { parameters, typeParameters }: ExpressionOf<'lambda'>): Signature {
  const scope = withTypeArguments(outer, typeParameters, []);
  return {
    types: parameters.map(({ type }) => type && resolveType(scope, type)),
    optional: parameters.map(({ fallback }) => fallback !== undefined),
  };
}

export function emitLambda(
  outer: Scope,
  node: ExpressionOf<'lambda'>,
  self?: FunctionBinding,
): { code: Code; waits: boolean } {
  const { program } = outer;
  const scope = withTypeArguments(outer, node.typeParameters, []).repeatedChild();
  const { types } = signatureOf(outer, node);
  const defaultsName = program.name();
  const names: Code[] = [];
  const defaults: Code[] = [];
  const prologue: Code[] = [];
  const use = new FieldUse();
  for (const [index, parameter] of node.parameters.entries()) {
    const name = program.name();
    const fallback = parameter.fallback && emit(scope, parameter.fallback);
    const computed = js`${defaultsName}[${index}](${names})`;
    const settled = fallback?.awaits ? awaited(computed) : computed;
    const missing = fallback ? settled : js`null`;
    defaults.push(fallback ? returning(names, fallback) : js`undefined`);
    prologue.push(js`if (${name} === undefined) ${name} = ${missing};`);
    const type = types[index];
    if (type && type !== BASIC_TYPES.Any) {
      const checked = program.call(conformed, name, program.constant(type), quote(parameter.name));
      prologue.push(js`else ${name} = ${checked};`);
      use.isWhole ||= index === 0;
    }
    names.push(name);
    if (index === 0)
      scope.values.set(
        parameter.name,
        use.binding(() => name),
      );
    else scope.bind(parameter.name, name);
  }
  const statements = js`${lines(prologue)} return ${emit(scope, node.body, self)};`;
  const lambda = use.attachTo(scope, arrow(names, statements));
  const waits = statements.awaits;
  if (!node.parameters.some(({ fallback }) => fallback)) return { code: lambda, waits };
  const made = returning([defaultsName], program.call(withDefaults, lambda, defaultsName));
  return { code: js`${made}([${defaults}])`, waits };
}

/**
 * An argument in the place of a function, as a lambda of `$`, `$$` and `$$$`.
 * If the place only `may` take a function, an argument that uses none of them is left as it is.
 */
export function emitFunctionArgument(
  outer: Scope,
  node: Expression,
  place: 'must' | 'may',
  parameterCount: number = DOLLAR_NAMES.length,
): Code {
  if (node.kind === 'lambda') {
    const takesDollars = node.parameters.length === 0 && !findValue(outer, '$');
    return takesDollars ? emitDollarLambda(outer, node.body, parameterCount, returning) : emit(outer, node);
  }
  const { program } = outer;
  return emitDollarLambda(outer, node, parameterCount, (parameters, code) => {
    if (parameters.length > 0) return returning(parameters, code);
    if (place === 'may') return code;
    if (node.kind === 'name') return program.call(asFunction, code);
    if (node.kind === 'literal' || node.kind === 'object' || node.kind === 'array')
      return returning([], code);
    const rest = js`...${program.name()}`;
    return returning([rest], program.call(appliedIfFunction, code, rest));
  });
}

/** `wrap` gets as many parameters as the body needs. */
function emitDollarLambda(
  outer: Scope,
  body: Expression,
  parameterCount: number,
  wrap: (parameters: Code[], body: Code) => Code,
): Code {
  const { program } = outer;
  const scope = outer.repeatedChild();
  const names = DOLLAR_NAMES.map(() => program.name());
  const use = new FieldUse();
  let used = 0;
  DOLLAR_NAMES.forEach((dollars, index) => {
    if (index >= parameterCount && findValue(outer, dollars)) return;
    const read = (): Code => {
      used = Math.max(used, index + 1);
      return js`(${names[index]!} ?? null)`;
    };
    scope.values.set(dollars, index === 0 ? use.binding(read) : { kind: 'value', read });
  });
  const code = emit(scope, body);
  return use.attachTo(scope, wrap(names.slice(0, used), code));
}
