import { CoreErrors, ErrorType } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { type Expression, runForText } from '../../engine/expression.ts';
import { MuleError, toMuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import {
  defineElement,
  defineRole,
  type Field,
  type Fields,
  refusedElement,
  type Settings,
} from '../../engine/spec/element.ts';
import { child, optional } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { expression, ref } from '../../engine/spec/types.ts';
import type { Check } from './check.ts';

const CONFIG = defineRole<true>('validation configuration');

const JAVA_EXCEPTION = 'org.mule.extension.validation.api.ValidationException';

export const config = defineElement({
  name: 'validation:config',
  summary: 'What validators refer to. It has no settings.',
  role: CONFIG,
  global: true,
  fields: {
    i18n: child(refusedElement('validation:i18n', 'Give each validator a "message" of its own.')),
    factory: child(
      refusedElement('validation:exception-factory', 'It names a Java class. Use "exceptionClass".'),
    ),
  },
  create: () => true as const,
});

export const COMMON_FIELDS = { 'config-ref': optional(ref(CONFIG)), message: optional(expression) };

export function validationError(identifier: string): ErrorType {
  return new ErrorType('VALIDATION', identifier, CoreErrors.VALIDATION);
}

export function validating(
  check: Check,
  settings: Settings<Fields>,
  javaClass: string = JAVA_EXCEPTION,
): (event: MuleEvent) => Promise<undefined> {
  const type = validationError(check.error);
  const message = settings.message as Expression | undefined;
  return async (event) => {
    const complaint = await check.complaint(settings, event);
    if (complaint === undefined) return undefined;
    throw new MuleError(type, message ? `${await runForText(message, event)}` : complaint, { javaClass });
  };
}

/** The processors among the children, each by itself. */
export const separateProcessors: Field<Processor[]> = {
  description: { kind: 'children', accepts: PROCESSOR, count: '0..n' },
  read: (reader) => reader.steps().map(({ processor }) => processor),
};

/** Runs every validator, and fails with all their messages if more than `tolerated` of them fail. */
export function validatingAll(
  validators: readonly Processor[],
  tolerated: number,
  javaClass: string = JAVA_EXCEPTION,
): (event: MuleEvent) => Promise<undefined> {
  return async (event) => {
    const childErrors: MuleError[] = [];
    for (const validator of validators) {
      try {
        await validator(event.fork());
      } catch (error) {
        if (!toMuleError(error).type.isA(CoreErrors.VALIDATION)) throw error;
        childErrors.push(toMuleError(error));
      }
    }
    if (childErrors.length <= tolerated) return undefined;
    throw new MuleError(validationError('MULTIPLE'), childErrors.map(({ message }) => message).join('\n'), {
      childErrors,
      javaClass,
    });
  };
}
