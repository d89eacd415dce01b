import type { MuleEvent } from '../../engine/event.ts';
import { callFlow, flowNamed } from '../../engine/flow-call.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { child, inert, required } from '../../engine/spec/fields.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, expression, text } from '../../engine/spec/types.ts';
import { MockedError } from '../errors.ts';
import { COUNT_FIELDS, mocking, scopeElement, spying, verifying } from '../mocking.ts';
import { type AttributeCondition, processorPattern } from '../selection.ts';
import { evaluateParts, eventFields } from './event.ts';

type Answer = (event: MuleEvent) => Promise<Processor>;

const withAttribute: ElementSpec<AttributeCondition> = defineElement({
  name: 'munit-tools:with-attribute',
  summary: 'A value, or a matcher, for an attribute of the processor.',
  fields: { attributeName: required(dynamic(text)), whereValue: required(expression) },
  create: ({ attributeName, whereValue }) => ({ name: attributeName, value: whereValue }),
});

const TARGET_FIELDS = {
  processor: required(processorPattern),
  conditions: child(listElement('munit-tools:with-attributes', withAttribute)),
};

const thenReturn: ElementSpec<Answer> = defineElement({
  name: 'munit-tools:then-return',
  summary: 'What the mocked processor sets or throws. Its values are worked out when the mock is defined.',
  fields: {
    cloneOriginalEvent: inert('A mock always keeps what it does not set.'),
    ...eventFields('munit-tools'),
  },
  create:
    (settings): Answer =>
    async (definingEvent) => {
      const { applyTo, newError } = await evaluateParts(settings, definingEvent);
      return (event) => {
        applyTo(event);
        if (!newError) return;
        const { type, message, details } = newError();
        const errorMessage = { payload: event.payload, attributes: event.attributes };
        throw new MockedError(
          type,
          message,
          settings.payload || settings.attributes ? { ...details, errorMessage } : details,
        );
      };
    },
});

const thenCall: ElementSpec<Answer> = defineElement({
  name: 'munit-tools:then-call',
  summary: 'A flow that runs in place of the mocked processor.',
  fields: { flow: required(dynamic(text)) },
  create:
    ({ flow }, { runtime }): Answer =>
    async (definingEvent) => {
      const called = flowNamed(runtime, await flow(definingEvent));
      return (event) => callFlow(called, event);
    },
});

const mockWhen: ElementSpec<Processor> = defineElement({
  name: 'munit-tools:mock-when',
  summary: 'Replaces the matching processors until the test ends.',
  role: PROCESSOR,
  fields: { ...TARGET_FIELDS, returned: child(thenReturn), called: child(thenCall) },
  create: ({ processor, conditions, returned, called }, context) =>
    mocking({ pattern: processor, conditions }, context, called ?? returned ?? (() => () => undefined)),
});

const spy: ElementSpec<Processor> = defineElement({
  name: 'munit-tools:spy',
  summary: 'Runs assertions before and after the matching processors.',
  role: PROCESSOR,
  fields: {
    ...TARGET_FIELDS,
    before: child(scopeElement('munit-tools:before-call', 'Runs on a copy of the event that arrives.')),
    after: child(scopeElement('munit-tools:after-call', 'Runs on a copy of the event that leaves.')),
  },
  create: (settings, context) => spying({ ...settings, pattern: settings.processor }, context),
});

const verifyCall: ElementSpec<Processor> = defineElement({
  name: 'munit-tools:verify-call',
  summary: 'Asserts how often the matching processors have been called.',
  role: PROCESSOR,
  fields: { ...TARGET_FIELDS, ...COUNT_FIELDS },
  create: (settings, context) => verifying({ ...settings, pattern: settings.processor }, context),
});

export const MOCK_ELEMENTS: readonly ElementSpec<unknown>[] = [mockWhen, spy, verifyCall];
