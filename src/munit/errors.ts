import { CoreErrors, ErrorType } from '../engine/error-type.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Dynamic, Expression } from '../engine/expression.ts';
import { MuleError } from '../engine/mule-error.ts';
import { optional } from '../engine/spec/fields.ts';
import { expression, type ValueType } from '../engine/spec/types.ts';
import { toText } from '../formats/index.ts';
import { andThen } from '../values/maybe-promise.ts';

export const ASSERTION_ERROR: ErrorType = new ErrorType('MUNIT-TOOLS', 'ASSERTION_ERROR', CoreErrors.ANY);

export const MESSAGE_FIELD = { message: optional(expression) };

export function assertionError(lines: readonly string[]): MuleError {
  return new MuleError(ASSERTION_ERROR, lines.join('\n'), { javaClass: 'java.lang.AssertionError' });
}

/** Fails an assertion, with its author's message above the details. */
export async function failWith(
  message: Expression | undefined,
  event: MuleEvent,
  details: readonly string[],
): Promise<never> {
  const heading = message ? [toText(await message.run(event))] : [];
  throw assertionError([...heading, ...details].filter(Boolean));
}

export function comparison(expected: string, actual: string, reasons: readonly string[] = []): string[] {
  return [`Expected: ${expected}`, `But was:  ${actual}`, ...reasons];
}

export interface Thrown {
  readonly description: string;
  readonly javaClass?: string;
}

const NEW_IN_DATAWEAVE = /^#\[\s*java!([\w:$]+)::new\s*\((.*)\)\s*\]$/s;
const NEW_IN_MEL = /^#\[\s*new\s+([\w.$]+)\s*\((.*)\)\s*\]$/s;

/** Suites make exceptions with Java constructors. Only the class's name and the message matter, so no JVM is needed. */
export const exception: ValueType<Dynamic<Thrown>> = {
  label: 'new Java exception, or a description',
  parse(written, context) {
    const [, name, argument] = NEW_IN_DATAWEAVE.exec(written.trim()) ?? NEW_IN_MEL.exec(written.trim()) ?? [];
    const javaClass = name?.replaceAll('::', '.');
    // Of several arguments, the first piece of literal text is the message.
    const literal = argument?.includes(',')
      ? /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/.exec(argument)?.[0]
      : undefined;
    const source = argument === undefined ? written : argument.trim() && `#[${literal ?? argument}]`;
    const description = context.template(source);
    return (event) =>
      andThen(description.run(event), (data) => ({
        description: toText(data),
        ...(javaClass && { javaClass }),
      }));
  },
};

export function mockedType(name: string): ErrorType {
  const type = ErrorType.known(name);
  const isOfAbsentConnector = type.identifier === 'CONNECTIVITY' && !type.isA(CoreErrors.CONNECTIVITY);
  return isOfAbsentConnector ? new ErrorType(type.namespace, type.identifier, CoreErrors.CONNECTIVITY) : type;
}

/** It would come again on every try, so nothing may take it for an outage and wait for its end. */
export class MockedError extends MuleError {
  override get isConnectivity(): boolean {
    return false;
  }
}
