import { type Code, js, lines } from '../../dataweave/compiler/code.ts';
import { StepCounter } from '../../dataweave/runtime/runaway.ts';
import { walk } from '../runtime/access.ts';
import { simpleName } from '../runtime/java-object.ts';
import type { Definition, Each, Loop, Statement } from '../syntax/tree.ts';
import { emitConverted, emitExpression, emitTest } from './expressions.ts';
import { type DefinedFunction, Scope, type Unit } from './unit.ts';
import { emitEditable } from './writes.ts';

/** Each statement leaves its value in `result`, so that a script yields that of its last. */
export function emitStatements(statements: readonly Statement[], scope: Scope): Code {
  for (const statement of statements) {
    if (statement.kind === 'def') scope.functions.set(statement.name, signatureOf(statement, scope.unit));
  }
  return lines(statements.map((statement) => emitStatement(statement, scope)));
}

/** The head of a loop that puts each item of the source in a variable. */
export function emitWalk(item: Code, source: Code, scope: Scope): Code {
  const cursor = scope.temporary();
  return js`for (${cursor} = ${scope.call(walk, source)}; (${item} = ${cursor}.next()) !== undefined; )`;
}

export function emitInlineFunction(body: Code, { unit }: Scope): Code {
  return unit.waits ? js`(yield* (function* () { ${body} })())` : js`(() => { ${body} })()`;
}

/** One of the app's global functions, which is compiled into each expression that calls it. */
export function globalFunction(name: string, unit: Unit): DefinedFunction | undefined {
  const global = unit.host.settings.functions.get(name);
  if (global && !unit.globalFunctions.has(name)) {
    const signature = signatureOf(global.definition, unit);
    unit.globalFunctions.set(name, signature);
    unit.declarations.push(emitFunction(global.definition, signature.name, new Scope(unit, global.source)));
  }
  return unit.globalFunctions.get(name);
}

function signatureOf({ parameters }: Definition, unit: Unit): DefinedFunction {
  return { name: unit.newName(), parameterCount: parameters.length };
}

function emitFunction({ parameters, body }: Definition, name: Code, scope: Scope): Code {
  const names = parameters.map((parameter) => {
    const local = scope.unit.newName();
    scope.variables.set(parameter, local);
    return local;
  });
  const statements = emitStatements(body, scope);
  const keyword = scope.unit.waits ? js`function*` : js`function`;
  return js`${keyword} ${name}(${names}) { ${scope.locals()} ${statements} return result; }`;
}

function emitStatement(statement: Statement, scope: Scope): Code {
  switch (statement.kind) {
    case 'expression':
      return js`result = ${emitExpression(statement.expression, scope)};`;
    case 'declare': {
      const { name, type = 'var', value } = statement;
      const initial = value ? emitConverted(value, type, scope) : js`null`;
      return js`result = ${scope.declare(name)} = ${initial};`;
    }
    case 'return':
      return js`return ${statement.value ? emitExpression(statement.value, scope) : js`null`};`;
    case 'if': {
      const test = emitTest(statement.test, scope);
      const whenTrue = emitStatements(statement.whenTrue, scope.block());
      const whenFalse = emitStatements(statement.whenFalse, scope.block());
      return js`result = null; if (${test}) { ${whenTrue} } else { ${whenFalse} }`;
    }
    case 'each':
      return emitEach(statement, scope);
    case 'loop':
      return emitLoop(statement, scope);
    case 'def':
      return emitFunction(
        statement,
        scope.functions.get(statement.name)!.name,
        new Scope(scope.unit, scope.source, scope),
      );
    case 'import':
      if (statement.type.endsWith('.*')) scope.unit.packages.push(statement.type.slice(0, -2));
      else scope.unit.imports.set(simpleName(statement.type), statement.type);
      return js``;
  }
}

function emitEach({ name, source, body }: Each, scope: Scope): Code {
  const inner = scope.block();
  const item = inner.declare(name);
  const editsBefore = scope.unit.edits;
  const statements = emitStatements(body, inner);
  if (scope.unit.edits === editsBefore) {
    return js`${emitWalk(item, emitExpression(source, scope), scope)} { ${statements} } result = null;`;
  }
  // The items of a lazy list would be read afresh, without the edits. And the edits may add to the list.
  const head = emitWalk(item, emitEditable(source, scope), scope);
  return emitCounted(statements, scope, (block) => js`${head} ${block}`);
}

function emitLoop({ test, step, body, testsFirst }: Loop, scope: Scope): Code {
  const goesOn = test ? emitTest(test, scope) : js`true`;
  const statements = emitStatements(body, scope.block());
  const steps = step.map((expression) => emitExpression(expression, scope));
  return emitCounted(statements, scope, (block) =>
    testsFirst ? js`for (; ${goesOn}; ${steps}) ${block}` : js`do ${block} while (${goesOn});`,
  );
}

/** A loop that is refused if it has no end. */
function emitCounted(statements: Code, scope: Scope, loop: (block: Code) => Code): Code {
  const counter = scope.temporary();
  const start = js`${counter} = new ${scope.unit.constant(StepCounter)}('loop');`;
  return js`${start} ${loop(js`{ ${counter}.step(); ${statements} }`)} result = null;`;
}
