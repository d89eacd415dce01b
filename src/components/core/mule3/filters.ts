import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic } from '../../../engine/expression.ts';
import { MuleError } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import { ConfigError, defineElement, type ElementSpec, type Field } from '../../../engine/spec/element.ts';
import { children, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { defineFilter, isFilter } from '../../../engine/spec/filter.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { expression, flag, oneOf, text } from '../../../engine/spec/types.ts';
import { andThen, type MaybePromise } from '../../../values/maybe-promise.ts';
import {
  causedBy,
  EVALUATOR_FIELDS,
  matchingRegex,
  matchingWildcards,
  payloadType,
  present,
  propertyTest,
  verdictIn,
  withEvaluator,
} from './expression-types.ts';
import { destination } from './references.ts';

type Test = Dynamic<boolean>;

export function testOf(processor: Processor | undefined): Test {
  if (processor && isFilter(processor)) return processor.accepts;
  throw new ConfigError('It needs a filter, such as <expression-filter>, inside it', {
    code: 'missing-value',
  });
}

const nestedFilters: Field<Test[]> = {
  description: children(PROCESSOR).description,
  read(reader) {
    const [first, ...others] = reader.children(PROCESSOR);
    return [first, ...others].map(testOf);
  },
};

/** Whether some test gives `wanted`. It asks no more of them than it has to. */
function anyGives(
  wanted: boolean,
  tests: readonly Test[],
  event: MuleEvent,
  from = 0,
): MaybePromise<boolean> {
  const test = tests[from];
  return test
    ? andThen(test(event), (result) => result === wanted || anyGives(wanted, tests, event, from + 1))
    : false;
}

const allAccept =
  (tests: readonly Test[]): Test =>
  (event) =>
    andThen(anyGives(false, tests, event), (found) => !found);

const messageFilter = defineElement({
  name: 'message-filter',
  summary: 'Says what becomes of a message that the filter inside it does not accept.',
  role: PROCESSOR,
  global: true,
  fields: {
    name: optional(text),
    onUnaccepted: destination,
    throwOnUnaccepted: withDefault(flag, 'false'),
    filters: nestedFilters,
  },
  create({ onUnaccepted, throwOnUnaccepted, filters }): Processor {
    const accepts = allAccept(filters);
    function reject(event: MuleEvent): MaybePromise<void> {
      if (throwOnUnaccepted && !onUnaccepted) {
        const javaClass = 'org.mule.api.routing.filter.FilterUnacceptedException';
        throw new MuleError(CoreErrors.VALIDATION, 'Message has been rejected by filter', { javaClass });
      }
      return andThen(onUnaccepted?.(event), () => {
        event.halted = true;
      });
    }
    return Object.assign(
      (event: MuleEvent) => andThen(accepts(event), (accepted) => (accepted ? undefined : reject(event))),
      { accepts },
    );
  },
});

const caseSensitive = withDefault(flag, 'true');

export const filterElements: readonly ElementSpec<unknown>[] = [
  messageFilter,
  defineFilter({
    name: 'expression-filter',
    summary: 'Accepts a message for which an expression is neither false nor null.',
    fields: {
      ...EVALUATOR_FIELDS,
      expression: withEvaluator(verdictIn),
      nullReturnsTrue: withDefault(flag, 'false'),
    },
    create(settings) {
      const verdict = present(settings.expression);
      return (event) => andThen(verdict(event), (result) => result ?? settings.nullReturnsTrue);
    },
  }),
  defineFilter({
    name: 'payload-type-filter',
    summary: 'Accepts a payload of a given class.',
    fields: { expectedType: required(payloadType) },
    create: ({ expectedType }) => expectedType,
  }),
  defineFilter({
    name: 'exception-type-filter',
    summary: 'Accepts a message that failed with a given class of exception.',
    fields: { expectedType: required(text) },
    create: ({ expectedType }) => causedBy(expectedType),
  }),
  defineFilter({
    name: 'wildcard-filter',
    summary: 'Accepts a payload that fits one of some patterns.',
    fields: { pattern: required(text), caseSensitive },
    create: (settings) => matchingWildcards(settings.pattern, settings.caseSensitive),
  }),
  defineFilter({
    name: 'regex-filter',
    summary: 'Accepts a payload, or another value, in which a regular expression is found.',
    fields: { pattern: required(text), value: withDefault(expression, '#[payload]'), flags: optional(text) },
    create({ pattern, value, flags = '' }) {
      const letters = Object.entries({
        CASE_INSENSITIVE: 'i',
        MULTILINE: 'm',
        DOTALL: 's',
        UNICODE_CASE: 'u',
      }).flatMap(([name, letter]) => (flags.includes(name) ? `(?${letter})` : []));
      const matches = matchingRegex(letters.join('') + pattern);
      return (event) => andThen(value.run(event), (payload) => matches({ payload }));
    },
  }),
  defineFilter({
    name: 'message-property-filter',
    summary: 'Accepts a message by the value of a property.',
    fields: {
      pattern: required(text),
      caseSensitive,
      scope: withDefault(oneOf(['outbound', 'inbound', 'invocation', 'session']), 'outbound'),
    },
    create: (settings) => propertyTest(settings.scope, settings.pattern, settings.caseSensitive),
  }),
  defineFilter({
    name: 'and-filter',
    summary: 'Accepts what all the filters inside it accept.',
    fields: { filters: nestedFilters },
    create: ({ filters }) => allAccept(filters),
  }),
  defineFilter({
    name: 'or-filter',
    summary: 'Accepts what any filter inside it accepts.',
    fields: { filters: nestedFilters },
    create:
      ({ filters }) =>
      (event) =>
        anyGives(true, filters, event),
  }),
  defineFilter({
    name: 'not-filter',
    summary: 'Accepts what the filter inside it does not.',
    fields: { filters: nestedFilters },
    create:
      ({ filters }) =>
      (event) =>
        anyGives(false, filters, event),
  }),
];
