import { Namespace } from '../../values/key.ts';
import { overloaded, type Signature } from '../runtime/calls.ts';
import { looped, loopedWaiting } from '../runtime/recursion.ts';
import type { Declaration, DeclarationOf, Expression } from '../syntax/tree.ts';
import { awaited, type Code, js, lines, quote, returning } from './code.ts';
import { emit } from './expression.ts';
import { emitLambda, signatureOf } from './lambda.ts';
import { requireModule } from './modules.ts';
import { findValue, unknownName } from './names.ts';
import type { Binding, FunctionBinding, Scope } from './scope.ts';
import { emitSettled } from './settle.ts';
import { declareType } from './types.ts';

/** Statements that declare the names and return the body. Every declaration is compiled, used or not. */
export function emitBlock(
  outer: Scope,
  declarations: readonly Declaration[],
  body: Expression,
  tail?: FunctionBinding,
): Code {
  const scope = outer.child();
  const statements: Code[] = [];
  declareAll(scope, declarations, statements);
  for (const binding of [...scope.values.values(), ...scope.types.values()]) {
    if (binding.kind === 'type') binding.type([]).resolved();
  }
  for (const declaration of declarations) {
    const binding = 'name' in declaration ? scope.values.get(declaration.name) : undefined;
    if (binding && 'read' in binding) binding.read();
  }
  const result = emit(scope, body, tail);
  return js`${lines(statements)}\nreturn ${result};`;
}

/** A declaration adds its JavaScript to `statements` when it is first used. */
export function declareAll(scope: Scope, declarations: readonly Declaration[], statements: Code[]): void {
  const functions = new Map<string, DeclarationOf<'fun'>[]>();
  const variablePositions = new Map<string, number>();
  for (const [index, declaration] of declarations.entries()) {
    if (declaration.kind === 'var') {
      const isLater = (name: string): boolean => (variablePositions.get(name) ?? -1) >= index;
      variablePositions.set(declaration.name, index);
      scope.values.set(declaration.name, variable(scope, declaration, isLater, statements));
    } else if (declaration.kind === 'fun') {
      functions.set(declaration.name, [...(functions.get(declaration.name) ?? []), declaration]);
    } else if (declaration.kind === 'ns') {
      const binding: Binding = { kind: 'constant', value: new Namespace(declaration.name, declaration.uri) };
      scope.prefixes.set(declaration.name, binding);
      if (!scope.values.has(declaration.name)) scope.values.set(declaration.name, binding);
    } else if (declaration.kind === 'type') {
      scope.types.set(declaration.name, declareType(scope, declaration));
    }
  }
  for (const [name, overloads] of functions)
    scope.values.set(name, namedFunction(scope, overloads, statements));
  for (const declaration of declarations) if (declaration.kind === 'import') addImport(scope, declaration);
}

function addImport(scope: Scope, { module: path, alias, members, at }: DeclarationOf<'import'>): void {
  const module = requireModule(scope, path, at);
  if (!scope.modules.has(alias) || members === undefined) scope.modules.set(alias, module);
  if (members === '*') scope.opened.push(module);
  if (members === '*' || members === undefined) return;
  const imported = new Map<string, Binding>();
  for (const { name, alias } of members) {
    // Every module has dw::Core's names too, as in `import floor from dw::core::Numbers`.
    const member = module.member(name.name) ?? requireModule(scope, 'dw::Core', at).member(name.name);
    imported.set(alias, member ?? unknownName(scope, { ...name, module: path }, module.names()));
  }
  scope.opened.push({ member: (name) => imported.get(name), names: () => imported.keys() });
}

/** Compiles on first use. While that is under way, a recursive use must assume that the result waits. */
function compiledOnce(scope: Scope, compile: () => boolean): () => boolean {
  const { program } = scope;
  let waits: boolean | undefined;
  let hasEffects = false;
  return () => {
    if (hasEffects) program.effectCount++;
    if (waits === undefined) {
      const before = program.effectCount;
      waits = program.isWaiting;
      waits = compile();
      hasEffects = program.effectCount > before;
    }
    return waits;
  };
}

function variable(
  scope: Scope,
  { value }: DeclarationOf<'var'>,
  isLater: (name: string) => boolean,
  statements: Code[],
): Binding {
  const { program } = scope;
  const getter = program.name();
  const waits = compiledOnce(scope, () => {
    const slot = program.name();
    const own = value.kind === 'lambda' ? scope : initialiserScope(scope, isLater);
    const code = emitSettled(program, () => emit(own, value));
    const get = returning([], js`${slot} !== undefined ? ${slot} : (${slot} = ${code})`);
    statements.push(js`let ${slot}; const ${getter} = ${get};`);
    return code.awaits;
  });
  const read = (): Code => (waits() ? awaited(js`${getter}()`) : js`${getter}()`);
  if (value.kind !== 'lambda') return { kind: 'value', read };
  return { kind: 'value', read, signatures: () => [signatureOf(scope, value)] };
}

/** In `var payload = payload.items`, a name not yet declared is the outer one. */
function initialiserScope(scope: Scope, isLater: (name: string) => boolean): Scope {
  const view = scope.child();
  const member = (name: string): Binding | undefined =>
    isLater(name) ? findValue(scope.parent!, name) : undefined;
  view.opened.push({ member, names: () => [] });
  return view;
}

function namedFunction(
  scope: Scope,
  overloads: readonly DeclarationOf<'fun'>[],
  statements: Code[],
): Binding {
  const { program } = scope;
  const name = program.name();
  let signatures: Signature[] | undefined;
  const waits = compiledOnce(scope, () => {
    const bodies = overloads.map(({ lambda }) => emitLambda(scope, lambda, binding));
    const isAsync = bodies.some((body) => body.waits);
    const codes = bodies.map(({ code }) => code);
    let code = codes[0]!;
    if (codes.length > 1) {
      code = program.call(
        overloaded,
        quote(overloads[0]!.name),
        program.constant(binding.signatures()),
        js`[${codes}]`,
      );
    }
    if (isAsync) code = program.call(loopedWaiting, code);
    else if (binding.callsItselfLast) code = program.call(looped, code);
    statements.push(js`const ${name} = ${code};`);
    return isAsync;
  });
  const binding: FunctionBinding = {
    kind: 'function',
    waits,
    callsItselfLast: false,
    read() {
      waits();
      return name;
    },
    signatures() {
      signatures ??= overloads.map(({ lambda }) => signatureOf(scope, lambda));
      return signatures;
    },
  };
  return binding;
}
