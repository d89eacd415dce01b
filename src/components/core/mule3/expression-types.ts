import { javaExceptionOf } from '../../../engine/bindings/java-exception.ts';
import { melExpression, melHost } from '../../../engine/bindings/mel-bindings.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic, Expression } from '../../../engine/expression.ts';
import { getProperty, type Scope } from '../../../engine/message-properties.ts';
import type { TextContext } from '../../../engine/spec/context.ts';
import { ConfigError, type Field } from '../../../engine/spec/element.ts';
import { optional, refused } from '../../../engine/spec/fields.ts';
import { bareExpression, mapped, text, type ValueType } from '../../../engine/spec/types.ts';
import { toText } from '../../../formats/index.ts';
import { compileMel } from '../../../mel/compile.ts';
import { NO_JVM } from '../../../mel/emit/names.ts';
import { scopedName } from '../../../mel/evaluators.ts';
import { wildcardMatches } from '../../../mel/library/wildcard.ts';
import { instanceTest } from '../../../mel/runtime/classes.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import { javaRegex } from '../../../values/patterns/java-regex.ts';
import type { Data } from '../../../values/value.ts';

/** MEL statements, which may be wrapped in `#[…]`. */
export const melScript: ValueType<Expression> = {
  label: 'MEL script',
  parse(source, context) {
    if (source.trimStart().startsWith('#[')) return context.template(source);
    return melExpression(compileMel(source, melHost(context)));
  },
};

export const EVALUATOR_FIELDS = {
  evaluator: optional(text),
  'custom-evaluator': refused(NO_JVM),
};

/** An `expression` attribute, in MEL or in the older language that the `evaluator` attribute names. */
export function withEvaluator<T>(
  parse: (source: string, evaluator: string | undefined, context: TextContext) => T,
): Field<T | undefined> {
  return {
    description: optional(bareExpression).description,
    read(reader, key) {
      const evaluator = reader.attribute('evaluator')?.text;
      const raw =
        reader.attribute(key) ?? (evaluator ? { ...reader.attribute('evaluator')!, text: '' } : undefined);
      return raw && reader.parse(raw, (source, context) => parse(source, evaluator, context));
    },
  };
}

export function expressionIn(
  source: string,
  evaluator: string | undefined,
  context: TextContext,
): Expression {
  const isComplete = !evaluator || (evaluator !== 'string' && source.startsWith('#['));
  return isComplete ? bareExpression.parse(source, context) : context.template(`#[${evaluator}:${source}]`);
}

export function present<T>(value: T | undefined): T {
  if (value !== undefined) return value;
  throw new ConfigError('It needs an "expression"', { code: 'missing-value' });
}

/** What a filter makes of a result: only null and false turn a message away. */
export type Verdict = Dynamic<boolean | null>;

export function verdictIn(source: string, evaluator: string | undefined, context: TextContext): Verdict {
  const [, name = evaluator, argument = source] = /^\s*#\[([a-z-]+):(.*)\]\s*$/s.exec(source) ?? [];
  if (name === 'regex') return matchingRegex(argument);
  if (name === 'wildcard') return matchingWildcards(argument, true);
  if (name === 'payload-type') return payloadType.parse(argument, context);
  if (name === 'exception-type') return causedBy(argument);
  if (name === 'variable' && argument.includes('=')) return propertyTest('invocation', argument, true);
  if (name === 'header' && argument.includes('=')) return propertyTest(...scopedName(argument), true);
  const compiled = expressionIn(source, evaluator, context);
  return (event) => andThen(compiled.run(event), verdictOf);
}

function verdictOf(data: Data): boolean | null {
  if (data === null || typeof data === 'boolean') return data;
  return typeof data !== 'string' || data.toLowerCase() !== 'false';
}

export function matchingRegex(pattern: string): (event: Pick<MuleEvent, 'payload'>) => boolean {
  const { search } = javaRegex(pattern);
  return ({ payload }) => payload !== null && toText(payload).search(search) >= 0;
}

export function matchesAny(patterns: string, candidate: string, caseSensitive: boolean): boolean {
  return patterns.split(',').some((pattern) => wildcardMatches(pattern.trim(), candidate, caseSensitive));
}

export function matchingWildcards(patterns: string, caseSensitive: boolean): Dynamic<boolean> {
  return ({ payload }) => payload !== null && matchesAny(patterns, toText(payload), caseSensitive);
}

export const payloadType: ValueType<Dynamic<boolean>> = mapped(text, (className) => {
  const test = instanceTest(className.trim());
  if (test) return ({ payload }) => test(payload);
  throw new ConfigError(`No payload can be a ${className} here. ${NO_JVM}`, { code: 'java-call' });
});

export function causedBy(className: string): Dynamic<boolean> {
  return ({ error }) =>
    error !== undefined && javaExceptionOf(error).chain.some((link) => link.isA(className));
}

/** `name=value` or `name!=value`, where the value may be `null` or hold wildcards. */
export function propertyTest(scope: Scope, pattern: string, caseSensitive: boolean): Dynamic<boolean> {
  const [, name, negation, wanted] = /^\s*(.+?)\s*(!?)=\s*(.*?)\s*$/s.exec(pattern) ?? [];
  if (name === undefined) throw new ConfigError(`"${pattern}" is not of the form name=value or name!=value`);
  return (event) => {
    const value = toText(getProperty(event, scope, name) ?? null);
    return matchesAny(wanted!, value, caseSensitive) === (negation === '');
  };
}
