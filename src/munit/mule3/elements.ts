// MUnit 1.
import { differences, shown } from '../../dataweave/library/differences.ts';
import { endsWithin } from '../../engine/concurrency/deadline.ts';
import { CoreErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { constant, type Expression } from '../../engine/expression.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec, type Fields, type Settings } from '../../engine/spec/element.ts';
import { optional, processors, required, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { condition, expression, flag, integerFrom } from '../../engine/spec/types.ts';
import { storable } from '../../mel/runtime/convert.ts';
import { strictlyEqual } from '../../mel/runtime/operators.ts';
import type { Value } from '../../values/value.ts';
import { comparison, failWith, MESSAGE_FIELD } from '../errors.ts';
import { Session } from '../session.ts';
import { COMMON_ELEMENTS, Suite, TEST_FIELDS, toolElements } from '../suite.ts';
import { evaluateMessage, messageFields, valueField } from './message.ts';
import { MOCK_ELEMENTS } from './mocks.ts';

export { addFunctions } from './functions.ts';

const config: ElementSpec<void> = defineElement({
  name: 'munit:config',
  summary: 'Marks a file as a suite, and says whether its endpoints and sources are real.',
  global: true,
  fields: { 'mock-connectors': withDefault(flag, 'true'), 'mock-inbounds': withDefault(flag, 'true') },
  create(settings, { runtime }) {
    runtime.service(Session).skipsOutboundEndpoints = settings['mock-connectors'];
    runtime.service(Suite).config = { ignore: constant(false), startsSources: !settings['mock-inbounds'] };
  },
});

const test: ElementSpec<void> = defineElement({
  name: 'munit:test',
  summary: 'A test.',
  global: true,
  fields: {
    ...TEST_FIELDS,
    expectException: optional(expression),
    expectExceptionThatSatisfies: optional(expression),
    body: processors(),
  },
  create({ name, ignore, timeOut, body, ...settings }, { runtime, site }) {
    const expected = { exception: settings.expectException ?? settings.expectExceptionThatSatisfies };
    runtime.service(Suite).tests.set(name, { site, ignore, timeOut, expected, sources: [], phases: [body] });
  },
});

const set: ElementSpec<Processor> = defineElement({
  name: 'munit:set',
  summary: 'Sets the payload and properties of the message.',
  role: PROCESSOR,
  fields: messageFields('munit'),
  create:
    (settings): Processor =>
    async (event) =>
      (await evaluateMessage(settings, event))(event),
});

const runAndWait: ElementSpec<Processor> = defineElement({
  name: 'synchronize:run-and-wait',
  summary: 'Runs its processors, and waits for the batch jobs and other background work that they start.',
  role: PROCESSOR,
  fields: { timeout: withDefault(integerFrom(0), '100000'), body: processors() },
  create:
    ({ timeout, body }, { runtime }): Processor =>
    async (event) => {
      await body(event);
      if (!(await endsWithin(timeout, runtime.work.idle()))) {
        throw new MuleError(CoreErrors.TIMEOUT, `Background work was still going on after ${timeout} ms`);
      }
    },
});

/** `fault` gives the details of a failure, or nothing if all is well. */
function assertion<F extends Fields>(
  name: string,
  summary: string,
  fields: F,
  fault: (settings: Settings<F>, event: MuleEvent) => Promise<string[] | false> | string[] | false,
): ElementSpec<Processor> {
  return defineElement<Fields, Processor>({
    name: `munit:assert-${name}`,
    summary: `Asserts that ${summary}.`,
    role: PROCESSOR,
    fields: { ...fields, ...MESSAGE_FIELD },
    create: (settings) => async (event) => {
      const details = await fault(settings as Settings<F>, event);
      if (details) await failWith(settings.message as Expression | undefined, event, details);
    },
  });
}

function inequality(actual: Value, expected: Value): string[] | false {
  return (
    !strictlyEqual(actual, expected) &&
    comparison(shown(expected), shown(actual), differences(actual, expected))
  );
}

const expectedValue = valueField('expectedValue');
const actualValue = valueField('actualValue');

const ASSERTIONS = [
  assertion('payload-equals', 'the payload has a value', { expectedValue }, async (settings, event) =>
    inequality(storable(event.payload), await settings.expectedValue.evaluate(event)),
  ),
  assertion('on-equals', 'two values are equal', { expectedValue, actualValue }, async (settings, event) =>
    inequality(await settings.actualValue.evaluate(event), await settings.expectedValue.evaluate(event)),
  ),
  assertion('not-same', 'two values differ', { expectedValue, actualValue }, async (settings, event) => {
    const actual = await settings.actualValue.evaluate(event);
    return (
      strictlyEqual(actual, await settings.expectedValue.evaluate(event)) &&
      comparison('another value', shown(actual))
    );
  }),
  assertion('null', 'the payload is null', {}, (_, { payload }) => inequality(storable(payload), null)),
  assertion(
    'not-null',
    'the payload is not null',
    {},
    (_, { payload }) => payload === null && comparison('a payload', 'null'),
  ),
  ...[true, false].map((wanted) =>
    assertion(
      `${wanted}`,
      `a condition is ${wanted}`,
      { condition: required(condition) },
      async (settings, event) => inequality(await settings.condition(event), wanted),
    ),
  ),
];

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  test,
  set,
  runAndWait,
  ...COMMON_ELEMENTS,
  ...toolElements('munit'),
  ...ASSERTIONS,
  ...MOCK_ELEMENTS,
];
