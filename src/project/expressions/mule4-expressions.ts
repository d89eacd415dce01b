import { ScriptError, type ScriptPosition } from '../../dataweave/script-error.ts';
import { splitTemplate } from '../../dataweave/template.ts';
import { compileForFlow } from '../../dataweave/worker/offload.ts';
import { APP_NAMES, AppBindings } from '../../engine/bindings/app-bindings.ts';
import { scriptHost } from '../../engine/bindings/host-functions.ts';
import { EVENT_NAMES, type MuleEvent } from '../../engine/event.ts';
import { type Expression, unquotedText } from '../../engine/expression.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { ProjectFiles } from '../../engine/spec/context.ts';
import { all, andThen, type MaybePromise } from '../../values/maybe-promise.ts';
import { cached } from '../../values/patterns/cache.ts';
import type { Data } from '../../values/value.ts';
import { withPropertyScripts } from './property-scripts.ts';

/** An app's expression language. */
export interface ExpressionCompiler {
  template(text: string, show?: (data: Data) => string): Expression;
  script(text: string, resource?: string): Expression;
}

const NAMES = [...EVENT_NAMES, ...APP_NAMES];
const MAY_USE_APP_NAME = new RegExp(`\\b(${APP_NAMES.join('|')})\\b`);

/** Mule 4: every expression is DataWeave. */
export function dataWeaveExpressions(runtime: Runtime, project: ProjectFiles): ExpressionCompiler {
  const host = scriptHost(runtime, project);
  // Apps repeat their expressions, and a script keeps nothing between runs.
  const compile = cached((source) => compileAnew(withPropertyScripts(source, project)));

  function compileAnew(source: string): Expression {
    const script = compileForFlow(source, { names: NAMES, host });
    if (!MAY_USE_APP_NAME.test(source)) return script;
    return {
      run: (event) => script.run(new AppBindings(event, project)),
      evaluate: (event) => script.evaluate(new AppBindings(event, project)),
    };
  }

  return {
    template: (text, show = unquotedText) => compileTemplate(text, compile, show),
    script: (text, resource) => inResource(resource, () => compile(text)),
  };
}

/** One `#[…]` alone gives its value. Mixed with text, it gives text. */
export function compileTemplate(
  text: string,
  compile: (source: string) => Expression,
  show: (data: Data) => string,
): Expression {
  const parts = splitTemplate(text);
  const compilePart = (part: (typeof parts)[number]): Expression =>
    relocating(
      () => compile(part.text),
      (position) => (position.module ? position : positionInTemplate(position, text, part.offset)),
    );

  if (parts.every(({ kind }) => kind === 'text')) return literal(parts.map((part) => part.text).join(''));
  const significant = parts.filter((part) => part.kind === 'expression' || part.text.trim() !== '');
  if (significant.length === 1) return compilePart(significant[0]!);

  const pieces = parts.map((part) => (part.kind === 'text' ? literal(part.text) : compilePart(part)));
  const joined = (results: readonly Data[]): string =>
    results.reduce<string>((start, data) => start + show(data), '');
  const join = (event: MuleEvent): MaybePromise<string> =>
    andThen(all(pieces.map((piece) => piece.run(event))), joined);
  return { run: join, evaluate: join };
}

/** Makes a compile error point into the script's own file. */
export function inResource(resource: string | undefined, compile: () => Expression): Expression {
  if (resource === undefined) return compile();
  return relocating(compile, (position) => ({ ...position, module: position.module ?? resource }));
}

function literal(text: string): Expression {
  return { literal: text, run: () => text, evaluate: () => text };
}

function relocating(
  compile: () => Expression,
  move: (position: ScriptPosition) => ScriptPosition,
): Expression {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof ScriptError && error.position)) throw error;
    throw new ScriptError(error.code, error.reason, move(error.position));
  }
}

function positionInTemplate(inner: ScriptPosition, text: string, offset: number): ScriptPosition {
  const linesBefore = text.slice(0, offset).split('\n');
  const line = linesBefore.length + inner.line - 1;
  const column = inner.line === 1 ? linesBefore.at(-1)!.length + inner.column : inner.column;
  return { line, column, lineText: text.split('\n')[line - 1] ?? '' };
}
