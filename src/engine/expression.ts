import type { TypedValue } from '../dataweave/script.ts';
import { findFormat, readContent, toText } from '../formats/index.ts';
import { Content } from '../values/content.ts';
import { andThen, type MaybePromise } from '../values/maybe-promise.ts';
import type { Data, Value } from '../values/value.ts';
import type { MuleEvent } from './event.ts';

/** A compiled attribute or script, in DataWeave or MEL: literal text, `#[…]`, or a mixture of the two. */
export interface Expression {
  /** The result as a flow stores it, with its media type. */
  run(event: MuleEvent): MaybePromise<Data>;
  /** The result as a value, parsed if need be. */
  evaluate(event: MuleEvent): MaybePromise<Value>;
  /** For DataWeave, whose results have a type. */
  evaluateTyped?(event: MuleEvent): MaybePromise<TypedValue>;
  /** The text, if it holds no expression. */
  readonly literal?: string | undefined;
}

/** A setting that may depend on the event. */
export interface Dynamic<T> {
  (event: MuleEvent): MaybePromise<T>;
  /** Present if it does not depend on the event, so that work on it can be done, and checked, at load. */
  readonly constant?: T;
}

export function constant<T>(value: T): Dynamic<T> {
  return Object.assign(() => value, { constant: value });
}

/**
 * The result as the text of a setting, such as a path or a name. `#[payload.file]` on a JSON payload gives
 * a JSON string, whose quotes and escapes are no part of the text.
 */
export function runForText(expression: Expression, event: MuleEvent): MaybePromise<string | null> {
  return andThen(expression.run(event), (data) => (data === null ? null : unquotedText(data)));
}

/** As `toText`, but a string that was selected from JSON loses the quotes that it is written with. */
export function unquotedText(data: Data): string {
  const text = toText(data);
  const isJson = data instanceof Content && findFormat(data.mediaType)?.id === 'json';
  return isJson && /^\s*".*"\s*$/s.test(text) ? toText(readContent(data)) : text;
}
